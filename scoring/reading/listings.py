"""Tables that list pairs of an image and a word: triples, and lists of words with or without scores."""

import re
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..errors import InputError
from .expected import Expected
from .headings import (
    counts_up,
    heads_ids,
    heads_lower_is_better,
    heads_marks,
    heads_real_ids,
    heads_scores,
    heads_words,
)
from .limits import TRIPLE_COLUMNS
from .matching import Axis
from .names import NO_WORD, Names, fold, join_phrases
from .numbers import is_number, mostly, to_number
from .table import SAMPLE_ROWS, Column, Lists, Place, Table, numbering
from .wording import UNCLEAR_MARKS, quote, some

_SEPARATORS = re.compile(r"[,;|\t\[\]{}]|['\"]\s+['\"]")
# A number behind a colon, or one with a point or an exponent that stands alone.
_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf)"
_SCORE = re.compile(rf"(?:[:=]\s*|(?<![^\s,;|(])(?=[-+]?\d*[.e]))({_NUMBER})(?![^\s,;|)\]}}])", re.IGNORECASE)

SPLIT_AT_SPACES = "Spaces were taken to separate the words. If words hold spaces, add words.txt."
_A_SCORE = "\n"  # stands for a score among the pieces of a cell; no word is spelt so

Splitter = Callable[[str], Sequence[str | float]]


@dataclass(frozen=True)
class Listing:
    """Pairs of an image and a word, in the order of the file. `rows` and `columns` index the axes' names."""

    images: Axis
    words: Axis
    rows: np.ndarray
    columns: np.ndarray
    place: Place
    scores: np.ndarray | None = None
    score_heading: str = ""
    problems: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


def find_listing(table: Table, expected: Expected) -> Listing | None:
    """None if the table is a matrix."""
    if table.lists:
        return _from_lists(table.lists, table.header or (), table.place, expected)
    numbers, header = table.numbers, table.header or ()
    is_bare = not isinstance(numbers, np.ndarray) or (not table.texts and expected.fits(numbers.shape))
    if is_bare or (len(header) > 1 and not counts_up(header) and expected.knows_most(header)):
        return None
    wordy = sum(expected.words.knows_most(table.sample(at)) for at in table.texts)
    has_labels = not expected.catalogs and any(at and heads_words(table.heading(at)) for at in table.texts)
    if wordy < 2 and not (has_labels and not any(map(heads_marks, header))):
        if 3 <= table.width <= TRIPLE_COLUMNS and (triples := _find_triples(table, expected)):
            return triples
        ends_in_text = table.width > 1 and all(at < min(2, table.width - 1) for at in table.number_positions)
        samples = map(table.sample, range(1, table.width)) if 0 in table.texts and table.width < 50 else ()
        numbered = [list(filter(None, row)) for row in zip(*samples, strict=True)]
        if not ends_in_text and not (numbered and expected.are_numbered_words(numbered)):
            return None
    columns = [table.column(at) for at in range(table.width)]
    if table.images_first and "0" in expected.images.exact and expected.words.knows_most(table.sample(0)):
        columns.insert(0, Column.of(map(str, range(len(numbers)))))  # a DataFrame's default index is the ids
    lists = Lists.of(list(zip(*(column.cells() for column in columns), strict=True)))
    return _from_lists(lists, [column.heading for column in columns], table.place, expected)


