"""Which rows a table shows, and in which order. The whole state is in its address."""

import re
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, time
from typing import Any

from django import forms
from django.db import connection
from django.db.models import Count, F, FloatField, Func, Max, Q, Value, Window
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Lower, NullIf, RowNumber
from django.utils import timezone
from django.utils.dateparse import parse_date, parse_datetime
from django.utils.functional import cached_property

from leaderboard.core.errors import invalid
from leaderboard.core.projection import IS_NAMED, public_column, public_entries
from leaderboard.core.times import as_of_text
from leaderboard.models import Board, Entry
from leaderboard.models.entries import LISTED, EntryQuerySet, Viewer

from .rows import SETUP_HEADINGS, Row, rows_for
from .search import matching_ids
from .snapshot import PRESENT, Snapshot, last_change

TEXT_COLUMNS = ("method", "ref", "src", *SETUP_HEADINGS)
LOOKUPS = {
    "origin": "origin",
    "year_from": "year__gte",
    "year_to": "year__lte",
    "edition": "edition__name",
    **{name: f"{name}__iexact" for name in SETUP_HEADINGS},
}
# A record from the time when such rows had a rank still has its main figure, and so keeps its cited place.
STANDS_BELOW = Q(short=True, main_figure__isnull=True)


class DayOrTimeField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        if not (text := super().to_python(value)):
            return None
        try:
            # An address turns the plus sign of a time zone into a space.
            found = parse_date(text) or parse_datetime(re.sub(r"(T[\d:.]+) ", r"\1+", text))
            if isinstance(found, datetime):
                return found.replace(tzinfo=found.tzinfo or UTC).astimezone(UTC)
        except (ValueError, OverflowError):
            found = None
        if not found:
            raise forms.ValidationError("Enter a day, such as 2026-03-31, or a time: 2026-03-31T14:05:00Z.")
        return found


