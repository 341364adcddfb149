"""Which rows a table shows, and in which order. The whole state is in the URL."""

import re
from datetime import UTC, date, datetime, time
from typing import Any

from django import forms
from django.db.models import Case, Count, F, FloatField, Func, Max, Q, Value, When, Window
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Lower, RowNumber
from django.utils import timezone

from leaderboard.core.errors import invalid
from leaderboard.models import Board, Entry, Reference
from leaderboard.models.entries import EntryQuerySet, Viewer, cites

TEXT_COLUMNS = ("method", "ref", "src")
# A pasted title or citation brings its punctuation along.
WORD = re.compile(r'[^\s.,;"“”]+(?:\.[^\s.,;"“”]+)*')


def _choice(label: str, *choices: tuple[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=choices)


class TableQuery(forms.Form):
    """A board's view, from query parameters; raises a refusal if they make no sense."""

    q = forms.CharField(label="Search", required=False, max_length=100, widget=forms.SearchInput)
    origin = _choice("Origin", ("", "Any"), ("reported", "Reported"), ("scored", "Scored here"))
    year_from = forms.IntegerField(label="From year", required=False, min_value=1900, max_value=2100)
    year_to = forms.IntegerField(label="To year", required=False, min_value=1900, max_value=2100)
    edition = _choice("Edition")
    outside_data = _choice(
        "Outside data", ("", "Any"), ("no", "Not used"), ("yes", "Used"), ("unknown", "Not stated")
    )
    show = _choice("Entries", ("", "All"), ("best", "Best of each submitter"))
    as_of = forms.DateField(
        label="As of", required=False, input_formats=["%Y-%m-%d"], widget=forms.DateInput({"type": "date"})
    )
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
        self.order: str = self.cleaned_data["sort"] or f"-{board.protocol.main_metric}"

    def clean_as_of(self) -> date | None:
        day = self.cleaned_data["as_of"]
        return day and min(day, timezone.localdate())

    @property
    def is_past(self) -> bool:
        return self.cleaned_data["as_of"] not in (None, timezone.localdate())

    @property
    def parameters(self) -> dict[str, str]:
        """This view's part of an address, without its page."""
        return {name: str(value) for name, value in self.cleaned_data.items() if value}

    @property
    def is_filtered(self) -> bool:
        return any(value for name, value in self.cleaned_data.items() if name != "sort")

    @property
    def filter_fields(self) -> list[forms.BoundField]:
        left_out = {"q", "sort"} if len(self.board.ready_editions) > 1 else {"q", "sort", "edition"}
        return [field for field in self if field.name not in left_out]

    @property
    def has_filters(self) -> bool:
        return any(field.data for field in self.filter_fields)

    def entries(self) -> EntryQuerySet:
        """Sorted, with missing values last in both directions and the earlier entry first in a tie."""
        value = self._value(self.order.lstrip("-"))
        order = value.desc(nulls_last=True) if self.order.startswith("-") else value.asc(nulls_last=True)
        return self._filtered().order_by(order, "id")

    def summary(self) -> tuple[int, dict[str, float | None]]:
        """The number of rows, and the best value of each metric among them."""
        best = {metric.key: Max(self._value(metric.key)) for metric in self.board.protocol.metrics}
        found = self._filtered().aggregate(_rows=Count("*"), **best)
        return found.pop("_rows"), found

    def _value(self, column: str) -> Any:
        if column in ("ref", "src"):
            return Case(When(Q(anonymous=False) & ~Q(**{column: ""}), then=Lower(column)))
        special = {
            "method": Lower("method"),
            "year": F("year"),
            self.board.protocol.main_metric: F("main_figure"),
        }
        return special.get(column, Figure(column))

    def _source(self) -> EntryQuerySet:
        day, today = self.cleaned_data["as_of"], Entry.objects.filter(board=self.board)
        if not self.is_past:
            return today.listed() if day else today.in_table_for(self.viewer)
        past = Entry.history.filter(history_date__lte=datetime.combine(day, time.max, UTC))
        return past.latest_of_each().filter(board=self.board).listed()

    def _filtered(self) -> EntryQuerySet:
        data, entries = self.cleaned_data, self._source()
        lookups = {
            "origin": "origin",
            "year_from": "year__gte",
            "year_to": "year__lte",
            "edition": "edition__name",
        }
        entries = entries.filter(**{lookup: data[name] for name, lookup in lookups.items() if data[name]})
        if data["outside_data"]:
            entries = entries.filter(outside_data={"yes": True, "no": False}.get(data["outside_data"]))
        entries = entries.filter(*map(_matching, dict.fromkeys(WORD.findall(data["q"]))))
        return _best_of_each_submitter(entries) if data["show"] else entries


def _matching(term: str) -> Q:
    def within(*fields: str) -> Q:
        # SQLite's LIKE knows the capitals of ASCII alone.
        lookup, value = ("icontains", term) if term.isascii() else ("iregex", re.escape(term))
        return Q(*((f"{field}__{lookup}", value) for field in fields), _connector=Q.OR)

    papers = Reference.objects.filter(within("title", "authors") | Q(key=term))
    return within("method", "description") | Q(anonymous=False) & (within("authors") | cites(papers))


def _best_of_each_submitter(entries: EntryQuerySet) -> EntryQuerySet:
    # An anonymous entry counts as a submitter of its own: hiding it behind a named one would unmask it.
    known = entries.filter(origin=Entry.Origin.SCORED, anonymous=False, owner__isnull=False)
    place = Window(RowNumber(), partition_by="owner", order_by=["-main_figure", "id"])
    return entries.exclude(pk__in=known.annotate(place=place).filter(place__gt=1).values("pk"))


class Figure(Cast):
    def __init__(self, key: str) -> None:
        super().__init__(KT(f"figures__{key}"), FloatField())
        self.key = key

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        # Django first asks each row for the value's type, which doubles the time of a long table.
        figures = self.get_source_expressions()[0].lhs
        return compiler.compile(Func(figures, Value(f"$.{self.key}"), function="JSON_EXTRACT"))
