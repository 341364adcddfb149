"""Dividing hidden truth into its feedback part and its held-back part.

Anybody may have learned the labels of an image that has given feedback, so it is never held back afterwards.
For the same reason, all hidden editions of a dataset have an image in the same part.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from leaderboard.core.errors import Refusal
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Board, Edition, Entry, Part, TruthVersion
from leaderboard.services.queue.rescoring import awaited_uploads
from scoring.benchmarks.model import Benchmark, Indices, Mask
from scoring.reading.names import Names, image_spellings

Parts = NDArray[np.signedinteger]
"""For each image, 1 if it gives feedback, 0 if it is held back, and −1 if that is not known."""
FEEDBACK, UNKNOWN = 1, -1

DEFAULT_SHARE = 0.3
# On a tiny benchmark, a draw can leave one part with no word to evaluate.
DRAWS = 50
UNSCORABLE = (
    "The feedback part and the held-back part each need an image with an evaluated word. Give more images, "
    "other parts, or a feedback share of 0."
)
SHARED_IMAGES = (
    "Another hidden edition of this dataset has some of these ids, and must have each in the same part, "
    "or one's feedback would give away what the other holds back. Give no share and no test-parts.csv; "
    "“Set feedback share” on the Truth page then changes such editions together. If they are other images, "
    "give them other ids, or give their board a dataset of its own."
)


def other_hidden(board: Board, edition: Edition | None) -> list[TruthVersion]:
    """The latest truth of the dataset's other editions, where it is hidden."""
    editions = Edition.objects.with_truth().filter(board__dataset=board.dataset_id)
    return [each.latest for each in editions if each != edition and each.latest.hidden]


def usual_share(board: Board, edition: Edition | None) -> float:
    """The share that hidden truth gets unless a curator gives one."""
    if edition and edition.latest.hidden:
        return edition.latest.feedback_share
    if versions := _own_versions(edition):
        return versions[0].feedback_share
    # Reported rows are figures of the whole test set, with which those of a part cannot be compared.
    reported = Entry.objects.listed().filter(board__slug=board.slug, origin=Entry.Origin.REPORTED)
    return 0 if reported.exists() else DEFAULT_SHARE


def divide(
    benchmark: Benchmark,
    board: Board,
    edition: Edition | None,
    share: float | None,
    others: Sequence[TruthVersion],
    *,
    leads: bool,
) -> tuple[Benchmark, int]:
    """The benchmark with its own parts, or else its edition's, and how many feedback images it holds back.

    An image that one of the `others` has too gets the part that it has there, unless this edition `leads`.
    """
    names, own, usual = benchmark.test.names, _own_versions(edition), usual_share(board, edition)
    known, unknown = _parts_in(own, names), _parts_in([], names)
    was_feedback = known == FEEDBACK
    elsewhere = [_parts_in([version], names) for version in others]
    theirs = np.max([unknown, *elsewhere], axis=0)
    # Editions can disagree once a board has moved to another dataset. Only a new share then moves an image.
    present = _parts_in([edition.latest] if edition and edition.latest.hidden else [], names)
    fixed = unknown if leads else np.where(theirs == UNKNOWN, UNKNOWN, _either(present, theirs))
    if benchmark.feedback is None:
        known = _either(fixed, known)
        if _has_most(fixed) and FEEDBACK not in known:
            usual = 0
        alike = [each for each, parts in zip(others, elsewhere, strict=True) if _has_most(parts)]
        shares = [usual] * bool(own) + [each.feedback_share for each in alike if not leads]
        # A share that a form has shown in whole percent is still the same share.
        keep = share is None or any(each and round(100 * share) == round(100 * each) for each in shares)
        wanted = usual if share is None else share
        if wanted or (keep and FEEDBACK in fixed):
            if leads and not keep:
                known = np.maximum(known, theirs)
            related = _with_parts().filter(edition__board__dataset=board.dataset_id).exclude(edition=edition)
            earlier = related.exclude(pk__in=[each.pk for each in others])
            known = _parts_in(earlier, names, _either(known, theirs))
            benchmark = _draw(benchmark, known, fixed == UNKNOWN, wanted, keep=keep)
    elif share is not None:
        raise Refusal("These labels come with test-parts.csv, which sets the parts. Give no feedback share.")
    elif not _is_scorable(benchmark):
        raise Refusal(UNSCORABLE)
    feedback = _feedback_of(benchmark)
    if (_either(fixed, feedback) != feedback).any():
        raise Refusal(SHARED_IMAGES)
    return benchmark, int((was_feedback & ~feedback).sum())


