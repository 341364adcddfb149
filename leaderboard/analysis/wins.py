"""The words on which each of two results does better."""

from dataclasses import dataclass

from .detail import WordResult

# Equal values can be reached by sums in different orders.
TOLERANCE = 1e-12


@dataclass(frozen=True)
class WordGap:
    word: str
    true: int
    a: float
    b: float


@dataclass(frozen=True)
class WordWins:
    """Each side's words, the widest lead first."""

    measure: str
    a: list[WordGap]
    b: list[WordGap]
    level: int


def _f1(word: WordResult) -> float:
    return 2 * word.correct / (word.true + word.assigned)


def word_wins(a: list[WordResult], b: list[WordResult]) -> list[WordWins]:
    """By each word's F1 and, if both results rank images, by its AP."""
    pairs = list(zip(a, b, strict=True))
    by_measure = {
        "F1": [WordGap(x.word, x.true, _f1(x), _f1(y)) for x, y in pairs],
        "AP": [
            WordGap(x.word, x.true, x.ap, y.ap) for x, y in pairs if x.ap is not None and y.ap is not None
        ],
    }
    return [_split(measure, gaps) for measure, gaps in by_measure.items() if gaps]


def _split(measure: str, gaps: list[WordGap]) -> WordWins:
    gaps = sorted(gaps, key=lambda gap: (-abs(gap.a - gap.b), -gap.true))
    a = [gap for gap in gaps if gap.a - gap.b > TOLERANCE]
    b = [gap for gap in gaps if gap.b - gap.a > TOLERANCE]
    return WordWins(measure, a, b, len(gaps) - len(a) - len(b))
