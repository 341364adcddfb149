"""Matching a file's names to the official ones, and saying what is wrong where they differ."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..benchmarks.model import Indices
from ..errors import InputError
from .headings import are_row_numbers
from .names import AMBIGUOUS, UNKNOWN, Names
from .table import Place
from .wording import count, numbers_for_words, quote, some

_SPREADSHEET_DAMAGE = re.compile(
    r"\d([.,]\d{1,5})?E\+\d+|\d\d?[-. ]+[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d|\d{4}-\d\d-\d\d.*|#[A-Z/0]+[!?]?"
)


@dataclass(frozen=True)
class Axis:
    """The images or the words of a file, as it names them."""

    names: Sequence[str]
    place: Place
    repeatable: bool = False
    """Whether one image or word may come again, in another spelling."""


class Findings:
    """Gathers all that is wrong, to be refused at once, and what is only worth a notice."""

    def __init__(self, problems: Iterable[str]) -> None:
        self.problems = list(problems)
        self.notices: list[str] = []
        self.distance = 0.0  # least for the edition that was meant

    def add(self, problem: str, distance: float = 0.0) -> None:
        self.problems.append(problem)
        self.distance += distance

    def refuse_if_wrong(self) -> None:
        if self.problems:
            raise InputError(*self.problems)

    def match_words(self, axis: Axis, words: Names) -> Indices:
        """The official index of each name, negative for those reported as unknown or ambiguous."""
        found = words.find_all(axis.names)
        self._report_unknown(axis, found, words)
        self._report_unclear(axis, found, words)
        return found

    def match_images(self, axis: Axis, images: Names, former: Names) -> Indices:
        """The same for images. Others beside the whole test set are left out, if they are clearly others.

        `former` are the ids that the benchmark had when the file was first read.
        """
        found = images.find_all(axis.names)
        missing = np.flatnonzero(np.bincount(found[found >= 0], minlength=len(images)) == 0)
        others = [axis.names[at] for at in np.flatnonzero(found == UNKNOWN).tolist()]
        is_whole = bool(others) and not len(missing)
        if is_whole and (former.exact.keys() >= {*others} or _are_clearly_others(others, axis, images)):
            examples = some(map(quote, others), len(others))
            verb = "is not a test image, and was" if len(others) == 1 else "are not test images, and were"
            self.notices.append(f"{count(len(others), 'image')} in the file {verb} left out: {examples}.")
        else:
            self._report_unknown(axis, found, images)
        self._report_unclear(axis, found, images)
        if len(missing):
            at_end = missing[0] == len(images) - len(missing) and found.min(initial=0) >= 0
            self.add(
                f"{count(len(missing), 'missing image')} of {len(images):,}: "
                f"{some((quote(images.official[at]) for at in map(int, missing)), len(missing))}. "
                "Give predictions for every test image."
                + (" These are the last ones: was the file cut off?" if at_end else ""),
                len(missing) / len(images),
            )
        return found

    def _report_unknown(self, axis: Axis, found: Indices, names: Names) -> None:
        if unknown := {axis.names[at]: at for at in np.flatnonzero(found == UNKNOWN).tolist()}:
            examples = (
                f"{quote(name)} ({axis.place(at)}{names.suggestion(name)})" for name, at in unknown.items()
            )
            self.add(
                f"{count(len(unknown), 'unknown ' + names.noun)}: {some(examples, len(unknown))}. "
                + _cure(unknown, names),
                float(np.mean(found == UNKNOWN)),
            )

    def _report_unclear(self, axis: Axis, found: Indices, names: Names) -> None:
        if ambiguous := np.flatnonzero(found == AMBIGUOUS).tolist():
            examples = (f"{quote(axis.names[at])} ({axis.place(at)})" for at in ambiguous)
            self.add(
                f"Ambiguous, as more than one {names.noun} is called so: {some(examples, len(ambiguous))}. "
                "Write each in full, exactly as the benchmark does."
            )
        again, before = repeats(found)
        if len(again) and not axis.repeatable:
            examples = (
                f"{quote(axis.names[at])} ({axis.place(first)} and {axis.place(at)})"
                for at, first in zip(map(int, again), map(int, before), strict=True)
            )
            self.add(
                f"{count(len(again), 'repeated ' + names.noun)}: {some(examples, len(again))}. "
                f"Give each {names.noun} once."
            )


def repeats(keys: np.ndarray) -> tuple[Indices, Indices]:
    """Where a key comes again, and where it came before. Negative keys do not count."""
    ordered = np.sort(keys)
    same = np.flatnonzero((ordered[1:] == ordered[:-1]) & (ordered[1:] >= 0))
    order = np.argsort(keys, kind="stable") if len(same) else same
    return order[same + 1], order[same]


def _are_clearly_others(others: list[str], axis: Axis, images: Names) -> bool:
    """Row numbers could count other images than the benchmark's do, and a damaged id could be any image's."""
    damaged = any(not name or _SPREADSHEET_DAMAGE.fullmatch(name) for name in others)
    return not (damaged or are_row_numbers(axis.names) or are_row_numbers(images.official))


def _cure(unknown: Collection[str], names: Names) -> str:
    if any("\ufffd" in name for name in unknown):
        return "Save the file as UTF-8."
    if any(map(_SPREADSHEET_DAMAGE.fullmatch, unknown)):
        return "A spreadsheet seems to have turned names into dates or rounded numbers: keep them as text."
    if names.noun == "image":
        cure = f"Use the ids in this benchmark's test.csv, such as {quote(names.official[0])}."
        zero = " Its ids start at 1, not 0." if "1" in names else " Row numbers are no ids."
        return cure + zero if "0" in unknown else cure
    if all(re.fullmatch(r"\d+(\.0*)?", name) for name in unknown):
        return numbers_for_words(names.noun)
    return f"Spell each {names.noun} as the benchmark does."
