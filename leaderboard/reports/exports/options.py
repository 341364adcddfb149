"""An author's choice of columns, and of shares or percentages."""

from dataclasses import dataclass, replace
from decimal import Decimal

from django.http import QueryDict

from leaderboard.core.errors import Refusal
from leaderboard.reports.tables.rows import SETUP_HEADINGS, Cell
from leaderboard.reports.tables.selection import parameter_values
from scoring.protocols import Protocol

SCALES = {"share": "Shares (0.816)", "percent": "Percentages (81.6)"}


@dataclass(frozen=True)
class Options:
    columns: tuple[str, ...] = ()
    """Keys of metrics and of set-up fields. Without any, the sheet chooses."""
    scale: str = ""
    """A key of `SCALES`, or empty for the board's own."""

    def rescaled(self, cell: Cell) -> Cell:
        """Only the decimal point moves, so that a paper's digits stay as printed."""
        if not self.scale or cell.value is None or cell.metric.is_count:
            return cell
        places = 2 * ((self.scale == "percent") - cell.metric.percent)
        return replace(cell, text=f"{Decimal(cell.text).scaleb(places):f}")


def column_choices(protocol: Protocol) -> dict[str, str]:
    return SETUP_HEADINGS | {metric.key: metric.name for metric in protocol.metrics}


def read_options(parameters: QueryDict, protocol: Protocol) -> Options:
    """From `column` and `scale`. Raises a refusal if they make no sense."""
    columns, scale = parameter_values(parameters.getlist("column")), parameters.get("scale", "")
    choices = column_choices(protocol)
    if unknown := [column for column in columns if column not in choices]:
        message = f"There is no column “{unknown[0][:40]}”. Choose among {', '.join(choices)}."
        raise Refusal(message, "invalid", 422)
    if scale and scale not in SCALES:
        raise Refusal("The scale is either “share” or “percent”.", "invalid", 422)
    return Options(tuple(columns), scale)
