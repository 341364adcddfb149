"""What lies beneath one result's metrics, where the truth is public."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.functional import cached_property

from leaderboard.core.disclosure import Detail, released_detail
from leaderboard.core.memo import Memo
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Evaluation
from scoring.protocols import Band, Protocol
from scoring.uncertainty import intervals

_INTERVALS = Memo[dict[str, tuple[float, float] | None]]("results", kept=2000)


@dataclass(frozen=True)
class WordResult:
    word: str
    true: int
    assigned: int
    correct: int
    precision: float
    recall: float
    ap: float | None


@dataclass(frozen=True, eq=False)
class WordFigures:
    """The fields of `WordResult` as columns, with a value for each evaluated word."""

    words: Sequence[str]
    true: np.ndarray
    assigned: np.ndarray
    correct: np.ndarray
    precision: np.ndarray
    recall: np.ndarray
    ap: np.ndarray | None

    @cached_property
    def f1(self) -> np.ndarray:
        return 2.0 * self.correct / np.add(self.true, self.assigned, dtype=float)

    def results(self) -> list[WordResult]:
        columns = (self.true, self.assigned, self.correct, self.precision, self.recall)
        ap = [None] * len(self.words) if self.ap is None else self.ap.tolist()
        return list(map(WordResult, self.words, *(column.tolist() for column in columns), ap))


@dataclass(frozen=True)
class RetrievalPoint:
    n: int
    precision: float
    recall: float


@dataclass(frozen=True)
class ResultDetail:
    """A protocol may have no figures for single words, and word lists have no retrieval curve."""

    intervals: dict[str, tuple[float, float] | None]
    words: list[WordResult]
    retrieval: list[RetrievalPoint]
    bands: list[Band]


def result_detail(evaluation: Evaluation) -> ResultDetail | None:
    """None where the truth is hidden."""
    if not (detail := released_detail(evaluation)):
        return None
    protocol = evaluation.truth.edition.board.protocol
    words = _word_figures(protocol, evaluation, detail)
    inputs = [protocol.key.encode(), bytes(evaluation.statistics)]
    return ResultDetail(
        _INTERVALS.get(inputs, lambda: intervals(protocol.key, detail.statistics)),
        words.results() if words else [],
        [RetrievalPoint(**point) for point in detail.retrieval or []],
        protocol.bands(load_truth(evaluation.truth), detail.statistics) if words else [],
    )


def word_figures(protocol: Protocol, evaluation: Evaluation) -> WordFigures | None:
    """None where the truth is hidden, or the protocol has no figures for single words."""
    detail = released_detail(evaluation)
    return _word_figures(protocol, evaluation, detail) if detail else None


def _word_figures(protocol: Protocol, evaluation: Evaluation, detail: Detail) -> WordFigures | None:
    if not (figures := protocol.word_figures(detail.statistics)):
        return None
    benchmark = load_truth(evaluation.truth)
    words = [benchmark.words[word] for word in benchmark.evaluated_words.tolist()]
    return WordFigures(
        words, figures["wH"], figures["wauto"], figures["wC"], figures["P"], figures["R"], figures.get("AP")
    )
