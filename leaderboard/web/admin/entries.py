from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from leaderboard.core.errors import Refusal
from leaderboard.models import Board, Entry, User
from leaderboard.reports.rows import rows_for
from leaderboard.services import entries, undo

from .base import WHY, RecordedAdmin
from .confirmation import FOR_OWNERS, in_bulk, kept_field, page, why_field
from .entry_forms import citation_fields, entry_form

MOST_MERGED = 50


def _main_result(entry: Entry) -> str:
    metric = entry.board.protocol.metric(entry.board.protocol.main_metric)
    return f"{metric.heading} {metric.format(entry.main_figure)}"


def _in_words(entry: Entry) -> str:
    facts = [
        entry.board,
        _main_result(entry),
        entry.get_origin_display(),
        entry.get_state_display(),
        entry.src,
    ]
    return f"{entry.method} (no. {entry.pk}): {', '.join(str(fact) for fact in facts if fact)}"


def _set_given(chosen: Any, by: User, why: str, **values: object) -> list[Entry]:
    if not (given := {name: value for name, value in values.items() if value not in ("", None)}):
        raise Refusal("Fill in at least one field.")
    return entries.edit(chosen, by, why, given)


class EntryAdmin(RecordedAdmin):
    list_display = ["method", "board", "main_result", "origin", "standing", "owner"]
    list_filter = ["board", "state", "origin", "anonymous"]
    search_fields = ["method", "authors", "ref", "src", "owner__email"]
    ordering = ["-id"]
    actions = ["edit", "annotate", "hide", "restore", "merge", "revert_latest"]
    readonly_fields = [
        "board",
        "standing",
        "owner",
        "anonymous",
        "scored_figures",
        "rescore_error",
        "verdict",
    ]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).select_related("board", "owner")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def delete_view(self, request: Any, object_id: str, extra_context: Any = None) -> HttpResponse:
        raise Refusal(
            "Entries are never deleted, since papers cite past tables. Hide it instead.", status=403
        )

    @admin.display(description="Result", ordering="main_figure")
    def main_result(self, entry: Entry) -> str:
        return _main_result(entry)

    @admin.display(description="State", ordering="state")
    def standing(self, entry: Entry) -> str:
        remarks = {
            "anonymously": entry.anonymous,
            "edit waiting": entry.proposed,
            "no present score": entry.stale,
        }
        return ", ".join([entry.get_state_display(), *(text for text, holds in remarks.items() if holds)])

    @admin.display(description="Scored here")
    def scored_figures(self, entry: Entry) -> str:
        [row] = rows_for([entry], entry.board.protocol)
        return ", ".join(f"{cell.metric.heading} {cell.text}" for cell in row.cells)

    @admin.display(description="No longer fits")
    def rescore_error(self, entry: Any) -> str:
        return entry.submission.rescore_error or "It is being rescored."

    def _board(self, request: HttpRequest, entry: Entry | None) -> Board:
        return entry.board if entry else get_object_or_404(Board, slug=request.GET.get("to", ""))

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if "to" not in request.GET:
            return page(request, "choose_board", "Add a reported row", boards=Board.objects.all())
        title = f"Add a reported row to {self._board(request, None)}"
        return super().add_view(request, f"?{request.GET.urlencode()}", {"title": title})

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        typed = [metric.key for metric in self._board(request, obj).protocol.metrics]
        figures = {
            "fields": [typed],
            "classes": ["figures"],
            "description": "From 0 to 1, with the printed digits.",
        }
        facts = ["board", "standing", *(name for name in ("owner", "verdict") if getattr(obj, name, None))]
        scored = {"fields": ["scored_figures", *(["rescore_error"] if obj and obj.stale else [])]}
        return [
            (None, {"fields": [*(facts if obj else []), "method", "ref", "src"]}),
            ("Figures", scored if obj and obj.evaluation_id else figures),
            ("Details", {"fields": ["authors", "description", "code_url", "outside_data", "note"]}),
            WHY,
        ]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = entry_form(self._board(request, obj), reported=not (obj and obj.evaluation_id))
        return super().get_form(request, obj, change, **kwargs, form=form)

    @admin.action(description="Edit")
    def edit(self, request: HttpRequest, chosen: Any) -> Any:
        fields = {**citation_fields(), **forms.fields_for_model(Entry, ["outside_data"])}
        return in_bulk(
            request, chosen, "Edit", _set_given, "A field that you leave empty stays as it is.", **fields
        )

    @admin.action(description="Annotate")
    def annotate(self, request: HttpRequest, chosen: Any) -> Any:
        def act(chosen: Any, by: User, why: str, note: str) -> list[Entry]:
            return entries.edit(chosen, by, why, {"note": note})

        explanation = (
            "The note is a public footnote, and replaces any that a row has. An empty one removes it."
        )
        return in_bulk(
            request,
            chosen,
            "Annotate",
            act,
            explanation,
            note=forms.CharField(max_length=1000, required=False),
        )

    @admin.action(description="Hide")
    def hide(self, request: HttpRequest, chosen: Any) -> Any:
        explanation = "A hidden entry leaves today's table. Past tables keep it, and you can restore it."
        return in_bulk(request, chosen, "Hide", entries.hide, explanation, why=why_field(FOR_OWNERS))

    @admin.action(description="Restore")
    def restore(self, request: HttpRequest, chosen: Any) -> Any:
        explanation = (
            "A hidden, merged or declined entry returns to its table or, if unapproved, to the queue."
        )
        return in_bulk(request, chosen, "Restore", entries.restore, explanation)

    @admin.action(description="Merge duplicates")
    def merge(self, request: HttpRequest, chosen: Any) -> Any:
        if not 1 < chosen.count() <= MOST_MERGED:
            return self.message_user(request, f"Tick 2 to {MOST_MERGED} entries to merge.", "error")
        explanation = "The others leave the table, and their addresses lead to the one that you keep."
        fields = {"kept": kept_field(chosen, _in_words), "why": why_field(FOR_OWNERS)}
        return in_bulk(request, chosen, "Merge", entries.merge, explanation, **fields)

    @admin.action(description="Revert the last change by a curator")
    def revert_latest(self, request: HttpRequest, chosen: Any) -> Any:
        explanation = "Each entry's last change by a curator is undone. A row that a curator added is hidden."
        return in_bulk(request, chosen, "Revert", undo.revert_latest, explanation)
