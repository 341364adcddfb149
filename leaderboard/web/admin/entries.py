"""The list of entries, its actions, and the page that edits one."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from leaderboard.core.errors import Refusal
from leaderboard.models import Action, Board, Entry, User
from leaderboard.models.entries import SETUP
from leaderboard.reports.tables.rows import result_cells
from leaderboard.services import undo
from leaderboard.services.entries import curation
from leaderboard.services.lifecycle import Transition, apply
from leaderboard.web.forms.figures import how_to_type
from leaderboard.web.requests import id_in

from .base import WHY, RecordedAdmin
from .changes import confirm_undo
from .confirmation import FOR_OWNERS, choice_of_rows, in_bulk, kept_field, page, why_field
from .entry_forms import citation_fields, entry_form

MOST_MERGED = 50


def _main_result(entry: Entry) -> str:
    metric = entry.board.protocol.main
    return f"{metric.name} {entry.printed.get(metric.key) or metric.format(entry.figures.get(metric.key))}"


def _in_words(entry: Entry) -> str:
    facts = [
        entry.board,
        entry.setup,
        _main_result(entry),
        entry.get_origin_display(),
        entry.get_state_display(),
        entry.src,
    ]
    return f"{entry.method} (no. {entry.pk}): {', '.join(str(fact) for fact in facts if fact)}"


def _set_given(chosen: Any, by: User, why: str, **values: object) -> list[Entry]:
    if not (given := {name: value for name, value in values.items() if value not in ("", None)}):
        raise Refusal("Fill in at least one field.")
    return curation.edit(chosen, by, why, given)


class EntryAdmin(RecordedAdmin):
    list_display = ["method", "board", "setup", "main_result", "origin", "standing", "owner"]
    list_filter = ["board", "state", "origin", "anonymous"]
    search_fields = ["method", "authors", "ref", "src", "features", "owner__email"]
    ordering = ["-id"]
    actions = ["edit", "annotate", "hide", "restore", "merge", "disqualify", "undo_last"]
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

    @admin.display(description="Set-up")
    def setup(self, entry: Entry) -> str:
        return entry.setup

    @admin.display(description="State", ordering="state")
    def standing(self, entry: Entry) -> str:
        return entry.standing

    @admin.display(description="Scored here")
    def scored_figures(self, entry: Any) -> str:
        evaluation = entry.submission.listed_evaluation
        figures = (
            f"{cell.metric.name} {cell.text}" for cell in result_cells(entry.board.protocol, evaluation)
        )
        return f"{', '.join(figures)} ({evaluation.get_part_display()})"

    @admin.display(description="No longer fits")
    def rescore_error(self, entry: Any) -> str:
        return entry.submission.rescore_error or "It is being rescored."

    @staticmethod
    def write(entry: Entry, by: User, why: str, /, **values: object) -> None:
        if entry.pk:
            curation.edit(Entry.objects.filter(pk=entry.pk), by, why, values)
        else:
            apply(Transition.ADD, [entry], by, why, **values)

    def _board(self, request: HttpRequest, entry: Entry | None) -> Board:
        return entry.board if entry else get_object_or_404(Board, slug=request.GET.get("to", ""))

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if "to" not in request.GET:
            return page(request, "choose_board", "Add a reported row", boards=Board.objects.all())
        title = f"Add a reported row to {self._board(request, None)}"
        return super().add_view(request, f"?{request.GET.urlencode()}", {"title": title})

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        protocol = self._board(request, obj).protocol
        typed = [metric.key for metric in protocol.metrics]
        figures = {"fields": [typed], "classes": ["figures"], "description": how_to_type(protocol)}
        facts = ["board", "standing", *(name for name in ("owner", "verdict") if getattr(obj, name, None))]
        scored = {"fields": ["scored_figures", *(["rescore_error"] if obj and obj.stale else [])]}
        return [
            (None, {"fields": [*(facts if obj else []), "method", "ref", "src"]}),
            ("Figures", scored if obj and obj.submission_id else figures),
            ("Set-up", {"fields": SETUP}),
            ("Details", {"fields": ["authors", "description", "code_url", "outside_data", "note"]}),
            WHY,
        ]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = entry_form(self._board(request, obj), reported=not (obj and obj.submission_id))
        return super().get_form(request, obj, change, **kwargs, form=form)

    @admin.action(description="Edit")
    def edit(self, request: HttpRequest, chosen: Any) -> Any:
        fields = {**citation_fields(), **forms.fields_for_model(Entry, [*SETUP, "outside_data"])}
        return in_bulk(
            request, chosen, "Edit", _set_given, "A field that you leave empty stays as it is.", **fields
        )

    @admin.action(description="Annotate")
    def annotate(self, request: HttpRequest, chosen: Any) -> Any:
        def act(chosen: Any, by: User, why: str, note: str) -> list[Entry]:
            return curation.edit(chosen, by, why, {"note": note})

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
        explanation = (
            "A hidden entry leaves today's table, and its text leaves the public history. Past tables keep "
            "it, and you can restore it."
        )
        merged = ", ".join(
            f"{entry} (no. {entry.pk})" for entry in curation.merged_into(chosen)[:MOST_MERGED]
        )
        warning = merged and (
            f"These were merged into what you hide, and stay out unless you restore them: {merged}."
        )
        return in_bulk(
            request, chosen, "Hide", curation.hide, explanation, warning, why=why_field(FOR_OWNERS)
        )

    @admin.action(description="Restore")
    def restore(self, request: HttpRequest, chosen: Any) -> Any:
        explanation = (
            "What a curator took out returns to its table or, if unapproved, to the queue. What its owner "
            "had withdrawn stays withdrawn."
        )
        return in_bulk(request, chosen, "Restore", curation.restore, explanation)

    @admin.action(description="Merge duplicates")
    def merge(self, request: HttpRequest, chosen: Any) -> Any:
        if not 1 < chosen.count() <= MOST_MERGED:
            return self.message_user(request, f"Tick 2 to {MOST_MERGED} entries to merge.", "error")
        explanation = "The others leave the table, and their addresses lead to the one that you keep."
        fields: dict[str, Any] = {"kept": kept_field(chosen, _in_words), "why": why_field(FOR_OWNERS)}
        return in_bulk(request, chosen, "Merge", curation.merge, explanation, **fields)

    @admin.action(description="Disqualify from a challenge")
    def disqualify(self, request: HttpRequest, chosen: Any) -> Any:
        explanation = "A disqualified entry loses its place in its challenge. “Restore” gives it back."
        why = why_field("Public: it stands in the ranking, and the participant gets it by email.")
        entered = chosen.filter(board__closes__isnull=False)
        if not entered:
            return self.message_user(
                request, "None of these is on a challenge's board. Hide them instead.", "error"
            )
        return in_bulk(request, entered, "Disqualify", curation.disqualify, explanation, why=why)

    @admin.action(description="Undo the last action by a curator")
    def undo_last(self, request: Any, chosen: Any) -> Any:
        # The page names the action, so that a later one is never undone in its place.
        named = id_in(request.POST.get("undoing", ""))
        action = undo.last_action_on(chosen) if named is None else get_object_or_404(Action, pk=named)
        if not action:
            return self.message_user(request, "No curator has changed these entries.", "warning")
        if action.undoes:
            message = "The last action on these has been undone already. See their history for others."
            return self.message_user(request, message)
        carried = [("undoing", action.pk), *choice_of_rows(request)]
        return confirm_undo(request, action, request.get_full_path(), carried)
