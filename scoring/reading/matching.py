"""Matching a file's names to the official ones, and saying what is wrong where they differ."""

import difflib
import re
from collections.abc import Callable, Sequence

import numpy as np

from ..benchmarks.model import Indices
from ..errors import PredictionError
from .names import AMBIGUOUS, UNKNOWN, Names, fold
from .wording import count, quote, some

Place = Callable[[int], str]
"""Says where in the file an item stands, such as "line 7"."""

_SPREADSHEET_DAMAGE = re.compile(
    r"\d([.,]\d{1,5})?E\+\d+|\d\d?[-. ]+[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d|\d{4}-\d\d-\d\d.*|#NAME\?"
)


class Misfit(PredictionError):
    """Predictions that do not fit a catalog."""

    def __init__(self, *problems: str, distance: float = 0.0, numbering_fits: bool = False) -> None:
        super().__init__(*problems)
        self.distance = distance
        """Least for the edition that was meant."""
        self.numbering_fits = numbering_fits
        """Whether what looks like row numbers could be this catalog's ids, cut short."""


class Problems:
    """Gathers all that is wrong, to be refused at once."""

    def __init__(self) -> None:
        self.messages: list[str] = []
        self.distance = 0.0

    def add(self, message: str, distance: float = 0.0) -> None:
        self.messages.append(message)
        self.distance += distance

    def refuse_if_any(self, *, numbering_fits: bool = False) -> None:
        if self.messages:
            raise Misfit(*self.messages, distance=self.distance, numbering_fits=numbering_fits)

    def match(self, given: Sequence[str], names: Names, place: Place) -> Indices:
        """The official index of each name, negative for those reported as unknown or ambiguous."""
        found = names.find_all(given)
        if unknown := _first_places(given, found == UNKNOWN):
            examples = (f"{quote(name)} ({place(at)}{nearest(name, names)})" for name, at in unknown.items())
            self.add(
                f"{count(len(unknown), 'unknown ' + names.noun)}: {some(examples, len(unknown))}. "
                + _cure(list(unknown), names),
                float(np.mean(found == UNKNOWN)),
            )
        if ambiguous := _first_places(given, found == AMBIGUOUS):
            examples = (f"{quote(name)} ({place(at)})" for name, at in ambiguous.items())
            self.add(
                f"Ambiguous, as more than one {names.noun} is called so: {some(examples, len(ambiguous))}. "
                "Write each in full, exactly as the benchmark does."
            )
        return found

    def match_once(self, given: Sequence[str], names: Names, place: Place) -> Indices:
        found = self.match(given, names, place)
        again, first = repeats(found)
        if len(again):
            examples = (
                f"{quote(given[at])} ({place(before)} and {place(at)})"
                for at, before in zip(map(int, again), map(int, first), strict=True)
            )
            self.add(
                f"{count(len(again), 'repeated ' + names.noun)}: {some(examples, len(again))}. "
                f"Give each {names.noun} once."
            )
        return found

    def require_all(self, found: Indices, images: Names) -> None:
        missing = np.flatnonzero(np.bincount(found[found >= 0], minlength=len(images)) == 0)
        if len(missing):
            at_end = missing[0] == len(images) - len(missing) and found.min(initial=0) >= 0
            self.add(
                f"{count(len(missing), 'missing image')} of {len(images):,}: "
                f"{some((quote(images.official[at]) for at in map(int, missing)), len(missing))}. "
                "Give predictions for every test image."
                + (" These are the last ones: was the file cut off?" if at_end else ""),
                len(missing) / len(images),
            )


def repeats(keys: Indices) -> tuple[Indices, Indices]:
    """Where a key comes again, and where it came before. Negative keys do not count."""
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    same = np.flatnonzero((ordered[1:] == ordered[:-1]) & (ordered[1:] >= 0))
    return order[same + 1], order[same]


def _first_places(given: Sequence[str], chosen: np.ndarray) -> dict[str, int]:
    places: dict[str, int] = {}
    for at in np.flatnonzero(chosen).tolist():
        places.setdefault(given[at], at)
    return places


def nearest(name: str, names: Names) -> str:
    if names.noun == "image":
        return ""
    close = difflib.get_close_matches(fold(name)[:100], names.official, n=1)
    return f"; did you mean {quote(close[0])}?" if close else ""


def _cure(unknown: list[str], names: Names) -> str:
    if any("\ufffd" in name for name in unknown):
        return "Save the file as UTF-8."
    if any(_SPREADSHEET_DAMAGE.fullmatch(name) for name in unknown):
        return "A spreadsheet seems to have turned names into dates or rounded numbers: keep them as text."
    if names.noun == "image":
        cure = f"Use the ids in this benchmark's test.csv, such as {quote(names.official[0])}."
        zero = " Its ids start at 1, not 0." if "1" in names else " Row numbers are no ids."
        return cure + zero if "0" in unknown else cure
    if all(re.fullmatch(r"\d+(\.0*)?", name) for name in unknown):
        return numbers_for_words(names.noun)
    if all(re.search(r"\d\.\d", name) for name in unknown):
        return f"A list holds no scores: write one image,{names.noun},score line for each pair instead."
    return f"Spell each {names.noun} as the benchmark does."


def numbers_for_words(noun: str) -> str:
    return (
        f"These look like {noun} numbers, which some programs count from 0 and some from 1: "
        f"write each {noun} itself."
    )
