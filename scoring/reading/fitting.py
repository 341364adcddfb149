"""From a matrix or a listing to predictions in a catalog's order."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..benchmarks.model import Catalog, Indices
from ..errors import InputError
from ..predictions import Kind, Pairs, Predictions, Scores
from .expected import expect
from .headings import heads_lower_is_better, heads_scores
from .listings import Listing
from .matching import Axis, Findings, repeats
from .matrix import Matrix
from .names import Names, names_of
from .numbers import holds_only, to_text
from .table import SAMPLE_ROWS
from .wording import count, numbers_for_words, plural, quote, some, spelled

# From this share of all pairs on, a full matrix takes no more memory than a list of them.
_DENSE_SHARE = 1 / 3


def fit_matrix(matrix: Matrix, catalog: Catalog, positions: Catalog, findings: Findings) -> Predictions:
    """`positions` says what rows and columns without names stand for."""
    (images, words), (height, width) = names_of(catalog), matrix.values.shape
    subsets = ([positions.columns[at] for at in columns] for _, columns in positions.subsets)
    image_axis = matrix.images or _by_position(height, [positions.images], "row")
    word_axis = matrix.words or _by_position(width, [positions.columns, *subsets], "column")
    if image_axis is None and images.share_known(matrix.row_numbers) == 1:
        image_axis = _by_position(height, [matrix.row_numbers], "row")  # to say which ones are missing
    rows, columns = np.arange(len(images)), np.arange(len(words))
    if image_axis and image_axis.names is not catalog.images:
        rows = findings.match_images(image_axis, images, names_of(positions)[0])
    if word_axis and word_axis.names is not catalog.columns:
        columns = findings.match_words(word_axis, words)
    if not image_axis or not word_axis:
        findings.add(_why_no_shape_fits(matrix, positions), abs(height / len(images) - 1) + (not word_axis))
    elif not matrix.words and _could_list_words(matrix.values, words):
        findings.add(
            f"Each row could be scores, or a list of {plural(catalog.label)}, which are numbers here. Put a "
            "header above scores. Of lists, give only the best few, each behind its image id."
        )
    findings.problems += matrix.problems
    findings.refuse_if_wrong()

    sides = [
        f"{count(length, noun)} ({'by name' if axis else 'in official order'})"
        for length, noun, axis in ((height, "image", matrix.images), (width, catalog.label, matrix.words))
    ]
    form = f"a matrix of {' × '.join(sides[::-1] if matrix.transposed else sides)}"
    notices = (form, *matrix.notices, *findings.notices, *_reduced_vocabulary(catalog, columns))
    if holds_only(matrix.values, 0, 1):
        down, across = matrix.values.nonzero()
        predictions = _sets(catalog, rows[down], columns[across], notices)
    else:
        arrange = _arrange if isinstance(matrix.values, np.ndarray) else _arrange_sparse
        scores = arrange(matrix.values, rows, columns, (len(images), len(words)))
        predictions = Predictions(catalog, scores, notices=notices)
    return replace(predictions, nameless_rows=not matrix.images, nameless_columns=not matrix.words)


def _could_list_words(values: np.ndarray, words: Names) -> bool:
    if not isinstance(values, np.ndarray) or to_text(values[0, 0].item()) not in words:
        return False
    shared = (words.exact.keys() & map(to_text, row) for row in values[:SAMPLE_ROWS].tolist())
    return all(len(each) == values.shape[1] for each in shared) and values.max() > 1


def _by_position(length: int, choices: list[Sequence[str]], noun: str) -> Axis | None:
    fitting = [names for names in choices if len(names) == length]
    return Axis(fitting[0], lambda at: f"{noun} {at + 1}") if fitting else None


def _why_no_shape_fits(matrix: Matrix, catalog: Catalog) -> str:
    values, expected = matrix.values.T if matrix.transposed else matrix.values, expect(catalog)
    (height, width), widths = values.shape, [width for _, width in expected.shapes]
    message = expected.wrong_shape("The matrix", values.shape)
    if isinstance(values, np.ndarray) and min(values.shape) <= min(20, min(widths) - 1):
        whole = (values == np.floor(values)) & ((values >= 0) | np.isinf(values))
        if whole.all() and values.max() > 1:
            return f"{message} {numbers_for_words(catalog.label)}"
    cut_off = height < len(catalog.images) and width in widths
    return message + " Rows are missing: was the file cut off?" * cut_off


def fit_listing(listing: Listing, catalog: Catalog, positions: Catalog, findings: Findings) -> Predictions:
    images, words = names_of(catalog)
    noun, scores = catalog.label, listing.scores
    image_indices = findings.match_images(listing.images, images, names_of(positions)[0])
    word_indices = findings.match_words(listing.words, words)
    rows = image_indices.astype(np.int32)[listing.rows]
    columns = word_indices.astype(np.int32)[listing.columns]
    findings.problems += listing.problems
    again, _ = repeats(_pair_keys(rows, columns, len(images), len(words)))
    if len(again):
        examples = (
            f"{quote(images.official[rows[at]])} with {quote(words.official[columns[at]])} "
            f"({listing.place(at)})"
            for at in map(int, again)
        )
        findings.add(
            f"{count(len(again), 'repeated pair')} of image and {noun}: {some(examples, len(again))}. "
            f"Give an image each {noun} once."
        )
    if scores is not None and (problem := _why_lower_seems_better(listing, scores)):
        findings.add(problem)
    if not len(rows) and catalog.longest_list:
        findings.add(f"The file names images but no {plural(noun)}. Add them after each id.")
    findings.refuse_if_wrong()

    if scores is None:
        return _lists(catalog, rows, columns, listing.rows, (*listing.notices, *findings.notices))
    given = np.unique(word_indices)
    form = f"{len(scores):,} triples of image, {noun} and score"
    notices = (form, *findings.notices, *_reduced_vocabulary(catalog, given))
    kept = slice(None) if rows.min(initial=0) >= 0 else rows >= 0
    pairs = Pairs((len(images), len(words)), rows[kept], columns[kept], _as_floats(scores[kept]))
    if len(pairs.values) == len(images) * len(given) and holds_only(pairs.values, 0, 1):
        ones = pairs.where(pairs.values == 1)
        return _sets(catalog, ones.rows, ones.columns, notices)
    if len(pairs.values) >= _DENSE_SHARE * len(images) * len(words):
        return Predictions(catalog, pairs.dense(), notices=notices)
    return Predictions(catalog, _pairs(catalog, pairs.rows, pairs.columns, pairs.values), notices=notices)


def _pair_keys(rows: np.ndarray, columns: np.ndarray, height: int, width: int) -> np.ndarray:
    """One number for each pair, in as few bytes as will do. It is negative for an unknown name."""
    keys = np.multiply(rows, width, dtype=np.int32 if height * width < 2**30 else np.int64)
    keys += columns
    keys[columns < 0] = -1
    return keys


def _why_lower_seems_better(listing: Listing, scores: np.ndarray) -> str | None:
    heading = listing.score_heading
    if heads_lower_is_better(heading):
        return (
            f"The column {quote(heading)} sounds as if lower were better, but for scores higher is better. "
            "Negate it, and call it “score”."
        )
    if not heads_scores(heading) and any(_are_ranks(scores, by) for by in (listing.rows, listing.columns)):
        return (
            "The values are 1, 2, 3… like ranks, where lower is better, but for scores higher is better. "
            "Negate them. If they are scores, write them as lines of image,word,score under that header."
        )
    return None


def _are_ranks(values: np.ndarray, groups: np.ndarray) -> bool:
    """Whether each group's values are its places, counted from 0 or 1, with ties ranked in any usual way."""
    if not len(values) or values.min() not in (0, 1) or not 2 <= values.max() <= len(values):
        return False
    if (2 * values[:100] % 1).any():
        return False
    order = np.lexsort((values, groups))
    ordered, groups, at = values[order] - values.min(), groups[order], np.arange(len(values))
    new_group = np.diff(groups, prepend=-1) != 0
    new_value = new_group | (np.diff(ordered, prepend=-1) != 0)
    start, ties = np.maximum.accumulate(at * new_group), np.cumsum(new_value) - 1
    lowest = at[new_value][ties] - start
    mean = lowest + (np.bincount(ties)[ties] - 1) / 2
    return ordered.max() >= 2 and any(np.array_equal(ordered, ranks) for ranks in (lowest, mean))


