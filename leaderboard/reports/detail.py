"""What lies beneath one result's metrics, where the truth is public."""

from dataclasses import dataclass

from leaderboard.core.disclosure import released_detail
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Evaluation
from scoring.protocols import Band
from scoring.uncertainty import intervals


@dataclass(frozen=True)
class WordResult:
    word: str
    true: int
    assigned: int
    correct: int
    precision: float
    recall: float
    ap: float | None


@dataclass(frozen=True)
class RetrievalPoint:
    n: int
    precision: float
    recall: float


@dataclass(frozen=True)
class ResultDetail:
    """Categorization has intervals alone, and word lists have no retrieval curve."""

    intervals: dict[str, tuple[float, float] | None]
    words: list[WordResult]
    retrieval: list[RetrievalPoint]
    bands: list[Band]


def result_detail(evaluation: Evaluation) -> ResultDetail | None:
    """None where the truth is hidden."""
    if not (detail := released_detail(evaluation)):
        return None
    protocol = evaluation.submission.board.protocol
    return ResultDetail(
        intervals(protocol.key, detail.statistics),
        word_results(evaluation),
        [RetrievalPoint(**point) for point in detail.retrieval or []],
        protocol.bands(load_truth(evaluation.truth), detail.statistics),
    )


def word_results(evaluation: Evaluation) -> list[WordResult]:
    """The per-word part of `result_detail` alone."""
    detail = released_detail(evaluation)
    if not detail or not (figures := evaluation.submission.board.protocol.word_figures(detail.statistics)):
        return []
    benchmark = load_truth(evaluation.truth)
    words = [benchmark.words[word] for word in benchmark.evaluated_words]
    columns = [figures[name].tolist() for name in ("wH", "wauto", "wC", "P", "R")]
    ap = figures["AP"].tolist() if "AP" in figures else [None] * len(words)
    return list(map(WordResult, words, *columns, ap))
