"""Which rows a table shows, and in which order. The whole state is in the URL."""

from datetime import UTC, datetime, time
from typing import Any

from django import forms
from django.db.models import BigIntegerField, Case, Count, F, Max, Q, When, Window
from django.db.models.functions import Lower, RowNumber

from ..models import Board, Entry, Reference
from ..models.entries import EntryQuerySet, Viewer
from ..refusals import invalid
from .figures import Figure

TEXT_COLUMNS = ("method", "ref", "src")
MOST_PAPERS_SEARCHED = 500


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
        self.order: str = self.cleaned_data["sort"] or f"-{board.protocol.lead}"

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
        special = {"method": Lower("method"), "year": F("year"), self.board.protocol.lead: F("lead")}
        return special.get(column, Figure(column))

    def _source(self) -> EntryQuerySet:
        if day := self.cleaned_data["as_of"]:
            past = Entry.history.filter(
                history_date__lte=datetime.combine(day, time.max, UTC)
            ).latest_of_each()
            return past.filter(board=self.board).listed()
        return Entry.objects.filter(board=self.board).in_table_for(self.viewer)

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
        for term in data["q"].split()[:8]:
            entries = _matching(entries, term)
        return _best_of_each_submitter(entries) if data["show"] else entries


def _matching(entries: EntryQuerySet, term: str) -> EntryQuerySet:
    papers = Reference.objects.filter(Q(title__icontains=term) | Q(authors__icontains=term) | Q(key=term))
    named = entries.filter(anonymous=False)
    return (
        named.citing(papers.values_list("key", flat=True)[:MOST_PAPERS_SEARCHED])
        | named.filter(authors__icontains=term)
        | entries.filter(Q(method__icontains=term) | Q(description__icontains=term))
    )


def _best_of_each_submitter(entries: EntryQuerySet) -> EntryQuerySet:
    # An anonymous entry counts as a submitter of its own: hiding it behind a named one would unmask it.
    known = Q(origin=Entry.Origin.SCORED, anonymous=False, owner__isnull=False)
    submitter = Case(When(known, then=F("owner")), default=-F("id"), output_field=BigIntegerField())
    place = Window(RowNumber(), partition_by=submitter, order_by=[F("lead").desc(nulls_last=True), "id"])
    return entries.filter(pk__in=entries.annotate(place=place).filter(place=1).values("pk"))
