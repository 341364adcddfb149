"""What the figures would be without each test image, found exactly and without ranking again.

How far they move is the image's influence. Intervals and the paired test over images resample those
influences, in place of the images themselves.
"""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import ImagesByWord, Indices
from ..predictions import Pairs, Scores
from .columns import Strip, map_strips, pairs_by_word
from .family import Family, Floats, ratio
from .ranking import Ranking
from .retrieval import average_precision, sum_of_precisions
from .selection import Selection, add_up

# Images are dealt at random into this many batches, so that what is stored stays small on any benchmark.
BATCHES = 1024
SEED = 0


def influences(without_each_image: Mapping[str, Floats]) -> dict[str, NDArray[np.float32]]:
    """For each metric, how far each batch of images raises it."""
    images = len(next(iter(without_each_image.values())))
    batch = np.random.default_rng(SEED).permutation(images) % BATCHES
    return {
        key: np.bincount(batch, values.mean() - values).astype(np.float32)
        for key, values in without_each_image.items()
    }


def linear_family(values: Mapping[str, Floats], influence: Mapping[str, NDArray[np.float32]]) -> Family:
    """The metrics as plain sums over the batches: each adds its share of the value and its influence."""
    terms = np.array([influence[key] for key in values], np.float64)
    terms += np.array(list(values.values()))[:, None] / terms.shape[1] - terms.mean(axis=1, keepdims=True)
    return Family(terms, lambda *sums: dict(zip(values, sums, strict=True)))


def word_sums_without_each_image(
    given: Selection, assigned: Indices, correct: Indices, relevant: ImagesByWord, ignored: ImagesByWord
) -> list[Floats]:
    """The sums over the evaluated words of precision, recall, and the correct, assigned and true images.

    `assigned` and `correct` are those counts for each word with all images.
    """
    true, columns = relevant.counts, relevant.columns
    is_correct, is_ignored = given.has(*relevant.cells), given.has(*ignored.cells)

    def over_assigned(weights: Floats) -> Floats:
        """For each image, the total weight of its assigned words."""
        by_column = np.zeros(len(given.counts))
        by_column[columns] = weights
        sums = given.sums(by_column)
        return sums - add_up(ignored.rows, weights[ignored.words] * is_ignored, len(sums))

    def over_true(if_correct: Floats, if_missed: Floats) -> Floats:
        weights = np.where(is_correct, if_correct[relevant.words], if_missed[relevant.words])
        return add_up(relevant.rows, weights, len(assigned_words))

    zero, one = np.zeros(len(columns)), np.ones(len(columns))
    assigned_words = over_assigned(one)
    precision, recall = ratio(correct, assigned, 0.0), correct / true
    # Without its only image a word is not evaluated, which is as if it had the mean recall.
    less_missed, less_correct = (ratio(correct - lost, true - 1, recall.mean()) for lost in (0, 1))
    return [
        precision.sum()
        + over_assigned(ratio(correct, assigned - 1, 0.0) - precision)
        - over_true(ratio(one, assigned - 1, 0.0), zero),
        recall.sum() + over_true(less_correct - recall, less_missed - recall),
        correct.sum() - over_true(one, zero),
        assigned.sum() - assigned_words,
        true.sum() - over_true(one, one),
    ]


def map_without_each_image(
    scores: Scores, ranking: Ranking, relevant: ImagesByWord, ignored: ImagesByWord
) -> Floats:
    """Mean average precision without each image.

    What an image's absence does to a word's AP depends only on where it ranks: within one of the ranking's
    groups, or just above one. So each word's images are sorted, and given their changes run by run.
    """
    ap, starts = average_precision(ranking), ranking.word.searchsorted(np.arange(len(relevant.columns) + 1))
    just_above, within, if_relevant = _changes_of_ap(ranking, ap, starts)
    lowest = np.minimum.reduceat(ranking.relevant_scores, relevant.starts[:-1])
    # The images left out are too many to visit: all images get their change, and the others give it back.
    lowest_is_left_out = lowest == (scores.fill if isinstance(scores, Pairs) else -np.inf)
    if_left_out = np.where(lowest_is_left_out, within[starts[:-1]], 0)
    total = if_left_out.sum() - add_up(ignored.rows, if_left_out[ignored.words], ranking.images)
    run_changes = np.column_stack([within, just_above]) - if_left_out[ranking.word, None]
    run_lengths = np.column_stack([ranking.size, _gaps(ranking, starts)])
    run_lengths[starts[:-1][lowest_is_left_out], 0] = 0

    def add_word(word: int, rows: Indices, values: NDArray[np.floating], into: Floats) -> None:
        groups, pairs = slice(*starts[word : word + 2]), slice(*relevant.starts[word : word + 2])
        matters = np.flatnonzero(values >= max(lowest[word], np.finfo(values.dtype).min))
        rising = rows[matters[values[matters].argsort()]]
        into[rising] += run_changes[groups].ravel().repeat(run_lengths[groups].ravel())
        # That took every image as not relevant.
        rising = relevant.rows[pairs][ranking.relevant_scores[pairs].argsort()]
        into[rising] += (if_relevant[groups] - within[groups]).repeat(ranking.relevant[groups])

    if isinstance(scores, Pairs):
        kept, edges = pairs_by_word(scores, ignored)
        for word, (start, stop) in enumerate(pairwise(edges)):
            add_word(word, kept.rows[start:stop], kept.values[start:stop], total)
    else:
        every_row = np.arange(ranking.images)

        def sum_of_strip(first: int, strip: Strip) -> Floats:
            changes = np.zeros(ranking.images)
            for word, values in enumerate(strip, first):
                add_word(word, every_row, values, changes)
            return changes

        total += sum(map_strips(scores, ignored, sum_of_strip))
    return ap.mean() + total / len(ap)


def _changes_of_ap(ranking: Ranking, ap: Floats, starts: Indices) -> tuple[Floats, Floats, Floats]:
    """For each group, how its word's AP changes without one image.

    The image is an irrelevant one just above the group, an irrelevant one in it, or a relevant one in it.
    """
    n, r, a, b, word = ranking.size, ranking.relevant, ranking.above, ranking.relevant_above, ranking.word
    whole, true = sum_of_precisions(n, r, a, b, ranking.images), ranking.true_counts[word]

    def changes_of_sum(lost_relevant: int) -> tuple[Floats, Floats]:
        if_above = sum_of_precisions(n, r, np.maximum(a - 1, 0), b - lost_relevant, ranking.images) - whole
        if_within = sum_of_precisions(n - 1, r - lost_relevant, a, b, ranking.images) - whole
        # An image is also above all the lower groups of its word.
        below = if_above.cumsum() - if_above
        below -= below[starts[word]]
        return below + if_above, below + if_within

    (just_above, within), (_, relevant_within) = changes_of_sum(0), changes_of_sum(1)
    # Without its only image a word is not evaluated, which is as if it had the mean AP.
    without_relevant = ratio(ap[word] * true + relevant_within, true - 1, ap.mean())
    return just_above / true, within / true, without_relevant - ap[word]


def _gaps(ranking: Ranking, starts: Indices) -> Indices:
    """For each group, the number of images between it and the next group up, or the top."""
    end_of_next = np.append((ranking.above + ranking.size)[1:], 0)
    end_of_next[starts[1:] - 1] = 0
    return ranking.above - end_of_next