def _find_triples(table: Table, expected: Expected) -> Listing | None:
    """Which column is the image, the word and the score is judged by the headings and the first cells."""
    images, words, positions = expected.images, expected.words, range(table.width)
    cells, headings = [table.sample(at) for at in positions], [table.heading(at) for at in positions]
    numeric = [at for at in positions if mostly(map(is_number, cells[at]))]
    if table.width == 6 and _is_trec(cells, numeric):
        by_image = words.share_known(cells[2]) > words.share_known(cells[0])
        return _triples(table, *((0, 2) if by_image else (2, 0)), 4)
    whole = [at for at in numeric if all(cell.lstrip("-").isdigit() for cell in cells[at])]
    known = [at for at in positions if words.knows_most(cells[at])]
    headed = [at for at in positions if heads_words(headings[at])]
    wordy = [at for at in known if at not in numeric] or [at for at in headed if at not in numeric] or headed
    if not wordy and len(known) == 1 and len(whole) < len(numeric):
        wordy = known  # words that are numbers, beside scores that are fractions
    could_be_words = 1 in table.texts or (1 in whole and 2 not in whole)
    if not wordy and table.width == 3 and 2 in numeric and could_be_words:
        wordy = [1]  # the usual order, whether its words are numbers or all unknown
    if len(wordy) != 1:
        return None
    word, others = wordy[0], [at for at in positions if at not in wordy]
    has_one_row_each = [*table.texts] == [word] == [0] and len(table.column(0).texts) == len(table.numbers)
    if has_one_row_each and table.width > len(images):
        return None  # a transposed matrix of very few images

    def merit(at: int) -> tuple[int, ...]:
        known, headed = images.knows_most(cells[at]), bool(headings[at]) and heads_ids(headings[at])
        is_headed, is_score = headed and not counts_up(cells[at]), heads_scores(headings[at])
        return known and table.width > 3, is_headed, at in table.texts, not is_score, known, -abs(at - word)

    image = max(others, key=merit)
    row_numbers = [at for at in whole if heads_ids(headings[at]) and (headings[at] or at == 0)]
    scores = [at for at in others if at != image and at in numeric and at not in row_numbers]
    # Ranks and counts may stand beside the score. Among other numbers, only the heading "score" can choose.
    scores = [at for at in scores if not heads_lower_is_better(headings[at])] or scores
    headed = [at for at in scores if heads_scores(headings[at])]
    if len(headed) == 1 and (fold(headings[headed[0]]) == "score" or set(scores) <= {*whole, *headed}):
        scores = headed
    if len(scores) > 1:
        first, second = (quote(headings[at]) if headings[at] else f"column {at + 1}" for at in scores[:2])
        raise InputError(f"Either {first} or {second} could be the score. Keep one column of numbers.")
    return _triples(table, image, word, scores[0]) if scores else None


def _is_trec(cells: list[list[str]], numeric: list[int]) -> bool:
    """word Q0 image rank score tag. Some programs write a number for Q0; the one tag then tells the form."""
    tagged = len(set(cells[1])) == len(set(cells[5])) == 1 and 5 not in numeric and {1, 3, 4} <= set(numeric)
    return tagged or mostly(mark.upper() == "Q0" for mark in cells[1])


def _triples(table: Table, image: int, word: int, score: int) -> Listing:
    images, words, scores = table.column(image), table.column(word), table.values(score)
    axes = _axis(images, table.place), _axis(words, table.place)
    problems = table.missing_numbers(scores[:, None], [score])
    return Listing(*axes, images.codes, words.codes, table.place, scores, table.heading(score), problems)


def _axis(column: Column, place: Place) -> Axis:
    return Axis(column.texts, lambda code: place(int(np.argmax(column.codes == code))), repeatable=True)


