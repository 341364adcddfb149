"""What the figures would be without each test image, found exactly and without ranking again.

How far they move is the image's influence. Intervals and the paired test over images resample those
influences, in place of the images themselves.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import ImagesByWord, Indices
from ..predictions import Pairs, Scores
from .columns import Block, pairs_by_word, visit_blocks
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


def linear_family(values: Mapping[str, float], influence: Mapping[str, NDArray[np.float32]]) -> Family:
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
    is_correct = given.has(relevant.rows, columns[relevant.words])
    is_ignored = given.has(ignored.rows, columns[ignored.words])

    def over_assigned(weights: Floats) -> Floats:
        by_column = np.zeros(len(given.counts))
        by_column[columns] = weights
        sums = given.sums(by_column)
        return sums - add_up(ignored.rows, weights[ignored.words] * is_ignored, len(sums))

    assigned_words = over_assigned(np.ones(len(columns)))

    def over_true(if_correct: Floats, if_missed: Floats | None = None) -> Floats:
        otherwise = 0 if if_missed is None else if_missed[relevant.words]
        weights = np.where(is_correct, if_correct[relevant.words], otherwise)
        return add_up(relevant.rows, weights, len(assigned_words))

    one, precision, recall = np.ones(len(columns)), ratio(correct, assigned, 0.0), correct / true
    # Without its only image a word is not evaluated, which is as if it had the mean recall.
    less_missed, less_correct = (ratio(correct - lost, true - 1, recall.mean()) for lost in (0, 1))
    return [
        precision.sum()
        + over_assigned(ratio(correct, assigned - 1, 0.0) - precision)
        - over_true(ratio(one, assigned - 1, 0.0)),
        recall.sum() + over_true(less_correct - recall, less_missed - recall),
        correct.sum() - over_true(one),
        assigned.sum() - assigned_words,
        true.sum() - over_true(one, one),
    ]


def map_without_each_image(
    scores: Scores, ranking: Ranking, relevant: ImagesByWord, ignored: ImagesByWord
) -> Floats:
    """Mean average precision without each image. An image changes only the groups at or below its rank."""
    n, r, a, b, word = ranking.size, ranking.relevant, ranking.above, ranking.relevant_above, ranking.word
    starts = word.searchsorted(np.arange(len(relevant.columns) + 1))
    whole = sum_of_precisions(n, r, a, b, ranking.images)

    def changes(lost: int) -> tuple[Floats, Floats]:
        """To a word's sum of precisions, if it loses an image within a group, or just above one.

        `lost` is 1 if that image is relevant, and 0 if not.
        """
        from_above = sum_of_precisions(n, r, np.maximum(a - 1, 0), b - lost, ranking.images) - whole
        from_within = sum_of_precisions(n - 1, r - lost, a, b, ranking.images) - whole
        running = from_above.cumsum()
        running -= (running - from_above)[starts[word]]
        return running - from_above + from_within, running

    ap, true = average_precision(ranking), ranking.true_counts[word]
    within, just_above = (change / true for change in changes(0))
    # Without its only image a word is not evaluated, which is as if it had the mean AP.
    if_relevant = ratio(ap[word] * true + changes(1)[0], true - 1, ap.mean()) - ap[word]

    # First every image is taken as not relevant. Those at −inf are too many to visit, so their change is
    # given to all images, and taken back from the others.
    lowest = np.minimum.reduceat(ranking.relevant_scores, relevant.starts[:-1])
    if_left_out = np.where(lowest == -np.inf, within[starts[:-1]], 0)
    total = if_left_out.sum() - add_up(ignored.rows, if_left_out[ignored.words], ranking.images)
    # From the top of a word's ranking, runs of images just above a group and within it take turns.
    steps = np.column_stack([within, just_above]) - if_left_out[word, None]
    next_end = np.append((a + n)[1:], 0)
    next_end[starts[1:] - 1] = 0
    lengths = np.column_stack([n, a - next_end])
    lengths[starts[:-1][lowest == -np.inf], 0] = 0

    def add_word(place: int, rows: Indices, values: NDArray[np.floating], into: Floats) -> None:
        groups, pairs = slice(*starts[place : place + 2]), slice(*relevant.starts[place : place + 2])
        into[rows[values.argsort()]] += np.repeat(steps[groups].ravel(), lengths[groups].ravel())
        own = relevant.rows[pairs][ranking.relevant_scores[pairs].argsort()]
        into[own] += np.repeat(if_relevant[groups] - within[groups], r[groups])

    if isinstance(scores, Pairs):
        kept, edges = pairs_by_word(scores, ignored)
        for place in range(len(lowest)):
            span = slice(*edges[place : place + 2])
            reach = kept.values[span] >= lowest[place]
            add_word(place, kept.rows[span][reach], kept.values[span][reach], total)
    else:
        by_block: dict[int, Floats] = {}

        def add_block(first: int, block: Block) -> None:
            by_block[first] = np.zeros(ranking.images)
            for place, values in enumerate(block, first):
                rows = np.flatnonzero(values >= max(lowest[place], np.finfo(block.dtype).min))
                add_word(place, rows, values[rows], by_block[first])

        visit_blocks(scores, ignored, add_block)
        total += sum(by_block[first] for first in sorted(by_block))
    return ap.mean() + total / len(ap)  # type: ignore[no-any-return]
