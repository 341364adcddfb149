"""From a table to labels. Messages reach pages and logs, so they give places, and quote no test label."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np

from ..errors import BenchmarkError
from .expected import Expected
from .headings import heads_marks, heads_real_ids
from .listings import SPLIT_AT_SPACES, Listing, find_listing
from .matching import Axis, repeats
from .matrix import Matrix, find_matrix
from .names import IMAGE_EXTENSION, LONGEST_NAME, fold
from .numbers import mostly
from .table import SAMPLE_ROWS, Column, Lists, Place, Table
from .wording import UNCLEAR_MARKS, count, quote, some

_NOT_TEXT = re.compile("[\0\ufffd\ud800-\udfff]")
_VOC_MARKS = "As in Pascal VOC, 1 was taken as present, −1 as absent, and 0 as difficult, which is ignored."
_NO_WORDS = (
    (IMAGE_EXTENSION, "The words look like images, so the file may go word by word."),
    (re.compile(r":\s*-?\d*\.\d+$"), "The words have scores, which labels do not."),
)
# In samples of Corel5k and IAPR TC-12, two tags are neighbours in up to nine cells and never apart.
_BEYOND_CHANCE = 10


@dataclass(frozen=True)
class Faults:
    """Adds what is wrong with one file to the problems of a whole benchmark."""

    file: str
    problems: list[str]

    def add(self, problem: str, axis: Axis, items: Iterable[int], detail: Iterable[str] = ()) -> None:
        if total := len(items := list(items)):
            details = iter(detail)
            places = (axis.place(int(at)) + next(details, "") for at in items)
            self.problems.append(f"{self.file}, {some(places, total)}: {problem}.")

    def check_names(self, axis: Axis) -> None:
        names = enumerate(axis.names) if _NOT_TEXT.search("".join(axis.names)) else ()
        undecoded = (at for at, name in names if _NOT_TEXT.search(name))
        self.add("this is not UTF-8 text; save it as UTF-8", axis, undecoded)
        lengths = np.fromiter(map(len, axis.names), np.intp)
        self.add("the line or column starts without a name", axis, np.flatnonzero(lengths == 0))
        self.add(f"a name has over {LONGEST_NAME:,} characters", axis, np.flatnonzero(lengths > LONGEST_NAME))

    def check_distinct(self, axis: Axis, noun: str, keys: np.ndarray, quoted: bool = False) -> None:
        again, before = repeats(keys)
        shown = (f"{quote(axis.names[at])}, " * quoted for at in again)
        details = (f" ({name}as on {axis.place(int(at))})" for name, at in zip(shown, before, strict=True))
        self.add(f"the {noun} is repeated", axis, again, details)


def read_labels(table: Table, expected: Expected, faults: Faults) -> Listing:
    """The pairs that are present, with the score 1, and those that count neither way, with the score 0.

    Each image comes once. Words that are not repeatable are a vocabulary, in the file's own order.
    The first notice names the form.
    """
    if table.problems:
        raise BenchmarkError(*table.problems)
    headings = (table.header or ()) if table.lists else [each.heading for each in table.texts.values()]
    if "usage" in map(fold, headings):  # Kaggle's split into a public and a private part
        raise BenchmarkError(
            "The column Usage is not read. Take it out. To keep its split, add test-parts.csv, with a line "
            "of image,feedback for each public image and image,held-back for each private one."
        )
    listing = find_listing(table, expected)
    if listing is None:
        labels = _from_matrix(table, expected)
    elif listing.scores is not None:
        labels = _from_marked_pairs(listing, listing.scores, table)
    else:
        labels = _from_lists(listing, table)
        if table.lists and not expected.images:
            _check_first_cells(listing, table.lists, expected, faults)
    for pattern, problem in () if expected.words else _NO_WORDS:
        if mostly(bool(pattern.search(word)) for word in labels.words.names[:SAMPLE_ROWS]):
            raise BenchmarkError(f"{problem} Write lines of image,word,word, or add words.txt.")
    if SPLIT_AT_SPACES in labels.notices:
        _check_spaces(labels.words, table)
    faults.check_names(labels.images)
    faults.check_names(labels.words)
    return replace(_with_each_image_once(labels, faults), notices=labels.notices + table.notices)


def _from_marked_pairs(listing: Listing, values: np.ndarray, table: Table) -> Listing:
    if listing.score_heading and not heads_marks(listing.score_heading):
        raise BenchmarkError(UNCLEAR_MARKS)
    is_voc = table.heading(0) == "word" and not table.header  # as a file for each word is read
    kept, marks = _read_marks(values, listing.place, is_voc)
    notices = ("pairs of an image and a word, each with a mark", *[_VOC_MARKS] * (not marks.all()))
    rows, columns = listing.rows[kept], listing.columns[kept]
    return replace(listing, rows=rows, columns=columns, scores=marks, notices=notices)


def _from_lists(listing: Listing, table: Table) -> Listing:
    images, words, columns = listing.images, listing.words, listing.columns
    form = "a list of words for each image"
    if np.bincount(listing.rows).max(initial=0) == 1 and len(set(images.names)) < len(images.names):
        images, form = replace(images, repeatable=True), "pairs of an image and one of its words"
    if table.vocabulary is not None:
        index = {word: number for number, word in enumerate(table.vocabulary)}
        columns = np.array([index.get(word, -1) for word in words.names], np.intp)[columns]
        words = Axis(table.vocabulary, lambda at: f"category {at + 1}")
    marks, notices = np.ones(len(columns)), (form, *listing.notices)
    return replace(listing, images=images, words=words, columns=columns, scores=marks, notices=notices)


def _check_first_cells(listing: Listing, lists: Lists, expected: Expected, faults: Faults) -> None:
    """In a text file, nothing vouches for these names, and they will be public."""
    if lists.quoted is None:
        return
    names, words = listing.images.names, expected.words or set(listing.words.names)
    marks = re.compile(r"[,;\t|]" if expected.images.noun == "category" else r"[,;\t|: ]")
    has_marks = marks.search("".join(names))
    marked = (row for row, name in enumerate(names) if marks.search(name)) if has_marks else ()
    joined = [row for row in marked if row not in lists.quoted and marks.split(names[row])[-1] in words]
    faults.add("the name runs into a label; put a comma between, or quote the name", listing.images, joined)
    # A line at either end is suspect if it has no words, or none in common with the others, and an odd name.
    vouching = (np.bincount(listing.columns)[listing.columns] > 1) | bool(expected.words) | (listing.rows > 0)
    usual = np.bincount(listing.rows[vouching], minlength=len(names)) > 0
    looks = {_look(names[row]) for row in np.flatnonzero(usual)[:1_000]}
    edges = sorted({*range(min(3, len(names))), len(names) - 1} - {*lists.quoted, *joined})
    odd = (row for row in edges if looks and not usual[row] and _look(names[row]) not in looks)
    problem = "this could be a title, a header or a name; start it with “# ”, or quote it"
    faults.add(problem, listing.images, odd)


def _look(name: str) -> tuple[bool, ...]:
    return any(map(str.isdigit, name)), " " in name, name.istitle(), len(name) > 1 and name.isalpha()


def _check_spaces(words: Axis, table: Table) -> None:
    """Only the company that words keep can tell the tags “sky water” from the phrase “polar bear”."""
    if any("_" in word for word in words.names):  # it stands for the spaces within words
        return
    codes = {word: code for code, word in enumerate(words.names)}
    columns = [table.lists.cells] if table.lists else table.texts.values()
    pieces = ([text] if text in codes else text.split() for column in columns for text in column.texts)
    cells = {tuple(each) for each in pieces if codes.keys() >= set(each)}
    uses = Counter(chain(*cells))
    pairs = Counter(pair for cell in cells for pair in pairwise(cell) if any(map(_is_wordlike, pair)))
    tied = [pair for pair, times in pairs.items() if times in map(uses.get, pair)]
    # Kaggle's heading vouches for the spaces, unless two words are inseparable in many cells.
    are_tags = "tags" in _headings(table)
    many = max(2, min(_BEYOND_CHANCE, len(cells) // 2)) if are_tags else 2
    doubtful = [pair for pair in tied if uses[pair[0]] == uses[pair[1]] >= many]
    if not doubtful and not are_tags and 2 * len(tied) > len(pairs):
        doubtful = tied
    if doubtful:
        place = words.place(min(max(codes[word] for word in pair) for pair in doubtful))
        raise BenchmarkError(
            f"A cell with spaces could be one word or several, as in {place}. Add commas, or a words.txt."
        )


def _headings(table: Table) -> set[str]:
    return set(map(fold, chain(table.header or (), (each.heading for each in table.texts.values()))))


def _is_wordlike(name: str) -> bool:
    return len(name) > 1 and not any(map(str.isdigit, name)) and not IMAGE_EXTENSION.search(name)


def _could_be_turned(matrix: Matrix, table: Table, expected: Expected) -> bool:
    """The words are the side that looks like words. Where both or neither do, a heading must tell."""
    if expected.words:
        return not (matrix.images or matrix.words) and matrix.values.shape[0] == matrix.values.shape[1] > 1
    sides = [axis.names[:SAMPLE_ROWS] if axis else () for axis in (matrix.images, matrix.words)]
    if mostly(bool(IMAGE_EXTENSION.search(name)) for name in sides[0]):
        return False
    down, across = (mostly(map(_is_wordlike, names)) for names in sides)
    return down if down != across else not (matrix.transposed or any(map(heads_real_ids, _headings(table))))


def _from_matrix(table: Table, expected: Expected) -> Listing:
    matrix, notices = find_matrix(table, expected), ["a 0/1 matrix of images × words"]
    height, width = matrix.values.shape
    if matrix.words is None:
        if width != len(expected.words):
            raise BenchmarkError(
                f"The matrix has {count(width, 'column')} without names. Put the words in a header, or add "
                "words.txt with a word for each column."
            )
        notices.append("Its columns are in the order of words.txt.")
    if _could_be_turned(matrix, table, expected):
        raise BenchmarkError(
            "The matrix's rows could be images or words. Add words.txt, and name the rows or the columns. Or "
            "give each image a row, under the heading image."
        )
    if matrix.images is None:
        notices.append("It has no ids, so the images are known by their row numbers.")
    images = matrix.images or Axis(matrix.row_numbers or [str(row + 1) for row in range(height)], table.place)
    is_dense = isinstance(matrix.values, np.ndarray)
    rows, columns = (_read_marks(matrix.values, images.place)[0] if is_dense else matrix.values).nonzero()
    words = matrix.words or Axis(expected.words.official, table.place)
    return Listing(images, words, rows, columns, table.place, np.ones(len(rows)), notices=tuple(notices))


def _read_marks(values: np.ndarray, place: Place, is_voc: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Which pairs are not absent, and their marks. Only VOC's own files say what a third mark means."""
    ones, zeros, minus = (values == mark for mark in (1, 0, -1))
    if (others := ~(ones | zeros | minus)).any():
        first = place(int(others.argmax()) // values[0].size)
        raise BenchmarkError(
            f"The labels have {count(others.sum(), 'cell')} without 1, 0 or −1, the first in {first}. Give "
            "labels, not scores, and fill every cell. If the words are numbers, list them in words.txt."
        )
    if (has_three := minus.any() and zeros.any()) and not is_voc:
        raise BenchmarkError(
            "The labels are 1, 0 and −1. As in VOC, 0 could mean difficult and −1 absent; or 0 could mean "
            "absent and −1 unknown. Use 1 and 0 alone, and list the ignored pairs in test-ignored.csv."
        )
    kept = ~minus if has_three else ones
    return kept, values[kept]


def _with_each_image_once(labels: Listing, faults: Faults) -> Listing:
    axis, codes = labels.images, folded_codes(labels.images.names)
    if not axis.repeatable:
        faults.check_distinct(axis, "name", codes)
        return labels
    firsts, rows = np.unique(codes, return_index=True)[1], codes[labels.rows]
    # The order of the ids will be public, and that of a file that goes word by word tells its labels.
    if (np.diff(rows) < 0).any():
        order = sort_order([axis.names[at] for at in firsts])
        firsts, rows = firsts[order], np.argsort(order)[rows]
    images = Axis([axis.names[at] for at in firsts], lambda row: axis.place(int(firsts[row])))
    return replace(labels, images=images, rows=rows)


def folded_codes(names: Sequence[str]) -> np.ndarray:
    """Numbers that are equal where names differ only in letter case or padding."""
    text = fold("\0".join(names))  # many times faster than folding each
    return Column.of(text.replace(" \0", "\0").replace("\0 ", "\0").split("\0")[: len(names)]).codes


def sort_order(names: Sequence[str]) -> list[int]:
    """The indices that put names in alphabetical order, or in numerical order if all are numbers."""
    by_length = all(map(str.isdigit, names))
    return sorted(range(len(names)), key=lambda at: (len(names[at]) * by_length, fold(names[at]), names[at]))
