"""Giving a board its truth, or replacing it."""

from scoring.benchmark import Benchmark

from ..changes import change, changing_tables
from ..models import Board, Edition, TruthVersion, User
from ..refusals import Refusal
from ..worker import rescoring
from .store import load_truth, store_truth

DEFAULT_EDITION = "default"


def check_fits(board: Board, name: str, benchmark: Benchmark) -> None:
    if board.protocol_key not in benchmark.protocols:
        raise Refusal(f"{board} ranks categories, so its truth needs categories.csv and test-categories.csv.")
    # A file without names is read by position, so it would go on fitting, and score wrongly.
    new = benchmark.catalog(board.protocol_key)
    used = TruthVersion.objects.filter(edition__board=board, edition__name=name, evaluations__isnull=False)
    for version in used.distinct():
        old = load_truth(version).catalog(board.protocol_key)
        if len(old.images) == len(new.images) and (
            _moved(old.images, new.images) or _moved(old.columns, new.columns)
        ):
            raise Refusal(
                f"The test images or the {new.label} list stand in another order than in version "
                f"{version}, which stored files follow. Keep that order, or import this as a new edition."
            )


def _moved(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    known = set(old)
    return len(old) == len(new) and any(
        now != then and now in known for then, now in zip(old, new, strict=True)
    )


def import_truth(
    board: Board, name: str, benchmark: Benchmark, *, hidden: bool, by: User | None = None, why: str
) -> Edition:
    """Make `benchmark` the truth of the named edition, once its stored files have been rescored."""
    check_fits(board, name, benchmark)
    with changing_tables():
        edition = board.editions.filter(name=name).first() or change(Edition(board=board, name=name), by, why)
        truth = store_truth(edition, benchmark, hidden=hidden)
        if truth != (edition.next_truth or edition.truth):
            rescoring.start(truth, by, why)
    edition.refresh_from_db()
    return edition


def describe(edition: Edition) -> str:
    truth = edition.next_truth or edition.current
    return (
        f"{edition.board.slug}, edition {edition.name}: {truth.images:,} test images, {truth.words:,} words, "
        f"{'hidden' if truth.hidden else 'public'} truth, version {truth}."
        + (" It takes effect once a worker has rescored the stored files." if edition.next_truth else "")
    )
