"""Giving a board its truth, or replacing it."""

import uuid
from dataclasses import asdict, dataclass
from typing import Any

from django.core import signing
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from leaderboard.core.audit import change, changing_tables
from leaderboard.core.errors import Refusal
from leaderboard.core.storage import local_copy
from leaderboard.core.truth_store import load_truth, store_truth
from leaderboard.models import Board, Edition, TruthVersion, User
from scoring.benchmarks.model import Benchmark
from scoring.loading import load_benchmark, pack_benchmark

from .queue import rescoring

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


@dataclass(frozen=True)
class Staged:
    path: str
    edition: str
    hidden: bool
    why: str


def _signer(board: Board) -> signing.Signer:
    return signing.Signer(salt=f"staged truth {board.pk}")


def stage(board: Board, benchmark: Benchmark, edition: str, hidden: bool, why: str) -> str:
    """Keep a benchmark aside, and return the ticket that puts it into effect."""
    path = default_storage.save(f"staged/{uuid.uuid4()}.zip", ContentFile(pack_benchmark(benchmark)))
    return _signer(board).sign_object(asdict(Staged(path, edition, hidden, why)))


def confirm(board: Board, ticket: str, by: User) -> Edition:
    try:
        staged = Staged(**_signer(board).unsign_object(ticket))
        with local_copy(staged.path) as path:
            benchmark = load_benchmark(path)
    except (signing.BadSignature, FileNotFoundError) as error:
        raise Refusal("This preview has been used or has expired. Upload the zip again.") from error
    edition = import_truth(board, staged.edition, benchmark, hidden=staged.hidden, by=by, why=staged.why)
    default_storage.delete(staged.path)
    return edition


def _counts(benchmark: Benchmark) -> dict[str, int]:
    return {
        "Test images": len(benchmark.test.names),
        "Training images": len(benchmark.train.names) if benchmark.train else 0,
        "Words": len(benchmark.words),
        "Categories": len(benchmark.categories.names) if benchmark.categories else 0,
    }


def preview(benchmark: Benchmark, edition: Edition | None) -> dict[str, Any]:
    """Counts alone. Only public facts are compared with the present truth: a likeness would betray labels."""
    present = load_truth(edition.current) if edition else None
    before = _counts(present) if present else {}
    new = {
        **_counts(benchmark),
        "Evaluated words": len(benchmark.evaluated_words),
        "Test labels": len(benchmark.test.words),
        "Test images without a word": len(benchmark.test.names) - len(set(benchmark.test.rows.tolist())),
    }
    pairs = [(present.test.names, benchmark.test.names), (present.words, benchmark.words)] if present else []
    return {
        "counts": [
            (label, before.get(label), count) for label, count in new.items() if count or before.get(label)
        ],
        "untrained": not benchmark.train,
        "renamed": any(set(old) != set(now) for old, now in pairs),
        "files": rescoring.progress(edition)[1] if edition else 0,
    }


def _latest(edition: Edition) -> TruthVersion:
    edition.refresh_from_db()
    return edition.next_truth or edition.current


def _use(labels: TruthVersion, hidden: bool, by: User, why: str) -> None:
    edition = labels.edition
    import_truth(edition.board, edition.name, load_truth(labels), hidden=hidden, by=by, why=why)


def set_hidden(edition: Edition, by: User, why: str, *, hidden: bool) -> None:
    with changing_tables():
        _use(_latest(edition), hidden, by, why)


def go_back(version: TruthVersion, by: User, why: str) -> None:
    """Use an earlier version's labels. Nothing hidden becomes public by this."""
    with changing_tables():
        _use(version, version.hidden or _latest(version.edition).hidden, by, why)


def rescore(edition: Edition, by: User, why: str) -> None:
    """Try again every stored file that has no score under the latest truth."""
    with changing_tables():
        rescoring.start(_latest(edition), by, why)