def _from_lists(lists: Lists, header: Sequence[str], place: Place, expected: Expected) -> Listing:
    """Rows of an id and its words, perhaps behind a row number."""
    images, words, noun = expected.images, expected.words, expected.words.noun
    owners = np.repeat(np.arange(len(lists.lengths)), lists.lengths)
    positions = _places_within(lists.lengths)
    at = _id_position(lists, positions, header, expected)
    ids = lists.cells.take(positions == at).cells()
    if images and words.share_known(ids) > max(0.5, images.share_known(ids)):
        raise InputError(f"The lists start with a {noun}, not an image id. Write image,{noun},{noun},…")
    if 2 * len(ids) < len(images) <= lists.lengths.min():
        raise InputError(f"Each column seems to be an image's list. Transpose to image,{noun},{noun},…")
    # Only a heading can vouch for words before the id.
    chosen = (positions > at) | np.isin(positions, np.flatnonzero(list(map(heads_words, header[:at]))))
    others = [] if expected.catalogs else _columns_beside_labels(lists, positions, header, at, words)
    left_out = some((quote(header[each]) for each in others), len(others))
    notices: tuple[str, ...] = (f"These columns were left out: {left_out}.",) if others else ()
    chosen &= ~np.isin(positions, others)
    cells, owners = lists.cells.take(chosen), owners[chosen]
    if words:
        split = _splitter(words)
    else:
        filled = np.array([text not in NO_WORD for text in cells.texts], bool)[cells.codes]
        is_one_word = lists.are_words or len(set(ids)) < len(ids) or (np.diff(owners[filled]) == 0).any()
        split, remarks = _splitter_without_words([] if is_one_word else cells.texts, header)
        notices += remarks
    cells, rows, scores = _split(cells, owners, split, expected)
    if words:
        cells, rows, scores = _take_out_scores(cells, rows, scores, words, place)
    expected.limits.check_names(len(cells.texts))

    def pair_place(pair: int) -> str:
        return place(int(rows[pair]))

    axes = Axis(ids, place), _axis(cells, pair_place)
    return Listing(
        *axes, rows, cells.codes, pair_place, scores if words and len(scores) else None, notices=notices
    )


def _columns_beside_labels(
    lists: Lists, positions: np.ndarray, header: Sequence[str], ids: int, words: Names
) -> list[int]:
    """The columns of a file of labels that hold no words, as its headings and any vocabulary show."""
    named = [at for at, heading in enumerate(header) if at != ids and any(map(str.isalpha, heading))]
    texts = {at: lists.cells.take(positions == at).texts for at in named if not heads_words(header[at])}
    others = [at for at in texts if not words.knows_most(list(filter(None, texts[at])))]
    if not any(map(heads_words, header)):
        if len(others) > 1 and not words and not counts_up(header[ids + 1 :]):
            raise InputError(
                "Several columns could hold the labels. Head the right one labels. In a matrix, keep the ids "
                "and a column for each word, with no other numbers than 1 and 0."
            )
        return []
    are_pairs = len(lists.cells.take(positions == ids).texts) < len(lists.lengths)
    for at in others if are_pairs else ():
        if {to_number(text) for text in texts[at]} <= {1, 0, -1}:
            raise InputError(UNCLEAR_MARKS)
    return others


def _id_position(lists: Lists, positions: np.ndarray, header: Sequence[str], expected: Expected) -> int:
    """The ids stand first, unless they follow row numbers, or a heading says where they are."""
    headed = [at for at, heading in enumerate(header[: lists.lengths.min()]) if heads_real_ids(heading)]
    if headed and headed[0] > 0 and not expected.knows(header[headed[0]]):
        return headed[0]
    first, second = (lists.cells.take(np.flatnonzero(positions == at)[:SAMPLE_ROWS]).cells() for at in (0, 1))
    are_ids = expected.images.share_known(second) > max(0.5, expected.words.share_known(second))
    return int(lists.lengths.min() > 1 and all(map(str.isdigit, first)) and (are_ids or 1 in headed))


