"""Tables that list pairs of an image and a word: word lists, lists with scores, and triples."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..errors import InputError
from .expected import Expected
from .headings import counts_up, heads_ids, heads_lower_is_better, heads_scores, heads_words
from .limits import TRIPLE_COLUMNS
from .matching import Axis
from .names import Names, fold, join_phrases
from .numbers import is_number, mostly, to_number, to_text
from .table import SAMPLE_ROWS, Column, Place, Table
from .wording import not_numbers, quote

_NO_WORD = {"", "NA", "nan", "None"}  # how R and Python fill up a short list
_SEPARATORS = re.compile(r"[,;|\t\[\]{}]|['\"]\s+['\"]")
# A number behind a colon, or one with a point or an exponent that stands alone.
_SCORE = re.compile(
    r"(?:[:=]\s*|(?<![^\s,;|(])(?=[-+]?\d*[.e]))([-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|nan))(?![^\s,;|)\]}])",
    re.IGNORECASE,
)
_SCORE_MARK = ":"  # put before such a number, to tell it from a word that is a number


@dataclass(frozen=True)
class Listing:
    """Pairs of an image and a word, in the order of the file."""

    images: Axis
    words: Axis
    rows: np.ndarray
    """Each pair's image, as an index into the names of `images`."""
    columns: np.ndarray
    place: Place
    """Where a pair stands."""
    scores: np.ndarray | None = None
    score_heading: str = ""
    problems: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


def find_listing(table: Table, expected: Expected) -> Listing | None:
    """None if the table is a matrix."""
    if any(column.rows is not None for column in table.texts.values()):
        return _from_lists(table, expected)
    if not (table.texts or table.header or table.from_text) or not isinstance(table.numbers, np.ndarray):
        return None
    wordy = [at for at, column in table.texts.items() if expected.words.knows_most(column.cells(SAMPLE_ROWS))]
    if len(wordy) < 2 and (roles := _triple_roles(table, expected)):
        return _from_triples(table, *roles)
    only_text = table.width > 1 and all(at < min(2, table.width - 1) for at in table.number_positions)
    numbers = [
        [text for text in map(to_text, row) if text] for row in table.numbers[:SAMPLE_ROWS, :50].tolist()
    ]
    numbered = (
        0 in table.texts
        and table.numbers.shape[1] < 50
        and not expected.words.knows_most(table.header or ())
        and expected.are_numbered_words(numbers)
    )
    return _from_lists(table, expected) if len(wordy) > 1 or only_text or numbered else None


def _triple_roles(table: Table, expected: Expected) -> tuple[int, int, int] | None:
    """The positions of image, word and score, judged by the headings and the first cells."""
    if not 3 <= table.width <= TRIPLE_COLUMNS or (
        expected.knows_most(table.header or ()) and len(table.header or ()) > 1
    ):
        return None
    images, words, positions = expected.images, expected.words, range(table.width)
    cells, headings = [table.sample(at) for at in positions], [table.heading(at) for at in positions]
    numeric = [at for at in positions if mostly(map(is_number, cells[at]))]
    if table.width == 6 and _is_trec(cells, numeric):
        return (0, 2, 4) if words.share_known(cells[2]) > words.share_known(cells[0]) else (2, 0, 4)
    known = [at for at in positions if words.knows_most(cells[at])]
    wordy = [at for at in known if at not in numeric] or [at for at in positions if heads_words(headings[at])]
    fractions = table.width == 3 and not all(map(str.isdigit, cells[2]))
    if not wordy and table.width == 3 and 2 in numeric and (1 not in numeric or (1 in known and fractions)):
        wordy = [1]  # the usual order, whether its words are numbers or all unknown
    if len(wordy) != 1:
        return None
    word = wordy[0]
    others = [at for at in positions if at != word]
    if (
        word == 0
        and set(others) <= set(numeric)
        and len(table.column(0).texts) == len(table)
        and table.width > len(images)
    ):
        return None  # a transposed matrix of very few images
    image = max(
        others,
        key=lambda at: (
            table.width > 3 and images.knows_most(cells[at]),
            bool(headings[at]) and heads_ids(headings[at]) and not counts_up(cells[at]),
            at not in numeric,
            not heads_scores(headings[at]),
            images.knows_most(cells[at]),
            -abs(at - word),
        ),
    )
    whole = [at for at in numeric if all(cell.lstrip("-").isdigit() for cell in cells[at])]
    row_numbers = [at for at in whole if heads_ids(headings[at]) and (headings[at] or at == 0)]
    scores = [at for at in others if at != image and at in numeric and at not in row_numbers]
    return (image, word, _choose_score(scores, whole, table)) if scores else None


