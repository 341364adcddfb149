"""A board's editions and their truth. No page here shows which words an image has, or offers a file."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import filesizeformat
from django.urls import reverse

from leaderboard.models import Board, Edition, Task, TruthVersion
from leaderboard.models.boards import DEFAULT_EDITION
from leaderboard.services.queue import rescoring
from leaderboard.services.truth import editions, previews
from leaderboard.services.truth.parts import other_hidden, usual_share
from leaderboard.web.forms.refusals import attempt
from leaderboard.web.requests import SignedInRequest, id_in
from scoring.reading.limits import MAX_LABEL_FILE_BYTES

from .confirmation import WhyForm, ask, page

RESCORED = "Stored files are rescored first, at no cost to any quota, and the table then switches at once."
SHARE_HELP = (
    "A result that is not listed is scored on this share of the test images, and a listed row on the others. "
    "With 0, an upload gets its figures only on being listed."
)


class ShareField(forms.IntegerField):
    """A share that is typed as a percentage."""

    def __init__(self, **options: Any) -> None:
        super().__init__(label="Feedback share, in percent", min_value=0, max_value=99, **options)

    def clean(self, value: Any) -> Any:
        percent = super().clean(value)
        return None if percent is None else percent / 100


class TruthForm(WhyForm):
    file = forms.FileField(
        label="Labels",
        help_text="A zip of a benchmark folder, COCO's instances JSON, a zip of VOC's ImageSets, a 0/1 "
        "matrix, a CSV with each image's tags in one cell, or image–label pairs.",
    )
    edition = forms.SlugField(max_length=50, help_text="An existing edition's name replaces its truth.")
    public = forms.BooleanField(
        required=False,
        label="The test labels are public",
        help_text="Anybody can then download them here. Otherwise they stay hidden.",
    )
    feedback = ShareField(
        required=False,
        help_text=f"For hidden labels. {SHARE_HELP} Left empty, an edition keeps its parts, and a new one "
        "gets 30, or 0 beside reported rows or a hidden edition of the same images that has 0.",
    )
    field_order = ["file", "edition", "public", "feedback"]

    def clean_file(self) -> Any:
        if (file := self.cleaned_data["file"]).size > MAX_LABEL_FILE_BYTES:
            raise ValidationError(f"The limit is {filesizeformat(MAX_LABEL_FILE_BYTES)}. Zip the file.")
        return file


def _card(edition: Edition) -> dict[str, object]:
    by_labels = defaultdict(list)
    for version in edition.versions.order_by("-id"):
        by_labels[version.labels_sha256].append(version)
    return {
        "edition": edition,
        "progress": rescoring.progress(edition),
        "awaited": edition.next_truth and rescoring.awaited_uploads(edition).count(),
        "rescore_errors": edition.submissions.exclude(rescore_error="").count(),
        "label_sets": list(by_labels.values()),
        "removable": not editions.is_used(edition),
        "records": edition.history.select_related("history_user").exclude(history_type="+")[:20],
    }


def board_truth(request: SignedInRequest, slug: str) -> HttpResponse:
    board = get_object_or_404(Board.objects.with_editions(), slug=slug)
    ready = board.ready_editions
    initial = {"edition": ready[0].name if ready else DEFAULT_EDITION}
    form = TruthForm(request.POST or None, request.FILES or None, initial=initial)

    def start(public: bool, **values: Any) -> Task:
        return previews.start(board, hidden=not public, by=request.user, **values)

    if task := attempt(form, start):
        return redirect("admin:truth_preview", slug, task.pk)
    cards = [_card(edition) for edition in ready]
    return page(request, "truth", f"Truth of {board}", board=board, cards=cards, form=form)


def _saved(request: SignedInRequest, board: Board, description: str) -> HttpResponse:
    messages.success(request, f"Saved {description}")
    return redirect("admin:truth", board.slug)


def preview(request: SignedInRequest, slug: str, pk: UUID) -> HttpResponse:
    """Waits for the worker. Uploaded labels are then shown for confirmation, which stored ones have had."""
    board = get_object_or_404(Board, slug=slug)
    task = get_object_or_404(previews.read_labels.tasks() | editions.apply_stored.tasks(), pk=pk)
    if task.function == editions.apply_stored.name:
        return (
            _saved(request, board, task.result)
            if task.result
            else page(request, "truth_preview", f"Truth of {board}", board=board, task=task)
        )
    context: dict[str, Any] = {"board": board, "task": task}
    if task.result:
        if task.result["board"] != board.pk:
            raise Http404
        prepared = previews.prepared_by(task)
        if request.method == "POST":
            edition = editions.apply(board, prepared, request.user, task.result["why"])
            return _saved(request, board, editions.describe(edition))
        replaced = editions.find_edition(board, prepared.edition_name)
        context |= {
            **task.result,
            "board": board,
            "replaced": replaced,
            "applied": editions.is_applied(board, prepared),
            "turns_review_on": editions.turns_review_on(board, prepared),
            "files": rescoring.progress(replaced)[1] if replaced else 0,
        }
    return page(request, "truth_preview", f"Preview for {board}", **context)


@dataclass(frozen=True)
class EditionAction:
    verb: str
    act: Callable[..., Task | None]
    """Takes the curator, the reason and the fields. Returns its task, if a worker does the work."""
    explanation: str
    fields: dict[str, forms.Field] = field(default_factory=dict)


def _actions(edition: Edition, seen: int) -> dict[str, EditionAction]:
    use_labels = partial(editions.use_labels, edition.latest, seen=seen)
    others = [f"{it.edition.board}, edition {it.edition}" for it in other_hidden(edition.board, edition)]
    # A share could clash with the parts of the others, which an empty field takes over.
    follows = bool(others) and not edition.latest.hidden
    percent = None if follows else round(100 * usual_share(edition.board, edition))
    share: dict[str, forms.Field] = {
        "feedback": ShareField(initial=percent, required=False, help_text=SHARE_HELP)
    }
    tie = "Leave the share empty to take the parts of" if follows else "The same images will move in"
    shared = f" {tie} {'; '.join(others)}." if others else ""
    return {
        "hide": EditionAction(
            "Hide the truth of",
            partial(use_labels, hidden=True),
            f"What has been shown or downloaded cannot be taken back. {RESCORED}{shared}",
            share,
        ),
        "share": EditionAction(
            "Set the feedback share of",
            partial(use_labels, hidden=True),
            "The labels will be hidden, and the figures of listed rows will change. Once the feedback part "
            f"has been used, it can only grow. {RESCORED}{shared}",
            share,
        ),
        "publish": EditionAction(
            "Publish the truth of",
            partial(use_labels, hidden=False),
            f"Anybody can then download the test labels, and see per-word figures. {RESCORED}",
        ),
        "rescore": EditionAction(
            "Rescore",
            partial(editions.rescore, edition),
            "Every stored file without a score under this truth is tried again, at no cost to any quota.",
        ),
        "close": EditionAction(
            "Close",
            partial(editions.set_open, edition, is_open=False),
            "It keeps its rows, and takes no uploads.",
        ),
        "open": EditionAction(
            "Open", partial(editions.set_open, edition, is_open=True), "It takes uploads again."
        ),
        "remove": EditionAction(
            "Remove",
            partial(editions.remove_edition, edition),
            "Its labels are deleted. This cannot be undone.",
        ),
    }


def _going_back(version: TruthVersion, seen: int) -> EditionAction:
    hidden = editions.hidden_on_return(version)
    return EditionAction(
        f"Use the labels of version {version} for",
        partial(editions.use_labels, version, hidden=hidden, seen=seen),
        f"They will be {'hidden' if hidden else 'public'}. {RESCORED}",
    )


def edition_action(request: SignedInRequest, slug: str, name: str, action: str) -> HttpResponse:
    """`action` names one of `_actions`, or is the id of a version to go back to."""
    edition = get_object_or_404(Edition.objects.with_truth(), board__slug=slug, name=name)
    # A page that was opened earlier must not publish, or replace, labels that have come since.
    if (seen := id_in(request.POST.get("seen", ""))) is None:
        seen = edition.latest.pk
    if action.isdecimal():
        chosen = _going_back(get_object_or_404(edition.versions, pk=id_in(action)), seen)
    elif action in (actions := _actions(edition, seen)):
        chosen = actions[action]
    else:
        raise Http404
    back = onward = reverse("admin:truth", args=[slug])

    def act(**values: Any) -> None:
        nonlocal onward
        if task := chosen.act(request.user, **values):
            onward = reverse("admin:truth_preview", args=[slug, task.pk])

    return ask(
        request,
        f"{chosen.verb} {edition.board}, edition {edition}",
        act,
        chosen.fields,
        back=back,
        carried=[("seen", seen)],
        explanation=chosen.explanation,
    ) or redirect(onward)
