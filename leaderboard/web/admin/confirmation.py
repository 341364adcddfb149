"""Pages that ask a curator for a reason before they act."""

from collections.abc import Callable, Sequence, Sized
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Max, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.web.forms.refusals import attempt
from leaderboard.web.requests import id_in

FOR_CURATORS = "Kept on record with your name. Only curators see it."
FOR_OWNERS = "Kept on record with your name. The owner sees it and gets it by email; the public does not."
MOST_NAMED = 12


def why_field(help_text: str = FOR_CURATORS) -> forms.CharField:
    return forms.CharField(label="Reason", max_length=1000, help_text=help_text)


class WhyForm(forms.Form):
    why = why_field()


def page(request: HttpRequest, template: str, title: str, /, **context: object) -> HttpResponse:
    context |= {"title": title, "site_title": "AnnoBoard curation", "has_permission": True}
    return render(request, f"admin/curation/{template}.html", context)


def ask(
    request: HttpRequest,
    title: str,
    act: Callable[..., Any],
    fields: dict[str, Any] | None = None,
    *,
    back: str,
    carried: Sequence[tuple[str, object]] = (),
    template: str = "ask",
    **context: Any,
) -> HttpResponse | None:
    """The page that asks for `fields` and a reason, or None once `act` has been done with them."""
    form = WhyForm(request.POST if "confirmed" in request.POST else None)
    fields = dict(fields or {})
    why = fields.pop("why", form.fields["why"])
    form.fields = {**fields, "why": why}
    attempt(form, act)
    if form.is_valid():
        return None
    context |= {"form": form, "carried": carried, "back": back, "button": title.split()[0]}
    return page(request, template, title, **context)


def _as_asked(request: HttpRequest, chosen: QuerySet[Any]) -> tuple[QuerySet[Any], int]:
    """Those unchanged since the curator was asked, and the number of the last history record then.

    So a second click changes nothing, and “Select all” spares what has arrived meanwhile.
    """
    if not (history := getattr(chosen.model, "history", None)):
        return chosen, 0
    if (seen := id_in(request.POST.get("seen", ""))) is None:
        seen = history.aggregate(last=Max("pk", default=0))["last"]
    return chosen.exclude(pk__in=history.filter(pk__gt=seen).values("id")), seen


def choice_of_rows(request: HttpRequest) -> list[tuple[str, object]]:
    """A list's action is posted to the list again, with these fields."""
    names = ("action", "select_across", "_selected_action")
    return [(name, value) for name in names for value in request.POST.getlist(name)]


def in_bulk(
    request: Any,
    chosen: QuerySet[Any],
    verb: str,
    act: Callable[..., Sized],
    explanation: str,
    warning: str = "",
    **fields: forms.Field,
) -> HttpResponse | None:
    """A list's action: `act(chosen, by=, why=, **fields)` returns those that it changed."""
    count, meta = chosen.count(), chosen.model._meta
    things = f"{count:,} {meta.verbose_name if count == 1 else meta.verbose_name_plural}"
    unchanged, seen = _as_asked(request, chosen)

    def act_and_report(**values: object) -> None:
        done = len(act(unchanged, by=request.user, **values))
        if not done or done < count - ("kept" in values):
            rest = "The rest were so already, had been changed meanwhile, or are in another state."
            messages.warning(request, f"Changed {done:,} of {things}. {rest}")
        else:
            messages.success(request, f"Done: {verb.lower()} {things}.")

    named = [*chosen[:MOST_NAMED], *([f"and {count - MOST_NAMED:,} more"] if count > MOST_NAMED else [])]
    return ask(
        request,
        f"{verb} {things}",
        act_and_report,
        fields,
        back=request.get_full_path(),
        carried=[("seen", seen), *choice_of_rows(request)],
        explanation=explanation,
        warning=warning,
        named=[] if "kept" in fields else named,
    )


def kept_field(chosen: QuerySet[Any], describe: Callable[[Any], str]) -> forms.Field:
    field: Any = forms.ModelChoiceField(chosen, label="Keep", widget=forms.RadioSelect)
    field.label_from_instance = describe
    return field
