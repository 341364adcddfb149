"""Dividing hidden truth into its feedback part and its held-back part.

Anybody may have learned the labels of an image that has given feedback, so it is never held back afterwards.
"""

from dataclasses import replace

import numpy as np

from leaderboard.core.errors import Refusal
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Board, Edition, Entry, Part, TruthVersion
from scoring.benchmarks.model import Benchmark, Mask

from .queue.rescoring import awaited_uploads

DEFAULT_SHARE = 0.3
# On a tiny benchmark, a draw can leave one part with no word to evaluate.
DRAWS = 50
UNSCORABLE = (
    "The feedback part and the held-back part each need an image with an evaluated word. Give more images, "
    "other parts, or a feedback share of 0."
)


def usual_share(board: Board, edition: Edition | None) -> float:
    """The share that hidden truth gets unless a curator gives one."""
    if edition and edition.latest.hidden:
        return edition.latest.feedback_share
    if versions := _versions_with_parts(edition):
        return versions[0].feedback_share
    # Reported rows are figures of the whole test set, with which those of a part cannot be compared.
    reported = Entry.objects.listed().filter(board__slug=board.slug, origin=Entry.Origin.REPORTED)
    return 0 if reported.exists() else DEFAULT_SHARE


def divide(
    benchmark: Benchmark, board: Board, edition: Edition | None, share: float | None
) -> tuple[Benchmark, int]:
    """The benchmark with its own parts, or else its edition's, and how many feedback images it holds back."""
    was_feedback, is_new = _earlier_parts(benchmark, edition)
    if benchmark.feedback is None:
        benchmark = _draw(benchmark, was_feedback, is_new, share, usual_share(board, edition))
    elif share is not None:
        raise Refusal("These labels come with test-parts.csv, which sets the parts. Give no feedback share.")
    elif not _is_scorable(benchmark):
        raise Refusal(UNSCORABLE)
    moved = was_feedback if benchmark.feedback is None else was_feedback & ~benchmark.feedback
    return benchmark, int(moved.sum())


def require_may_hold_back(edition: Edition | None, moved: int) -> None:
    """Refuse to hold back `moved` images of the feedback part, unless it has never been used."""
    if edition and moved and (edition.versions.filter(gave_feedback=True) or awaited_uploads(edition)):
        raise Refusal(
            f"This would hold back {moved:,} of the images that have given feedback, whose labels may have "
            "been learned. Keep the feedback part at least as it is, or add a new edition."
        )


def _draw(
    benchmark: Benchmark, was_feedback: Mask, is_new: Mask, share: float | None, usual: float
) -> Benchmark:
    """With a feedback part of the wanted share, which differs as little as it can from the earlier one."""
    if not (wanted := usual if share is None else share):
        return benchmark
    images = len(is_new)
    # A share that a form has shown in whole percent is the same share.
    if was_feedback.any() and usual and round(100 * wanted) == round(100 * usual):
        kept, candidates, count = was_feedback, is_new, round(usual * is_new.sum())
    elif (count := max(1, round(wanted * images))) >= was_feedback.sum():
        kept, candidates, count = was_feedback, ~was_feedback, count - int(was_feedback.sum())
    else:
        kept, candidates = np.zeros(images, bool), was_feedback
    random = np.random.default_rng()
    for _ in range(DRAWS if count else 1):
        feedback = kept.copy()
        feedback[random.choice(np.flatnonzero(candidates), count, replace=False)] = True
        if _is_scorable(divided := replace(benchmark, feedback=feedback)):
            return divided
    raise Refusal(UNSCORABLE)


def _is_scorable(benchmark: Benchmark) -> bool:
    return all(len(benchmark.part(part).evaluated_words) for part in (Part.FEEDBACK, Part.HELD_BACK))


def _versions_with_parts(edition: Edition | None) -> list[TruthVersion]:
    """The latest first, and then the newest."""
    if not edition:
        return []
    versions = edition.versions.filter(feedback_images__gt=0).order_by("-id")
    return sorted(versions, key=lambda version: version != edition.latest)


def _earlier_parts(benchmark: Benchmark, edition: Edition | None) -> tuple[Mask, Mask]:
    """Which images were last in the feedback part, and which have never had a part.

    Older versions count too, so that the parts survive an upload of the wrong file.
    """
    names = benchmark.test.names
    known: dict[str, bool] = {}
    for version in _versions_with_parts(edition):
        earlier = load_truth(version)
        known = dict(zip(earlier.test.names, earlier.images_in(Part.FEEDBACK).tolist(), strict=True)) | known
        if known.keys() >= set(names):
            break
    return np.array([known.get(name, False) for name in names]), np.array(
        [name not in known for name in names]
    )
