"""A scored upload as its owner sees it."""

from dataclasses import dataclass

from leaderboard.core.disclosure import part_sentence, shown_evaluation, shown_notices
from leaderboard.models import Evaluation, Part, Submission
from scoring.protocols import Protocol

from .tables.page import Standing, standing
from .tables.rows import Cell, result_cells


@dataclass(frozen=True)
class OwnResult:
    notices: list[str]
    part_sentence: str
    evaluation: Evaluation | None = None
    """None where the figures appear only once the row is listed."""
    cells: list[Cell] | None = None
    main: Cell | None = None
    feedback: Cell | None = None
    """The main figure on the feedback part, beside a listed row's figures."""
    standing: Standing | None = None


def main_cell(protocol: Protocol, evaluation: Evaluation) -> Cell:
    """The figure that ranks a result or, for one that lacks it, the first that it has."""
    cells = result_cells(protocol, evaluation)
    return min(
        cells,
        key=lambda cell: (
            cell.value is None,
            cell.metric.key != protocol.main_metric,
            not cell.metric.leading,
        ),
    )


def own_result(submission: Submission) -> OwnResult:
    protocol, notices = submission.board.protocol, shown_notices(submission)
    if not (evaluation := shown_evaluation(submission)):
        return OwnResult(notices, part_sentence(None))
    private = submission.evaluation
    return OwnResult(
        notices,
        part_sentence(evaluation.part),
        evaluation,
        result_cells(protocol, evaluation),
        main_cell(protocol, evaluation),
        feedback=main_cell(protocol, private) if private and evaluation.part == Part.HELD_BACK else None,
        standing=standing(submission),
    )