def _lists(
    catalog: Catalog, rows: np.ndarray, columns: np.ndarray, lines: np.ndarray, notices: tuple[str, ...]
) -> Predictions:
    """`lines` rises, and says which list each word is in."""
    ranks, longest = np.arange(len(lines)) - np.searchsorted(lines, lines), catalog.longest_list
    notices = (f"{catalog.label} lists for {count(len(catalog.images), 'image')}, best first", *notices)
    kept = rows >= 0
    if longest and (longer := int(np.sum(kept & (ranks == longest)))):
        kept &= ranks < longest
        notices += (
            f"Only the first {spelled(longest)} {plural(catalog.label)} count; "
            f"{count(longer, 'list')} had more.",
        )
    values = (ranks[kept].max(initial=0) + 1 - ranks[kept]).astype(np.float32)
    return Predictions(catalog, _pairs(catalog, rows[kept], columns[kept], values), Kind.LISTS, notices)


def _sets(catalog: Catalog, rows: np.ndarray, columns: np.ndarray, notices: tuple[str, ...]) -> Predictions:
    """The ones of a 0/1 matrix. A negative row is an image that is left out."""
    rows, columns, longest = rows[rows >= 0], columns[rows >= 0], catalog.longest_list
    counts = np.bincount(rows)
    if longest and len(crowded := np.flatnonzero(counts > longest)):
        examples = (f"{quote(catalog.images[row])} has {counts[row]}" for row in map(int, crowded))
        most = spelled(longest)
        raise InputError(
            f"This 0/1 matrix has more than {most} ones for {count(len(crowded), 'image')}: "
            f"{some(examples, len(crowded))}. Nothing says which {most} {plural(catalog.label)} are best: "
            f"keep {most} ones for each image, or give the scores from before the threshold."
        )
    notices += (f"All scores are 0 or 1, so the ones were taken as each image's {catalog.label} list.",)
    ones = _pairs(catalog, rows, columns, np.ones(len(rows), np.float32))
    return Predictions(catalog, ones, Kind.SETS, notices)


