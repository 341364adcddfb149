"""Two to five results of one board, each against each."""

from dataclasses import dataclass, replace
from itertools import combinations

from leaderboard.core.disclosure import HIDDEN_DECIMALS, Verdict, released_verdicts
from leaderboard.core.errors import Refusal
from leaderboard.models import Board, Entry, Evaluation
from leaderboard.models.entries import Viewer

from .detail import WordResult, word_results
from .rows import Row, rows_for
from .selection import Id, own_results, parse_ids, private_row, require_all

FEWEST, MOST = 2, 5
# Equal values can be reached by sums in different orders.
TOLERANCE = 1e-12


@dataclass(frozen=True)
class Gap:
    metric: str
    heading: str
    difference: float | None
    """The first result's figure minus the second's; higher is better for every metric."""
    text: str
    significant: bool | None
    """None where there is no test."""
    p_value: float | None
    """None where the truth is hidden, too."""
    sentence: str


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


@dataclass(frozen=True)
class Contender:
    id: str
    """An entry's number or a submission's UUID."""
    row: Row
    listed: bool
    place: int | None = None
    """Its place in the comparison, where another contender has the same name."""

    @property
    def name(self) -> str:
        return f"{self.row.method} (#{self.place})" if self.place else self.row.method


@dataclass(frozen=True)
class Pair:
    a: Contender
    b: Contender
    gaps: list[Gap]
    no_test: str
    """Why there is no paired test; empty if there is one."""
    wins: list[WordWins]


@dataclass(frozen=True)
class Comparison:
    board: Board
    contenders: list[Contender]
    pairs: list[Pair]


@dataclass(frozen=True)
class Side:
    """A contender, with what stays on the server."""

    contender: Contender
    board: Board
    evaluation: Evaluation | None


def compare(viewer: Viewer, ids: list[str]) -> Comparison:
    """`ids` are entry numbers or UUIDs of the viewer's own submissions. Raises a refusal for any other."""
    chosen = parse_ids(ids)
    if not FEWEST <= len(chosen) <= MOST:
        raise Refusal(f"Choose two to five results to compare, not {len(chosen)}.", "invalid", 422)
    return compare_sides(find_sides(viewer, chosen))


def find_sides(viewer: Viewer, ids: list[Id]) -> list[Side]:
    visible = Entry.objects.visible_to(viewer).select_related("board", "evaluation__truth__edition")
    entries = visible.in_bulk([it for it in ids if isinstance(it, int)])
    submissions = own_results(viewer, ids)
    require_all(ids, [*entries, *submissions])
    boards = {it.board for it in [*entries.values(), *submissions.values()]}
    if len(boards) > 1:
        titles = " and ".join(sorted(board.title for board in boards))
        raise Refusal(f"Only results of one board can be compared; these are from {titles}.", "invalid", 422)
    sides: dict[Id, Side] = {}
    for board in boards:
        for entry, row in zip(entries.values(), rows_for(entries.values(), board.protocol), strict=True):
            sides[entry.pk] = Side(Contender(str(entry.pk), row, entry.is_listed), board, entry.evaluation)
        for pk, submission in submissions.items():
            listed = hasattr(submission, "entry") and submission.entry.is_listed
            sides[pk] = Side(
                Contender(str(pk), private_row(submission), listed), board, submission.evaluation
            )
    return _told_apart([sides[it] for it in ids])


def _told_apart(sides: list[Side]) -> list[Side]:
    """Runs of one method often share its name, and “A is better than A” says nothing."""
    names = [side.contender.row.method for side in sides]
    return [
        replace(side, contender=replace(side.contender, place=place)) if names.count(name) > 1 else side
        for place, (side, name) in enumerate(zip(sides, names, strict=True), 1)
    ]


def compare_sides(sides: list[Side]) -> Comparison:
    board = sides[0].board
    evaluations = [side.evaluation for side in sides if side.evaluation]
    verdicts = released_verdicts(board.protocol_key, evaluations)
    words = {evaluation.pk: word_results(evaluation) for evaluation in evaluations}
    pairs = [_pair(a, b, verdicts, words) for a, b in combinations(sides, 2)]
    return Comparison(board, [side.contender for side in sides], pairs)


def _pair(
    a: Side, b: Side, verdicts: dict[tuple[int, int], dict[str, Verdict]], words: dict[int, list[WordResult]]
) -> Pair:
    first, second = (side.evaluation.pk if side.evaluation else 0 for side in (a, b))
    tested = verdicts.get((first, second), {})
    exact = all(side.evaluation and not side.evaluation.truth.hidden for side in (a, b))
    left, right = (replace(it.row, method=it.name) for it in (a.contender, b.contender))
    gaps = gaps_between(left, right, tested, exact=exact)
    if not tested:
        return Pair(a.contender, b.contender, gaps, _why_no_test(a, b), [])
    return Pair(a.contender, b.contender, gaps, "", word_wins(words[first], words[second]))


def _why_no_test(a: Side, b: Side) -> str:
    if not (a.evaluation and b.evaluation):
        reported = [side.contender.name for side in (a, b) if not side.evaluation]
        return (
            f"{' and '.join(reported)} {'are' if len(reported) > 1 else 'is'} reported: a paper gives only "
            f"averages, from its own script, and the test needs the figures for each {a.board.protocol.unit}."
        )
    first, second = a.evaluation.truth, b.evaluation.truth
    if first.edition_id != second.edition_id:
        return (
            f"They were scored on different editions, {first.edition.name} and {second.edition.name}. "
            "Editions differ in their images or in the words to choose from, so a test could not tell a "
            "better method from an easier edition. Score both on one edition to get a test."
        )
    if first != second:
        return "They were scored on different versions of the truth."
    return (
        "This board's labels are hidden, and tests of private results could be used to probe them. "
        "Only listed entries are tested against each other."
    )


def gaps_between(a: Row, b: Row, verdicts: dict[str, Verdict], *, exact: bool) -> list[Gap]:
    """Unless both rows are `exact`, a difference has no more digits than the coarser of its two figures."""
    gaps = []
    for first, second in zip(a.cells, b.cells, strict=True):
        key, heading = first.metric.key, first.metric.heading
        if first.value is None or second.value is None:
            lacking = [row.method for row, cell in ((a, first), (b, second)) if cell.value is None]
            sentence = f"There is no {heading} for {' or '.join(lacking)}."
            gaps.append(Gap(key, heading, None, "–", None, None, sentence))
            continue
        decimals = min(first.decimals, second.decimals)
        difference = first.value - second.value
        shown = round(difference, decimals)
        difference = difference if exact else shown or 0
        text = f"{shown:+.{decimals}f}".replace("-", "−") if shown else f"{0:.{decimals}f}"
        verdict = verdicts.get(key)
        significant, p_value = (verdict.significant, verdict.p_value) if verdict else (None, None)
        sentence = _sentence(heading, a.method if difference > 0 else b.method, difference, significant)
        gaps.append(Gap(key, heading, difference, text, significant, p_value, sentence))
    return gaps


def _sentence(heading: str, leader: str, difference: float, significant: bool | None) -> str:
    if significant is None:
        return (
            f"{leader} is ahead in {heading}." if difference else f"{heading} is level, to the digits given."
        )
    if not significant:
        return f"The difference in {heading} is within noise."
    if not difference:
        return f"The difference in {heading} is significant, but too small for {HIDDEN_DECIMALS} decimals."
    return f"{leader} is significantly better in {heading}."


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
