"""Labels that a curator uploads. A worker reads them, and they take effect once the preview is confirmed."""

import uuid
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from leaderboard.core.background import background
from leaderboard.core.errors import Refusal
from leaderboard.core.pool import give_back_connection
from leaderboard.core.storage import local_copy, reaching_storage
from leaderboard.core.truth_store import StoredTruth, load_truth
from leaderboard.models import Board, Task, User
from scoring.benchmarks.model import Benchmark
from scoring.loading import read_benchmark

from . import editions, leaks
from .parts import places_in

NAMES_SHOWN = 12


@dataclass(frozen=True)
class Preview:
    """What a curator is told of a file of labels, on the page and by the command, and what applies it."""

    prepared: editions.Prepared
    how_read: tuple[str, ...]
    counts: list[tuple[str, int | None, float]]
    first_words: tuple[str, ...]
    first_images: tuple[str, ...]
    warnings: list[str]


def preview(
    board: Board,
    name: str,
    benchmark: Benchmark,
    how_read: tuple[str, ...],
    *,
    hidden: bool,
    feedback: float | None,
) -> Preview:
    if hidden:
        leaks.require_no_leak(benchmark)
    prepared = editions.prepare(board, name, benchmark, hidden=hidden, feedback=feedback)
    edition = editions.find_edition(board, name)
    present = load_truth(edition.current) if edition else None
    return Preview(
        prepared,
        how_read,
        _counts(benchmark, present),
        benchmark.words[:NAMES_SHOWN],
        benchmark.test.names[:NAMES_SHOWN],
        _warnings(benchmark, present, hidden),
    )


def start(
    board: Board,
    file: UploadedFile,
    edition: str,
    *,
    hidden: bool,
    feedback: float | None,
    by: User,
    why: str,
) -> Task:
    give_back_connection()
    with reaching_storage():
        path = default_storage.save(f"staged/{uuid.uuid4()}", file)
    choices = {"name": edition, "hidden": hidden, "feedback": feedback, "why": why}
    return read_labels.defer(f"Reading labels for {board}", by, board_id=board.pk, path=path, **choices)


@background()
def read_labels(
    board_id: int, path: str, name: str, hidden: bool, feedback: float | None, why: str
) -> dict[str, Any]:
    try:
        board = Board.objects.get(pk=board_id)
        with local_copy(path) as copy:
            benchmark, how_read = read_benchmark(copy)
    except (Board.DoesNotExist, FileNotFoundError) as error:
        raise Refusal("The file or its board is no longer there. Upload the labels again.") from error
    made = preview(board, name, benchmark, how_read, hidden=hidden, feedback=feedback)
    # Housekeeping removes a file that was refused.
    default_storage.delete(path)
    return {"board": board_id, "why": why, **asdict(made)}


def prepared_by(task: Task) -> editions.Prepared:
    fields = task.result["prepared"]
    return editions.Prepared(**{**fields, "stored": StoredTruth(**fields["stored"])})


def _public_counts(benchmark: Benchmark) -> dict[str, int]:
    return {
        "Test images": len(benchmark.test.names),
        "Training images": len(benchmark.train.names) if benchmark.train else 0,
        "Words": len(benchmark.words),
        "Categories": len(benchmark.categories.names) if benchmark.categories else 0,
    }


def _counts(benchmark: Benchmark, present: Benchmark | None) -> list[tuple[str, int | None, float]]:
    """Each with its heading and its present value. Only public facts are compared with the present truth."""
    before = _public_counts(present) if present else {}
    per_image = np.bincount(benchmark.relevant.rows, minlength=len(benchmark.test.names))
    after = {
        **_public_counts(benchmark),
        "Evaluated words": len(benchmark.evaluated_words),
        "Test labels": int(per_image.sum()),
        "Labels per image, on average": round(float(per_image.mean()), 2),
        "Labels per image, at most": int(per_image.max()),
        "Test images without a word": int(np.count_nonzero(per_image == 0)),
        "Ignored pairs": len(benchmark.ignored.rows) if benchmark.ignored else 0,
    }
    return [
        (heading, before.get(heading), count)
        for heading, count in after.items()
        if count or before.get(heading)
    ]


def _warnings(benchmark: Benchmark, present: Benchmark | None, hidden: bool) -> list[str]:
    warnings = []
    if not benchmark.train:
        warnings.append(
            "There is no train.csv, so every word of the test labels is evaluated, even one that no training "
            "image has."
        )
    if hidden and leaks.ids_follow_labels(benchmark):
        warnings.append(
            "Images with the same labels have neighbouring ids, and the ids are public. To keep the labels "
            "secret, give the images random ids."
        )
    if benchmark.feedback is not None and not hidden:
        warnings.append("Public truth has no parts, so test-parts.csv is not used.")
    if not present:
        return warnings
    if present.hidden != hidden:
        now, then = ("public", "hidden") if hidden else ("hidden", "public")
        warnings.append(f"This edition's truth is {now} now, and becomes {then}.")
    pairs = (present.test.names, benchmark.test.names), (present.words, benchmark.words)
    if any(set(old) != set(new) for old, new in pairs):
        warnings.append(
            "The test ids or the vocabulary differ from the present ones. Stored files keep the meaning that "
            "they were uploaded with, and those that no longer fit will leave the table."
        )
    new_images = np.count_nonzero(places_in(present, benchmark.test.names) < 0)
    if new_images and hidden and present.feedback is not None and benchmark.feedback is None:
        warnings.append(
            f"{new_images:,} of the test ids are new, and get their part at random. If they are only "
            "renamed, an image whose labels were learned from feedback may then be held back."
        )
    return warnings