def following(version: TruthVersion, leader: TruthVersion) -> Benchmark | None:
    """Its labels, with the leader's part for each image that both have. None if that moves no image."""
    benchmark = load_truth(version)
    before = _feedback_of(benchmark)
    after = _either(_parts_in([leader], benchmark.test.names), before) == FEEDBACK
    return None if (after == before).all() else replace(benchmark, feedback=after if after.any() else None)


def require_may_hold_back(edition: Edition | None, moved: int) -> None:
    """Refuse to hold back `moved` images of the feedback part, unless it has never been used."""
    if edition and moved and (edition.versions.filter(gave_feedback=True) or awaited_uploads(edition)):
        raise Refusal(
            f"This would hold back {moved:,} of the images that have given feedback, whose labels may have "
            "been learned. Keep the feedback part at least as it is."
        )


def places_in(benchmark: Benchmark, images: Sequence[str]) -> Indices:
    """Each image's place among its test images, or a negative number. As in uploads, `7.jpg` is `7`."""
    return Names(benchmark.test.names, "image", image_spellings).find_all(images)


def _draw(benchmark: Benchmark, known: Parts, free: Mask, share: float, *, keep: bool) -> Benchmark:
    """With a feedback part that differs as little as it can from the `known` one, and only in `free` images.

    With `keep`, only new images are drawn, at that share. Otherwise the whole part gets that share.
    """
    kept = known == FEEDBACK
    if keep and kept.any():
        candidates = known == UNKNOWN
        count = round(share * candidates.sum())
    elif (count := max(1, round(share * len(known)))) >= kept.sum():
        candidates, count = ~kept & free, count - int(kept.sum())
    else:
        candidates, kept = kept & free, kept & ~free
        count -= int(kept.sum())
    if not 0 <= count <= candidates.sum():
        raise Refusal(SHARED_IMAGES)
    random = np.random.default_rng()
    for _ in range(DRAWS if count else 1):
        feedback = kept.copy()
        feedback[random.choice(np.flatnonzero(candidates), count, replace=False)] = True
        if _is_scorable(divided := replace(benchmark, feedback=feedback)):
            return divided
    raise Refusal(UNSCORABLE)


def _is_scorable(benchmark: Benchmark) -> bool:
    return all(len(benchmark.part(part).evaluated_words) for part in (Part.FEEDBACK, Part.HELD_BACK))


def _with_parts() -> QuerySet[TruthVersion]:
    return TruthVersion.objects.filter(feedback_images__gt=0).order_by("-id")


def _feedback_of(benchmark: Benchmark) -> Mask:
    return np.zeros(len(benchmark.test.names), bool) if benchmark.feedback is None else benchmark.feedback


def _own_versions(edition: Edition | None) -> list[TruthVersion]:
    """Its versions that have parts: the latest first, and then the newest."""
    if not edition:
        return []
    return sorted(_with_parts().filter(edition=edition), key=lambda version: version != edition.latest)


def _parts_in(versions: Iterable[TruthVersion], names: Sequence[str], known: Parts | None = None) -> Parts:
    """Each image's part, as `known` says or else the first of the versions that has it.

    Older versions count too, so that the parts survive an upload of the wrong file.
    """
    parts = np.full(len(names), UNKNOWN, np.int8) if known is None else known
    for version in versions:
        if UNKNOWN not in parts:
            break
        places = places_in(earlier := load_truth(version), names)
        parts = _either(parts, np.where(places < 0, UNKNOWN, _feedback_of(earlier)[places.clip(0)]))
    return parts


def _either(first: Parts, second: Parts | Mask) -> Parts:
    return np.where(first == UNKNOWN, second, first)


def _has_most(parts: Parts) -> bool:
    return 2 * int((parts != UNKNOWN).sum()) > len(parts)