def _pairs(catalog: Catalog, rows: np.ndarray, columns: np.ndarray, values: np.ndarray) -> Pairs:
    shape = len(catalog.images), len(catalog.columns)
    return Pairs(shape, rows.astype(np.intp), columns.astype(np.intp), values)


def _reduced_vocabulary(catalog: Catalog, columns: Indices) -> tuple[str, ...]:
    if len(columns) == len(catalog.columns):
        return ()
    given = np.sort(columns)
    name = next((f" (the {name} ones)" for name, each in catalog.subsets if np.array_equal(each, given)), "")
    return (
        f"Reduced vocabulary: the file scores {len(given):,} of the "
        f"{count(len(catalog.columns), catalog.label)}{name}. The others are never assigned.",
    )


def _as_floats(values: np.ndarray) -> np.ndarray:
    """float32 or float64, never making two different scores equal."""
    if values.dtype == np.float64 or np.can_cast(values.dtype, np.float32):
        return values.astype(np.result_type(values.dtype, np.float32), copy=False)
    floats = values.astype(np.float64)
    if (floats == values).all() if values.dtype.kind == "f" else np.abs(floats).max(initial=0) < 2**53:
        return floats
    # Where rounding makes neighbours meet, each moves up to the next float.
    distinct, inverse = np.unique(values, return_inverse=True)
    floats = distinct.astype(np.float64)
    for at in range(1, len(floats)):
        floats[at] = max(floats[at], np.nextafter(floats[at - 1], np.inf))
    return floats[inverse].reshape(values.shape)


def _arrange(values: np.ndarray, rows: Indices, columns: Indices, shape: tuple[int, int]) -> np.ndarray:
    """The matrix in official order, given the official index of each row (negative to drop it) and column."""
    values = _as_floats(values)
    if np.array_equal(rows, np.arange(shape[0])) and np.array_equal(columns, np.arange(shape[1])):
        return values
    sources = np.full(shape[1], -1)
    sources[columns] = np.arange(len(columns))
    left_out = np.flatnonzero(sources < 0)
    scores = np.empty((shape[0] + 1, shape[1]), values.dtype)  # the last row takes those that are dropped
    step = 1 + 65_536 // shape[1]  # blocks that stay in the cache
    for start in range(0, len(values), step):
        block = values[start : start + step].take(sources, axis=1)
        block[:, left_out] = -np.inf
        scores[rows[start : start + step]] = block
    return scores[:-1]


def _arrange_sparse(values: Any, rows: Indices, columns: Indices, shape: tuple[int, int]) -> Scores:
    """The same for a SciPy matrix, whose empty entries score 0."""
    if len(columns) < shape[1]:
        return _arrange(values.toarray(), rows, columns, shape)  # the words that it lacks score below those
    cells = values.tocoo()
    pairs = Pairs(shape, rows[cells.row], columns[cells.col], _as_floats(cells.data), fill=0)
    return pairs.where(pairs.rows >= 0)
