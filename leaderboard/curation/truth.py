"""Truth from the browser: staged for a preview, put into effect, or set back."""

import uuid
from dataclasses import asdict, dataclass
from typing import Any

from django.core import signing
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from scoring.benchmark import Benchmark
from scoring.folders import load_benchmark, pack_benchmark

from ..changes import changing_tables
from ..models import Board, Edition, TruthVersion, User
from ..refusals import Refusal
from ..storage import local_copy
from ..truth.importing import import_truth
from ..truth.store import load_truth
from ..worker import rescoring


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
