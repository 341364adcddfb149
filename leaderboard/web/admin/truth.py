"""A board's editions. No page here shows a label or offers a file."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from leaderboard.models import Board, Edition, Submission, TruthVersion
from leaderboard.services import truth
from leaderboard.services.queue import rescoring
from leaderboard.services.truth import DEFAULT_EDITION, check_fits, describe
from leaderboard.web.requests import SignedInRequest
from scoring.errors import BenchmarkError
from scoring.loading import load_benchmark

from .confirmation import WhyForm, ask, attempt, page

RESCORED = "Stored files are rescored first, at no cost to any quota, and the table then switches at once."
ACTIONS: dict[str, tuple[str, Any, str]] = {
    "hide": (
        "Hide the truth of",
        partial(truth.set_hidden, hidden=True),
        "What has been shown cannot be taken back.",
    ),
    "publish": (
        "Publish per-word results for",
        partial(truth.set_hidden, hidden=False),
        "Only for labels that are available elsewhere: anybody can work them out from per-word figures.",
    ),
    "rescore": (
        "Rescore",
        truth.rescore,
        "Every stored file without a score under this truth is tried again.",
    ),
}


class TruthForm(WhyForm):
    file = forms.FileField(
        label="Zip of a benchmark folder",
        help_text="words.txt and test.csv; optionally train.csv; for categories also categories.csv and "
        "test-categories.csv.",
    )
    edition = forms.SlugField(max_length=50, help_text="An existing edition's name replaces its truth.")
    public = forms.BooleanField(
        required=False,
        label="The test labels are public",
        help_text="Tick only if they are available elsewhere. Otherwise they stay hidden.",
    )
    field_order = ["file", "edition", "public"]

    def clean_file(self) -> Any:
        try:
            return load_benchmark(self.cleaned_data["file"].temporary_file_path())
        except BenchmarkError as error:
            raise ValidationError(list(error.problems)) from error


def _preview(request: SignedInRequest, board: Board, file: Any, edition: str, public: bool, why: str) -> Any:
    replaced = next((each for each in board.ready_editions if each.name.lower() == edition.lower()), None)
    name = replaced.name if replaced else edition
    check_fits(board, name, file)
    ticket = truth.stage(board, file, name, not public, why)
    context = {"board": board, "name": name, "replaced": replaced, "public": public, "ticket": ticket}
    return page(request, "truth_preview", f"Preview for {board}", **context, **truth.preview(file, replaced))


def board_truth(request: SignedInRequest, slug: str) -> HttpResponse:
    board = get_object_or_404(Board.objects.with_editions(), slug=slug)
    if "ticket" in request.POST:
        messages.success(
            request, f"Saved {describe(truth.confirm(board, request.POST['ticket'], request.user))}"
        )
        return redirect(request.path)
    editions = board.ready_editions
    initial = {"edition": editions[0].name if editions else DEFAULT_EDITION}
    form = TruthForm(request.POST or None, request.FILES or None, initial=initial)
    if preview := attempt(form, partial(_preview, request, board)):
        return preview
    rescore_errors = Submission.objects.filter(board=board).exclude(rescore_error="").order_by()
    counts = dict(rescore_errors.values_list("edition").annotate(Count("pk")))
    cards = [
        {
            "edition": edition,
            "latest": edition.next_truth or edition.current,
            "progress": rescoring.progress(edition),
            "rescore_errors": counts.get(edition.pk),
            "versions": {v.sha256: v for v in edition.versions.order_by("-id")}.values(),
            "records": edition.history.select_related("history_user").exclude(history_type="+")[:20],
        }
        for edition in editions
    ]
    return page(request, "truth", f"Truth of {board}", board=board, cards=cards, form=form)


def edition_action(request: SignedInRequest, slug: str, name: str, action: str) -> HttpResponse:
    """`action` is one of `ACTIONS`, or the number of a version to go back to."""
    edition = get_object_or_404(Edition.objects.with_truth(), board__slug=slug, name=name)
    subject: Edition | TruthVersion = edition
    if action in ACTIONS:
        verb, act, explanation = ACTIONS[action]
    elif action.isdecimal():
        subject = get_object_or_404(edition.versions, pk=int(action[:18]))
        verb, act, explanation = f"Use version {subject} for", truth.go_back, "Hidden labels stay hidden."
    else:
        raise Http404
    title = f"{verb} {edition.board}, edition {edition}"
    act, back = partial(act, subject, request.user), reverse("admin:truth", args=[slug])
    return ask(request, title, act, back=back, explanation=f"{explanation} {RESCORED}") or redirect(back)
