"""The filters that a board's page offers."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.forms import BoundField

from leaderboard.reports.tables.query import TableQuery
from leaderboard.reports.tables.rows import SETUP_HEADINGS


@dataclass(frozen=True)
class Filters:
    setup: list[BoundField]
    """These stand beside the search, since they decide which rows are fair rivals."""
    others: list[BoundField]

    @property
    def others_in_use(self) -> bool:
        return any(field.data for field in self.others)


def filter_fields(query: TableQuery) -> Filters:
    """The query's fields that could change this table, with the set-ups that it holds as choices."""
    fields: Any = query.fields
    setups = list(query.whole_table().order_by().values(*SETUP_HEADINGS).distinct())
    for name, heading in SETUP_HEADINGS.items():
        # The spelling in the address comes last, so that it is among the choices.
        texts = filter(None, [*(setup[name] for setup in setups), query.cleaned_data[name]])
        choices = sorted({text.lower(): text for text in texts}.values(), key=str.lower)
        fields[name].widget.choices = [("", f"{heading}: any"), *((text, text) for text in choices)]
    if isinstance(query.cleaned_data["as_of"], datetime):
        # A date picker would drop the time.
        fields["as_of"].widget.input_type = "text"
    left_out = {"q", "sort", *SETUP_HEADINGS} | (set() if query.board.has_several_editions else {"edition"})
    return Filters(
        [query[name] for name in SETUP_HEADINGS if len(fields[name].widget.choices) > 1],
        [field for field in query if field.name not in left_out],
    )