def _choice(label: str, *choices: tuple[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=choices)


def _setup(name: str) -> forms.CharField:
    # Any text is valid, so that an address still works when no row has that set-up any more.
    return forms.CharField(label=SETUP_HEADINGS[name], required=False, max_length=200, widget=forms.Select)


class TableQuery(forms.Form):
    """A view of a board, from query parameters. It raises a refusal if they make no sense."""

    q = forms.CharField(label="Search", required=False, max_length=200)
    features = _setup("features")
    input_size = _setup("input_size")
    pretraining = _setup("pretraining")
    origin = _choice("Origin", ("", "Any"), ("reported", "Reported"), ("scored", "Scored here"))
    year_from = forms.IntegerField(label="From year", required=False, min_value=1900, max_value=2100)
    year_to = forms.IntegerField(label="To year", required=False, min_value=1900, max_value=2100)
    edition = _choice("Edition")
    outside_data = _choice(
        "Outside data", ("", "Any"), ("no", "Not used"), ("yes", "Used"), ("unknown", "Not stated")
    )
    show = _choice("Entries", ("", "All"), ("best", "Best of each submitter"))
    as_of = DayOrTimeField(label="As of", required=False, widget=forms.TextInput({"type": "date"}))
    sort = _choice("Sort by")

    def __init__(self, board: Board, viewer: Viewer, parameters: Any = None) -> None:
        super().__init__(parameters or {})
        self.board, self.viewer = board, viewer
        columns = [*TEXT_COLUMNS, "year", *(metric.key for metric in board.protocol.metrics)]
        fields: Any = self.fields
        fields["sort"].choices = [(sign + column, column) for column in columns for sign in ("", "-")]
        fields["edition"].choices = [("", "Any"), *((e.name, e.name) for e in board.ready_editions)]
        if not self.is_valid():
            raise invalid(self)
        self.snapshot = PRESENT
        if as_of := self.cleaned_data["as_of"]:
            end = as_of if isinstance(as_of, datetime) else datetime.combine(as_of, time.max, UTC)
            if end <= timezone.now():
                self.snapshot = Snapshot(end)
            else:
                self.cleaned_data["as_of"] = timezone.localdate()
        self.board_then = self.snapshot.board(board)
        # A challenge's host may have chosen another main metric since.
        self.protocol = self.board_then.protocol
        self.order: str = self.cleaned_data["sort"] or f"-{self.protocol.main_metric}"

    @property
    def is_past(self) -> bool:
        return bool(self.snapshot.moment)

    @cached_property
    def moment(self) -> datetime:
        """A time at which the table stood as this view shows it, and which no change can come before."""
        return self.snapshot.moment or last_change(self.board)

    @property
    def title(self) -> str:
        return self.board_then.title

    @cached_property
    def shows_editions(self) -> bool:
        """Whether the board had several editions, so that a scored row must name its own."""
        editions = self.snapshot.editions().values() if self.is_past else self.board.ready_editions
        return sum(it.board_id == self.board.pk and bool(it.truth_id) for it in editions) > 1

    @property
    def parameters(self) -> dict[str, str]:
        """This view's part of an address, without its page."""
        return {
            name: as_of_text(value) if name == "as_of" else str(value)
            for name, value in self.cleaned_data.items()
            if value
        }

    @property
    def dated_parameters(self) -> dict[str, str]:
        """The parameters of an address that will always show what this view shows now."""
        return self.parameters if self.is_past else self.parameters | {"as_of": as_of_text(self.moment)}

    @property
    def is_filtered(self) -> bool:
        return any(value for name, value in self.cleaned_data.items() if name != "sort")

    def entries(self) -> EntryQuerySet:
        """The view's entries or, if it is past, their records. Show them through `rows`."""
        return self._sorted(self._shown)

    def rows(self, ids: Collection[int] | None = None) -> list[Row]:
        """All of the view's rows or, whatever the search and the filters, the table's rows with these ids."""
        if ids is None:
            return rows_for(self.entries(), self.protocol, snapshot=self.snapshot, rivals=self.rivals)
        chosen = self._sorted(self.whole_table().filter(id__in=ids))
        return rows_for(chosen, self.protocol, snapshot=self.snapshot)

    def points(self, x: str, y: str) -> list[tuple[float, float, str, str]]:
        """Two columns of the ranked rows that fill both, with each one's origin and name, the best first."""
        ranked = self._shown.ranked()
        found = public_entries(ranked.annotate(x=self._value(x), y=self._value(y)), "x", "y", "origin")
        return [(it.x, it.y, it.origin, it.method) for it in found if None not in (it.x, it.y)]

    @cached_property
    def summary(self) -> tuple[int, dict[str, float | None]]:
        """The number of rows, and each metric's best value among the listed ones that withhold nothing."""
        competes = LISTED & Q(short=False)
        best = {m.key: Max(self._value(m.key), filter=competes) for m in self.protocol.metrics}
        found = self._shown.aggregate(_rows=Count("*"), **best)
        return found.pop("_rows"), found

    def whole_table(self) -> EntryQuerySet:
        """The entries before any search or filter. A dated table has none that wait for review."""
        entries = self.snapshot.entries().filter(board=self.board)
        return entries.listed() if self.cleaned_data["as_of"] else entries.in_table_for(self.viewer)

    @property
    def rivals(self) -> EntryQuerySet:
        """Those among which a row is ranked. Filters choose them, while a search only finds some of them."""
        return self._filtered if self.cleaned_data["q"] else self._shown

    @property
    def ranks_whole_board(self) -> bool:
        data = self.cleaned_data
        return not (
            any(data[name] for name in (*LOOKUPS, "outside_data")) or (data["show"] and not data["q"])
        )

    @cached_property
    def _filtered(self) -> EntryQuerySet:
        data = self.cleaned_data
        entries = self.whole_table().filter(**{LOOKUPS[name]: data[name] for name in LOOKUPS if data[name]})
        if data["outside_data"]:
            entries = entries.filter(outside_data={"yes": True, "no": False}.get(data["outside_data"]))
        return entries

    @cached_property
    def _shown(self) -> EntryQuerySet:
        entries, search = self._filtered, self.cleaned_data["q"]
        if search:
            entries = entries.filter(id__in=matching_ids(entries, search, self.snapshot))
        return _best_of_each_submitter(entries) if self.cleaned_data["show"] else entries

    def _sorted(self, entries: EntryQuerySet) -> EntryQuerySet:
        """Missing values stand last in both directions, and the earlier entry first in a tie."""
        column = self.order.removeprefix("-")

        def directed(value: Any) -> Any:
            return value.asc(nulls_last=True) if column == self.order else value.desc(nulls_last=True)

        order: Iterable[Any] = ("stands_below", directed(self._value(column)))
        if column == self.protocol.main_metric:
            # With the main figure first, the database reads a page from its index.
            order = (directed(F("main_figure")), "stands_below", directed(_figure(column)))
        return entries.alias(stands_below=STANDS_BELOW).order_by(*order, "id")

    def _value(self, column: str) -> Any:
        if column in TEXT_COLUMNS:
            return NullIf(Lower(public_column(column)), Value(""))
        return F(column) if column == "year" else _figure(column)


def _best_of_each_submitter(entries: EntryQuerySet) -> EntryQuerySet:
    # An anonymous entry counts as a submitter of its own: hiding it behind a named one would unmask it.
    known = entries.listed().filter(IS_NAMED, origin=Entry.Origin.SCORED, owner__isnull=False)
    place = Window(RowNumber(), partition_by="owner", order_by=[F("main_figure").desc(nulls_last=True), "id"])
    return entries.exclude(pk__in=known.annotate(place=place).filter(place__gt=1).values("pk"))


def _figure(key: str) -> Cast:
    # On SQLite, Django's own transform reads the JSON twice, to tell true and null from numbers.
    direct = Func("figures", Value(f"$.{key}"), function="JSON_EXTRACT", output_field=FloatField())
    return Cast(direct if connection.vendor == "sqlite" else KT(f"figures__{key}"), FloatField())
