"""Two to five results of one board, each against each."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

from leaderboard.core.disclosure import Verdict, released_verdicts, shown_evaluation
from leaderboard.core.errors import Refusal
from leaderboard.models import Board, Entry, Evaluation
from leaderboard.models.entries import Viewer
from leaderboard.reports.tables.rows import Row, rows_by_id
from leaderboard.reports.tables.selection import Id, own_results, parse_ids, private_row, require_all

from .detail import WordFigures, word_figures
from .gaps import Gap, WordWins, gaps_between, word_wins

FEWEST, MOST = 2, 5
MOST_WORDS = 1000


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

    @property
    def is_hidden(self) -> bool:
        """Whether it was tested on hidden truth, which gives verdicts alone."""
        return not self.no_test and all(gap.p_value is None for gap in self.gaps)


@dataclass(frozen=True)
class Comparison:
    board: Board
    contenders: list[Contender]
    pairs: list[Pair]
    """Those with a paired test come first."""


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
    rows = rows_by_id(entries.values())
    sides: dict[Id, Side] = {
        pk: Side(Contender(str(pk), rows[pk], entry.is_listed), entry.board, entry.evaluation)
        for pk, entry in entries.items()
    }
    for pk, submission in submissions.items():
        listed = hasattr(submission, "entry") and submission.entry.is_listed
        contender = Contender(str(pk), private_row(submission), listed)
        sides[pk] = Side(contender, submission.board, shown_evaluation(submission))
    return _told_apart([sides[it] for it in ids])


def _told_apart(sides: list[Side]) -> list[Side]:
    """Runs of one method often share its name, and “A is better than A” says nothing."""
    names = [side.contender.row.method for side in sides]
    return [
        replace(side, contender=replace(side.contender, place=place)) if names.count(name) > 1 else side
        for place, (side, name) in enumerate(zip(sides, names, strict=True), 1)
    ]


def compare_sides(sides: list[Side], most_words: int = MOST_WORDS) -> Comparison:
    board = sides[0].board
    evaluations = [side.evaluation for side in sides if side.evaluation]
    words = {evaluation.pk: word_figures(board.protocol, evaluation) for evaluation in evaluations}
    verdicts = released_verdicts(board.protocol_key, evaluations)
    pairs = [_pair(a, b, verdicts, words, most_words) for a, b in combinations(sides, 2)]
    return Comparison(
        board, [side.contender for side in sides], sorted(pairs, key=lambda it: bool(it.no_test))
    )


def _pair(
    a: Side,
    b: Side,
    verdicts: Mapping[tuple[int, int], Mapping[str, Verdict]],
    words: Mapping[int, WordFigures | None],
    most_words: int,
) -> Pair:
    first, second = (side.evaluation.pk if side.evaluation else 0 for side in (a, b))
    tested = verdicts.get((first, second), {})
    exact = all(side.evaluation and not side.evaluation.truth.hidden for side in (a, b))
    left, right = (replace(it.row, method=it.name) for it in (a.contender, b.contender))
    gaps = gaps_between(left, right, tested, exact=exact)
    if not tested:
        return Pair(a.contender, b.contender, gaps, _why_no_test(a, b), [])
    words_a, words_b = words[first], words[second]
    wins = word_wins(words_a, words_b, most_words) if words_a and words_b else []
    return Pair(a.contender, b.contender, gaps, "", wins)


def _why_no_test(a: Side, b: Side) -> str:
    if reported := [it.name for it in (a.contender, b.contender) if it.row.origin == Entry.Origin.REPORTED]:
        return (
            f"{' and '.join(reported)} {'are' if len(reported) > 1 else 'is'} reported: a paper gives only "
            f"averages, from its own script, and the test needs the figures for each {a.board.protocol.unit}."
        )
    if not (a.evaluation and b.evaluation):
        return "On this board, a result gets its figures only once it is listed."
    first, second = a.evaluation.truth, b.evaluation.truth
    if first.edition_id != second.edition_id:
        return (
            f"They were scored on different editions, {first.edition.name} and {second.edition.name}. "
            "Editions differ in their images or in the words to choose from, so a test could not tell a "
            "better method from an easier edition. Score both on one edition to get a test."
        )
    if first != second:
        return "They were scored on different versions of the truth."
    other_images = "Their figures come from different parts of the test set, so they are only a rough guide. "
    return other_images * (a.evaluation.part != b.evaluation.part) + (
        "This board's labels are hidden, and tests of private results could be used to probe them. "
        "Only listed entries are tested against each other."
    )