def _is_trec(cells: list[list[str]], numeric: list[int]) -> bool:
    """word Q0 image rank score tag. Some programs write a number for Q0; the one tag then tells the form."""
    tagged = len(set(cells[1])) == len(set(cells[5])) == 1 and 5 not in numeric and {1, 3, 4} <= set(numeric)
    return tagged or mostly(mark.upper() == "Q0" for mark in cells[1])


def _choose_score(candidates: list[int], whole: list[int], table: Table) -> int:
    """Ranks and counts may stand beside the score. Otherwise only the plain heading "score" can choose."""
    candidates = [at for at in candidates if not heads_lower_is_better(table.heading(at))] or candidates
    headed = [at for at in candidates if heads_scores(table.heading(at))]
    if len(headed) == 1 and (
        fold(table.heading(headed[0])) == "score" or set(candidates) <= {*whole, *headed}
    ):
        return headed[0]
    if len(candidates) > 1:
        first, second = (
            quote(table.heading(at)) if table.heading(at) else table.column_place(at) for at in candidates[:2]
        )
        raise InputError(f"Either {first} or {second} could be the score. Keep one column of numbers.")
    return candidates[0]


def _from_triples(table: Table, image: int, word: int, score: int) -> Listing:
    images, words, scores = table.column(image), table.column(word), table.values(score)
    return Listing(
        _repeatable(images, table.place),
        _repeatable(words, table.place),
        images.codes,
        words.codes,
        table.place,
        scores,
        table.heading(score),
        table.missing_numbers(scores[:, None], [score]),
    )


def _repeatable(column: Column, place: Place) -> Axis:
    return Axis(column.texts, lambda code: place(int(np.argmax(column.codes == code))), repeatable=True)


def _from_lists(table: Table, expected: Expected) -> Listing:
    images, words, noun = expected.images, expected.words, expected.words.noun
    first = int(_starts_with_row_numbers(table, expected))
    keys = table.column(first).cells()
    by_word = words.share_known(keys) > max(0.5, images.share_known(keys)) and bool(images)
    cells, notices = _gather(table, first, expected), ()
    if cells.scores is None:
        if by_word:
            raise InputError(f"The lists start with a {noun}, not an image id. Write image,{noun},{noun},…")
        if 2 * len(table) < len(images) and len(cells.codes) >= len(table) * (len(images) - 1):
            raise InputError(f"Each column seems to be an image's list. Transpose to image,{noun},{noun},…")
        split, notices = (_splitter(words), ()) if words else _splitter_without_words(table, cells, keys)
        cells = _with_scores(_split(cells, split, expected), expected)
    rows, scores = cells.rows, cells.scores
    assert rows is not None
    expected.limits.check_names(len(cells.texts))

    def place(pair: int) -> str:
        return table.place(int(rows[pair]))

    bad = () if scores is None else np.flatnonzero(np.isnan(scores))
    examples = (("NaN", f"{place(at)}, {quote(cells.texts[cells.codes[at]])}") for at in bad)
    problems = (not_numbers(examples, len(bad)),) if len(bad) else ()
    listing = Listing(
        Axis(keys, table.place),
        _repeatable(cells, place),
        rows,
        cells.codes,
        place,
        scores,
        cells.heading,
        problems,
        notices,
    )
    if by_word or (scores is not None and heads_words(table.heading(first))):
        return replace(listing, images=listing.words, words=listing.images, rows=cells.codes, columns=rows)
    return listing


def _starts_with_row_numbers(table: Table, expected: Expected) -> bool:
    if table.width < 3 or not all(map(str.isdigit, table.sample(0))):
        return False
    if not expected.images:
        return bool(table.heading(1)) and heads_ids(table.heading(1))
    return expected.images.share_known(table.sample(1)) > max(
        0.5, expected.words.share_known(table.sample(1))
    )


def _gather(table: Table, ids: int, expected: Expected) -> Column:
    """All cells behind the ids, row by row. Where a heading says which columns hold words, only those."""
    columns = [table.column(at) for at in range(ids + 1, table.width)]
    if columns[-1].scores is not None:
        return columns[-1]
    if not expected.words and any(heads_words(column.heading) for column in columns):
        columns = [column for column in columns if not column.heading or heads_words(column.heading)]
    starts = np.cumsum([0, *(len(column.texts) for column in columns)])
    codes = np.concatenate([column.codes + start for column, start in zip(columns, starts, strict=False)])
    rows = np.concatenate([np.arange(len(table)) if each.rows is None else each.rows for each in columns])
    order = np.argsort(rows, kind="stable")
    return Column([text for column in columns for text in column.texts], codes[order], rows=rows[order])