def _places_within(lengths: np.ndarray) -> np.ndarray:
    """0, 1, 2…, starting again for each list."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def _split(
    cells: Column, owners: np.ndarray, split: Splitter, expected: Expected
) -> tuple[Column, np.ndarray, np.ndarray]:
    """The pieces of the cells, each piece's row, and the scores that some pieces stand for."""
    expected.limits.check_pairs(sum(map("".join(cells.texts).count, " ,;|\t")) // 2)
    numbers, codes, values, ends = numbering(), array("i"), array("d"), array("q", [0])
    score_code = numbers[_A_SCORE]
    for cell in cells.texts:  # each distinct cell is split once
        for piece in split(cell):
            if isinstance(piece, float):
                values.append(piece)
            codes.append(score_code if isinstance(piece, float) else numbers[piece])
        ends.append(len(codes))
    pieces, bounds = Column(list(numbers), np.asarray(codes)), np.asarray(ends)
    counts = np.diff(bounds)[cells.codes]
    expected.limits.check_pairs(int(counts.sum()))
    chosen = np.repeat(bounds[cells.codes], counts) + _places_within(counts)
    is_score = pieces.codes == score_code
    scores = np.asarray(values)[np.cumsum(is_score)[chosen[is_score[chosen]]] - 1]
    return pieces.take(chosen), np.repeat(owners, counts), scores


def _splitter(words: Names) -> Splitter:
    """Splits a cell that may hold a whole list: sky;jet, ['sky', 'jet'], sky jet, or sky:0.9 jet:0.8."""

    @cache
    def words_in(text: str) -> list[str]:
        if text in words or (text := text.strip(",;| ")) in words:
            return [text]
        found: list[str] = []
        for piece in _SEPARATORS.split(text) if text not in NO_WORD else ():
            piece = piece.strip(" '\"" if piece in words else " '\"():")
            phrases = [piece] if piece in words else join_phrases(piece.split(), words)
            found += phrases if mostly(each in words or is_number(each) for each in phrases) else [piece]
        return [word for word in found if word]

    def split(cell: str) -> Sequence[str | float]:
        if cell in words.exact:
            return [cell]
        parts = _SCORE.split(re.sub(r"np\.\w+\((.*?)\)", r"\1", cell) if "np." in cell else cell)
        pieces: list[str | float] = [*words_in(parts[0])]
        for at in range(1, len(parts), 2):
            pieces += (float(parts[at]), *words_in(parts[at + 1]))
        return pieces

    return split


def _splitter_without_words(cells: Sequence[str], header: Sequence[str]) -> tuple[Splitter, tuple[str, ...]]:
    """With no vocabulary to go by, the cells that may hold several words must show what separates them."""
    separated = set(filter(_SEPARATORS.search, cells))
    spaced = {cell for cell in cells if " " in cell} - separated
    pieces = [piece for cell in set(cells) - separated for piece in set(cell.split())]
    pieces_recur = len(set(pieces)) < len(pieces)
    # Among lists with spaces, a stray comma must not turn each list into one word.
    if 0 < len(separated) < len(spaced) and pieces_recur:
        raise InputError(
            "Some cells separate their words with commas, semicolons or bars, and more have only spaces. "
            "Separate them all alike, or add a words.txt."
        )
    if separated:
        return lambda cell: [word for each in _SEPARATORS.split(cell) if (word := each.strip(" '\""))], (
            "Commas, semicolons or bars, and not spaces, were taken to separate the words.",
        )
    if not spaced:
        return lambda cell: [] if cell in NO_WORD else [cell], ()
    is_plural = any(heads_words(heading) and heading[-1] in "sS" for heading in header)
    if not pieces_recur and not is_plural:
        raise InputError("A cell with spaces could be one word or several. Add commas, or a words.txt.")
    return str.split, (SPLIT_AT_SPACES,)


def _take_out_scores(
    pieces: Column, rows: np.ndarray, scores: np.ndarray, words: Names, place: Place
) -> tuple[Column, np.ndarray, np.ndarray]:
    """The words, their rows and their scores, which are every second piece of every list, or none."""
    whole = [text.lstrip("-").isdecimal() and text not in words for text in pieces.texts]
    is_marked = np.array([text == _A_SCORE for text in pieces.texts], bool)[pieces.codes]
    is_score, lengths = is_marked | np.array(whole, bool)[pieces.codes], np.bincount(rows)
    if (wrong := (is_score != _places_within(lengths) % 2) | (lengths % 2 == 1)[rows]).any():
        if not len(scores):
            return pieces, rows, scores
        where = place(rows[wrong.argmax()]).capitalize()
        raise InputError(f"{where}: give every {words.noun} one score behind it, or none.")
    values = np.array([to_number(text) for text in pieces.texts])[pieces.codes[1::2]]
    values[is_marked[1::2]] = scores
    return pieces.take(slice(0, None, 2)), rows[::2], values
