"""From a table to labels. Messages reach pages and logs, so they give places, and quote no test label."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..benchmarks.model import Indices
from ..errors import BenchmarkError
from .expected import Expected
from .headings import counts_up, heads_ids, heads_row_numbers, heads_words
from .matching import Axis, repeats
from .names import LONGEST_NAME, fold
from .pairs import Listing, find_listing
from .table import Column, Table
from .wording import count, some

_NOT_TEXT = re.compile("[\0\ufffd\ud800-\udfff]")
_MARKS = ",;\t|: "


@dataclass(frozen=True)
class LabelFile:
    """The labels of one file, under the names that the file has for its images and words."""

    images: Axis
    words: Axis
    rows: np.ndarray
    columns: np.ndarray
    ignored: np.ndarray
    """For each pair, whether it counts neither way."""
    declares_vocabulary: bool
    """Whether `words` are a vocabulary, in the file's own order, and not just the words that occur."""
    notices: tuple[str, ...]
    """The first names the form, and completes the sentence "It was read as …"."""


class Faults:
    """Gathers what is wrong with one file, to be refused together with the other files' faults."""

    def __init__(self, file: str, problems: list[str]) -> None:
        self.file, self.problems = file, problems

    def add(self, problem: str, places: Iterable[str], total: int) -> None:
        if total:
            self.problems.append(f"{self.file}, {some(places, total)}: {problem}.")

    def add_rows(self, problem: str, axis: Axis, rows: Sequence[int] | Indices) -> None:
        self.add(problem, (axis.place(int(row)) for row in rows), len(rows))

    def check_text(self, axis: Axis) -> None:
        names = axis.names
        if _NOT_TEXT.search("".join(names)):
            rows = [row for row, name in enumerate(names) if _NOT_TEXT.search(name)]
            self.add_rows("this is not UTF-8 text; save the file as UTF-8", axis, rows)
        if max(map(len, names), default=0) > LONGEST_NAME:
            rows = [row for row, name in enumerate(names) if len(name) > LONGEST_NAME]
            self.add_rows(f"a name is longer than the limit of {LONGEST_NAME:,} characters", axis, rows)


def read_labels(table: Table, expected: Expected, faults: Faults) -> LabelFile:
    faults.problems += (f"{faults.file}: {problem}" for problem in table.problems)
    listing = find_listing(table, expected)
    labels = (
        _from_matrix(table, expected) if listing is None else _from_listing(listing, table, expected, faults)
    )
    faults.check_text(labels.images)
    faults.check_text(labels.words)
    if "" in labels.images.names:
        nameless = [row for row, name in enumerate(labels.images.names) if not name]
        faults.add_rows("the line starts without a name", labels.images, nameless)
    return replace(_with_each_image_once(labels, faults), notices=labels.notices + table.notices)


def _from_listing(listing: Listing, table: Table, expected: Expected, faults: Faults) -> LabelFile:
    images, words, rows, columns = listing.images, listing.words, listing.rows, listing.columns
    if listing.scores is not None:
        present, ignored, notices = _read_marks(listing.scores, voc=not words.repeatable)
        form = "images and words, each pair with a mark"
        return LabelFile(images, words, rows[present], columns[present], ignored, False, (form, *notices))
    if not expected.images:
        _check_first_cells(listing, table, expected, faults)
    form = "a list of words for each image"
    if np.bincount(rows).max(initial=0) == 1 and len(set(images.names)) < len(images.names):
        form, images = "pairs of an image and one of its words", replace(images, repeatable=True)
    if table.vocabulary is not None:
        index = {word: number for number, word in enumerate(table.vocabulary)}
        columns = np.array([index.get(word, -1) for word in words.names], np.intp)[columns]
        words = Axis(table.vocabulary, lambda at: f"category number {at + 1}")
    declared = table.vocabulary is not None
    return LabelFile(
        images, words, rows, columns, np.zeros(len(rows), bool), declared, (form, *listing.notices)
    )


def _check_first_cells(listing: Listing, table: Table, expected: Expected, faults: Faults) -> None:
    """No list of ids can vouch for these names, and they will be public."""
    if table.quoted_rows is None:
        return
    names, words = listing.images.names, expected.words or set(listing.words.names)
    marks = _MARKS.strip(": ") if expected.images.noun == "category" else _MARKS
    if any(map("".join(names).__contains__, marks)):
        ends = {
            row: re.split(f"[{marks}]", name)
            for row, name in enumerate(names)
            if row not in table.quoted_rows
        }
        joined = [row for row, pieces in ends.items() if len(pieces) > 1 and pieces[-1] in words]
        faults.add_rows(
            "the name runs into a label; put a comma between, or quote the name", listing.images, joined
        )
        if joined:
            return
    # A line at either end is suspect if its name is unlike the others and it shares no word with them.
    shared = np.bincount(listing.columns, minlength=1)[listing.columns] > 1
    usual = (
        np.bincount(listing.rows[shared | bool(expected.words) | (listing.rows > 0)], minlength=len(names))
        > 0
    )
    looks = {_look(names[row]) for row in np.flatnonzero(usual)[:1_000].tolist()}
    edges = sorted({*range(min(3, len(names))), len(names) - 1})
    odd = [
        row
        for row in edges
        if looks and not usual[row] and row not in table.quoted_rows and _look(names[row]) not in looks
    ]
    problem = "this could be a title, a header or a name; start a title or header with “# ”, or quote a name"
    faults.add_rows(problem, listing.images, odd)