def _split(cells: Column, split: Callable[[str], list[str]], expected: Expected) -> Column:
    """The words in the cells. Each distinct cell is split once."""
    assert cells.rows is not None
    expected.limits.check_pairs(sum(map("".join(cells.texts).count, " ,;|\t")) // 2)
    pieces = Column.of_lists(list(map(split, cells.texts)))
    assert pieces.rows is not None
    lengths = np.bincount(pieces.rows, minlength=len(cells.texts))
    counts = lengths[cells.codes]
    expected.limits.check_pairs(int(counts.sum()))
    shifts = (np.cumsum(lengths) - lengths)[cells.codes] - (np.cumsum(counts) - counts)
    chosen = np.arange(counts.sum()) + np.repeat(shifts, counts)
    return pieces.take(chosen, np.repeat(cells.rows, counts))


def _splitter(words: Names) -> Callable[[str], list[str]]:
    """Splits a cell that may hold a whole list: sky;jet, ['sky', 'jet'], sky jet, or sky:0.9 jet:0.8."""

    @cache
    def words_in(text: str) -> list[str]:
        if text in words:
            return [text]
        found: list[str] = []
        for piece in _SEPARATORS.split(text) if text not in _NO_WORD else ():
            piece = piece.strip(" '\"" if piece in words else " '\"():")
            phrases = [piece] if piece in words else join_phrases(piece.split(), words)
            found += phrases if mostly(each in words or is_number(each) for each in phrases) else [piece]
        return [word for word in found if word]

    def split(cell: str) -> list[str]:
        if cell in words.exact:
            return [cell]
        first, *rest = _SCORE.split(re.sub(r"np\.\w+\((.*?)\)", r"\1", cell) if "np." in cell else cell)
        pieces = list(words_in(first))
        for score, text in zip(rest[::2], rest[1::2], strict=True):
            pieces += [_SCORE_MARK + score, *words_in(text)]
        return pieces

    return split


def _splitter_without_words(
    table: Table, cells: Column, images: list[str]
) -> tuple[Callable[[str], list[str]], tuple[str, ...]]:
    """With no vocabulary to go by, a cell is one word, unless each image has just the one cell."""
    filled = np.array([text not in _NO_WORD for text in cells.texts], bool)[cells.codes]
    listed = any(column.rows is not None and len(column.codes) for column in table.texts.values())
    assert cells.rows is not None
    several = listed or len(set(images)) < len(images) or np.bincount(cells.rows[filled]).max(initial=0) > 1
    marked, spaced = (any(map(pattern.search, cells.texts)) for pattern in (_SEPARATORS, re.compile(" ")))
    if several or not (marked or spaced):
        return (lambda cell: [] if cell in _NO_WORD else [cell]), ()
    if marked:
        return (
            lambda cell: [
                word for each in _SEPARATORS.split(cell) if (word := each.strip(" '\"")) not in _NO_WORD
            ]
        ), ()
    tokens = [token for text in set(cells.texts) for token in set(text.split())]
    plural_heading = any(
        heads_words(each.heading) and each.heading[-1] in "sS" for each in table.texts.values()
    )
    if len(set(tokens)) == len(tokens) and not plural_heading:
        raise InputError(
            "A cell with spaces could be one word or several. Separate words with commas, or add words.txt."
        )
    return str.split, (
        "Spaces were taken to separate the words in a cell. If words hold spaces, add words.txt.",
    )


def _with_scores(pieces: Column, expected: Expected) -> Column:
    """If every second piece is a number, those are the scores of the words before them."""
    rows = pieces.rows
    assert rows is not None
    if not expected.words or not len(rows) or len(rows) % 2 or (rows[::2] != rows[1::2]).any():
        return pieces
    words, scores = pieces.take(slice(0, None, 2), rows[::2]), pieces.take(slice(1, None, 2))
    all_digits = all(map(str.isdigit, pieces.texts))
    if all_digits or not all(
        text.startswith(_SCORE_MARK) or (is_number(text) and text not in expected.words)
        for text in scores.texts
    ):
        return pieces
    values = np.array([to_number(text.removeprefix(_SCORE_MARK)) for text in scores.texts])
    return replace(words, scores=values[scores.codes])
