"""Memory settings for the processes that serve pages or score files."""

import gc


def settle_heap() -> None:
    """Call once everything is imported, and before forking."""
    # A long table would set the collector off again and again, each time to walk all that has been imported.
    gc.freeze()
    gc.set_threshold(10_000)
    # Once glibc has freed a block of under 32 MB, it reuses smaller ones instead of mapping fresh pages for
    # each. The faults on such pages would take a quarter of the time from upload to score.
    bytes(31 * 2**20)