def _look(name: str) -> str:
    """The kinds of character in a name, in order: img_12 and pic_7 look alike, and a and image do not."""
    return re.sub(r"[A-Z]+", "A", re.sub(r"[a-z]{2,}", "w", re.sub(r"\d+", "9", name))).translate(_LETTERS)


_LETTERS = str.maketrans(dict.fromkeys("bcdefghijklmnopqrstuvxyz", "a"))


def _from_matrix(table: Table, expected: Expected) -> LabelFile:
    values, header, positions = table.numbers, table.header, table.number_positions
    columns = dict(table.texts)
    for at in positions[:2]:  # ids of digits
        heading = table.heading(at)
        if (
            isinstance(values, np.ndarray)
            and heading not in expected.words
            and (heads_ids(heading) if header else not np.isin(values[:, 0], (-1, 0, 1)).all() and at == 0)
        ):
            columns[at] = table.column(at)
            values, header, positions = values[:, 1:], header and header[1:], positions[1:]
    named = [
        each
        for _, each in sorted(columns.items())
        if not (heads_row_numbers(each.heading) and counts_up(each.cells()))
    ]
    side = next(
        (each for each in named if each.heading and heads_ids(each.heading)), named[0] if named else None
    )
    down = side and Axis(side.cells(), table.place)
    across = Axis(header, lambda at: table.column_place(positions[at])) if header else None
    if across and counts_up(across.names) and not expected.words.knows_most(across.names):
        across = None
    if (
        side
        and (expected.words.knows_most(side.cells()) or heads_words(side.heading))
        and not (across and expected.words.knows_most(across.names))
    ):
        values, down, across = values.T, across, down
    notices: tuple[str, ...] = ()
    declared = across is not None
    if across is None:
        if values.shape[1] != len(expected.words):
            raise BenchmarkError(
                f"The matrix has {count(values.shape[1], 'column')} without names. Put the words in a "
                "header, or add words.txt with a word for each column."
            )
        across, notices = (
            Axis(expected.words.official, table.column_place),
            ("Its columns are in the order of words.txt.",),
        )
    if down is None:
        down = Axis([str(row + 1) for row in range(values.shape[0])], table.place)
        notices += ("It has no ids, so the images are numbered from 1.",)
    if isinstance(values, np.ndarray):
        present, ignored, remarks = _read_marks(values, voc=False)
        pairs = np.nonzero(present)
    else:
        pairs, ignored, remarks = values.nonzero(), np.zeros(values.sum(), bool), ()
    return LabelFile(
        down, across, *pairs, ignored, declared, ("a 0/1 matrix of images × words", *notices, *remarks)
    )


def _read_marks(values: np.ndarray, voc: bool) -> tuple[np.ndarray, np.ndarray, tuple[str, ...]]:
    """Which pairs are present or ignored, which of those are ignored, and a notice if any could be."""
    ones, zeros, minus = (values == mark for mark in (1, 0, -1))
    if others := values.size - sum(map(np.count_nonzero, (ones, zeros, minus))):
        raise BenchmarkError(
            f"It has {count(others, 'number or empty cell')} where only 1 (present), 0 or −1 may stand. "
            "Give labels, not scores. If the words are numbers, list them in words.txt."
        )
    if not minus.any():
        return ones, zeros[ones], ()
    if not voc and zeros.sum() > minus.sum():
        raise BenchmarkError(
            "It has 1, 0 and −1. As in Pascal VOC, 0 could mean difficult and −1 absent; or 0 could mean "
            "absent and −1 unknown. Use 1 and 0 alone, and list the pairs that count neither way in "
            "test-ignored.csv."
        )
    notice = (
        "As in Pascal VOC, 1 was taken as present, −1 as absent, and 0 as difficult, to count neither way."
    )
    return ~minus, zeros[~minus], (notice,)


def _with_each_image_once(labels: LabelFile, faults: Faults) -> LabelFile:
    axis = labels.images
    # Folding all names as one text is many times faster.
    folded = Column.of(
        fold("\0".join(axis.names)).replace(" \0", "\0").replace("\0 ", "\0").split("\0")[: len(axis.names)]
    )
    if not axis.repeatable:
        again, before = repeats(folded.codes)
        places = (
            f"{axis.place(int(at))} (as on {axis.place(int(first))})"
            for at, first in zip(again, before, strict=True)
        )
        faults.add("the name is repeated; give each one line", places, len(again))
        return labels
    firsts = np.unique(folded.codes, return_index=True)[1]
    rows = folded.codes[labels.rows]
    # The ids and their order will be public, and the order of a file that goes word by word tells its labels.
    if (np.diff(rows) < 0).any():
        order = np.array(sort_order([axis.names[at] for at in firsts]), np.intp)
        firsts, rows = firsts[order], np.argsort(order)[rows]
    images = Axis([axis.names[at] for at in firsts], lambda row: axis.place(int(firsts[row])))
    return replace(labels, images=images, rows=rows)


def sort_order(names: Sequence[str]) -> list[int]:
    """The indices that put names in alphabetical order, or in numerical order if all are numbers."""
    by_length = all(map(str.isdigit, names))
    return sorted(range(len(names)), key=lambda at: (len(names[at]) * by_length, fold(names[at]), names[at]))
