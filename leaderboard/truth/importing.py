"""Giving a board its truth, or replacing it."""

from scoring.benchmark import Benchmark

from ..changes import change, changing_tables
from ..models import Board, Edition, User
from ..refusals import Refusal
from ..worker import rescoring
from .store import store_truth

DEFAULT_EDITION = "default"


def check_fits(board: Board, benchmark: Benchmark) -> None:
    if board.protocol_key not in benchmark.protocols:
        raise Refusal(f"{board} ranks categories, so its truth needs categories.csv and test-categories.csv.")


def import_truth(
    board: Board, name: str, benchmark: Benchmark, *, hidden: bool, by: User | None = None, why: str
) -> Edition:
    """Make `benchmark` the truth of the named edition, once its stored files have been rescored."""
    check_fits(board, benchmark)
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
