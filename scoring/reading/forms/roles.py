"""Recognising triples in a table, and which of its columns is which."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ...errors import PredictionError
from ..expected import Expected
from ..names import fold
from ..numbers import is_number, mostly, to_number
from ..wording import quote
from .margins import is_id_heading

_SCORE = re.compile(r"score|prob|conf|value|logit|weight|sim")
_LOWER_IS_BETTER = re.compile(r"(.*[ _.-])?(rank(ing)?|pos(ition)?|order|dist(ance)?|loss|cost)s?")


class Roles(NamedTuple):
    image: int
    word: int
    score: int


def triple_roles(columns: Sequence[Sequence[str]], header: Sequence[str], expected: Expected) -> Roles | None:
    """Judge by the first few cells of each column. `header` may be empty."""
    if len(columns) == 6 and _is_trec(columns):
        by_image = expected.words.share_known(columns[2]) > expected.words.share_known(columns[0])
        return Roles(0, 2, 4) if by_image else Roles(2, 0, 4)
    if not 3 <= len(columns) <= 6:
        return None
    headings = [fold(cell) for cell in header] if len(header) == len(columns) else [""] * len(columns)
    numeric = [at for at, cells in enumerate(columns) if mostly(map(is_number, cells))]
    wordy = [at for at, cells in enumerate(columns) if expected.words.share_known(cells) > 0.5]
    wordy = [at for at in wordy if at not in numeric] or wordy
    if len(columns) == 3 and 2 in numeric and (1 in wordy or (not wordy and 1 not in numeric)):
        wordy = [1]  # the usual order, whether its words are numbers or all unknown
    if len(wordy) != 1:
        return None
    word = wordy[0]
    others = [at for at in range(len(columns)) if at != word]
    image = max(
        others,
        key=lambda at: (
            len(columns) > 3 and expected.images.share_known(columns[at]) > 0.5,
            at not in numeric,
            bool(headings[at]) and is_id_heading(headings[at]),
            not _SCORE.search(headings[at]),
            expected.images.share_known(columns[at]) > 0.5,
            -abs(at - word),
        ),
    )
    if word == 0 and len(columns) > len(expected.images) and len(set(columns[0])) == len(columns[0]):
        return None  # a transposed matrix of very few images
    scores = [at for at in others if at != image and at in numeric]
    scores = [at for at in scores if _SCORE.search(headings[at])] or [
        at for at in scores if at > 0 or len(columns) == 3
    ]
    if len(scores) != 1:
        return None
    check_heading(headings[scores[0]])
    if not _SCORE.search(headings[scores[0]]):
        refuse_ranks([to_number(cell) for cell in columns[scores[0]]])
    return Roles(image, word, scores[0])


def check_heading(heading: str) -> None:
    if _LOWER_IS_BETTER.fullmatch(fold(heading)) and not fold(heading).startswith(("neg", "minus", "inv")):
        raise PredictionError(
            f"The column {quote(heading)} sounds as if lower were better, but for scores higher is "
            "better. Negate it, and call it “score”."
        )


def refuse_ranks(values: Sequence[float]) -> None:
    """Refuse the first values of a file if they count up from 0 or 1, again for each image or word."""
    counting = all(value in (values[0], before + 1) for before, value in pairwise(values))
    if len(values) >= 10 and values[0] in (0, 1) and counting and max(values) >= values[0] + 2:
        raise PredictionError(
            "The values count 1, 2, 3… like ranks, where lower is better, but for scores higher is better. "
            "Negate them. If they are scores, write image,word,score under that header."
        )


def _is_trec(columns: Sequence[Sequence[str]]) -> bool:
    """Some programs write 0 for Q0; the run's tag then gives the form away."""
    marks = [cell.upper() for cell in columns[1]]
    tagged = len(set(columns[5])) == 1 and not is_number(columns[5][0])
    return mostly(mark == "Q0" or (mark == "0" and tagged) for mark in marks)
