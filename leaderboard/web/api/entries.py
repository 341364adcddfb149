"""What an owner says about an entry, checked by the same forms as on the pages."""

from typing import Any, TypeVar
from uuid import UUID

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status
from pydantic import ConfigDict

from leaderboard.core.errors import Refusal, invalid
from leaderboard.core.projection import public_notices
from leaderboard.models import Board, Entry
from leaderboard.reports.tables.rows import rows_by_id
from leaderboard.services.entries.owners import entry_for, propose, publish, revise, withdraw
from leaderboard.web.caching import one_at_a_time
from leaderboard.web.forms.entries import TEXT, DetailsForm, current_details
from leaderboard.web.forms.proposals import ProposalForm, edit_form
from leaderboard.web.requests import SignedInRequest

from .auth import PUBLIC
from .rows import RowOut, row_json
from .shapes import Paged, Paging, answers, paged
from .submissions import Receipt, receipt_json

router = Router(tags=["Entries"])
F = TypeVar("F", bound=DetailsForm)


class Details(Schema):
    """Whatever is left out stays as it is."""

    # A misspelt `anonymous` must not publish a name.
    model_config = ConfigDict(extra="forbid")

    method: str | None = None
    authors: str | None = Field(None, description="Your name or team.")
    description: str | None = None
    code_url: str | None = None
    outside_data: bool | None = Field(None, description="Whether outside training data was used.")
    features: str | None = Field(None, description="Features or backbone, such as ResNet-101.")
    input_size: str | int | None = Field(None, description="In pixels, such as 448.")
    pretraining: str | None = Field(None, description="Pre-training data, such as ImageNet-21k.")
    bibtex: str | None = Field(None, description="The paper. Or give the paper_ fields.")
    paper_title: str | None = None
    paper_authors: str | None = None
    paper_year: int | None = None
    paper_venue: str | None = None
    paper_url: str | None = None
    anonymous: bool | None = Field(
        None, description="Scored rows: hide your name, paper and code link; false reveals them."
    )
    unpublished: bool | None = Field(None, description="Scored rows: remove the paper.")
    figures: dict[str, Any] | None = Field(
        None, description='Reported rows: numbers by metric key. Send "0.30" as text to keep its digits.'
    )
    ref_bibtex: str | None = Field(
        None, description="Reported rows: the paper that describes the method, if it is another."
    )


def typed(details: Details | None) -> dict[str, Any]:
    """The details as a form's data."""
    data = details.model_dump(exclude_none=True) if details else {}
    return {**data.pop("figures", {}), **data}


def edits(form: DetailsForm, details: Details | None) -> dict[str, Any]:
    """What the request names. The rest only filled the form, and may have been changed meanwhile."""
    left_out = set(TEXT) - typed(details).keys()
    return {name: value for name, value in form.details().items() if name not in left_out}


def checked(form: F, details: Details | None) -> F:
    if unknown := sorted(typed(details).keys() - form.fields.keys()):
        fields = {name: ["This entry has no such field."] for name in unknown}
        raise Refusal(f"This entry takes no {', '.join(unknown)}.", "invalid", 422, fields=fields)
    if not form.is_valid():
        raise invalid(form)
    return form


class Review(Schema):
    state: str = Field(description=f"One of {', '.join(Entry.State.values)}.")
    verdict: str = Field(description="A curator's reason.")
    edit_declined: bool = Field(description="The verdict is on your last edit, which was dropped.")
    proposed: dict[str, Any] | None = Field(description="Your edit, while it waits for review.")
    stale: bool = Field(description="Out of the table, for want of a score under the present truth.")
    submission: UUID | None = Field(validation_alias="submission_id")


class EntryOut(RowOut):
    board: str
    receipt: Receipt | None
    notices: list[str]
    own: Review | None = Field(description="For the entry's owner alone.")


class Entries(Paged):
    entries: list[EntryOut]


def entries_json(request: HttpRequest, ids: list[int]) -> list[dict[str, Any]]:
    related = Entry.objects.select_related("board", "evaluation__truth__edition")
    entries = related.defer("evaluation__statistics", "evaluation__retrieval").in_bulk(ids)
    rows = rows_by_id(entries.values())
    return [
        {
            **row_json(rows[entry.pk]),
            "board": entry.board.slug,
            "receipt": receipt_json(entry.evaluation) if entry.evaluation else None,
            "notices": public_notices(entry),
            "own": entry if entry.is_owned_by(request.user) else None,
        }
        for entry in (entries[pk] for pk in ids if pk in entries)
    ]


def entry_json(request: HttpRequest, entry: Entry) -> dict[str, Any]:
    if not (found := entries_json(request, [entry.pk])):
        # It has just gone with its owner's account.
        raise Http404
    return found[0]


@router.post("/submissions/{id}/publish", response=answers(EntryOut))
def publish_submission(request: SignedInRequest, id: UUID, details: Details | None = None) -> Any:
    """Add a scored result to its table or, on a board with review, to the queue. Every detail is optional."""
    submission = get_object_or_404(request.user.submissions, pk=id)
    form = checked(DetailsForm({**current_details(entry_for(submission)), **typed(details)}), details)
    return entry_json(request, publish(submission, request.user, edits(form, details)))


@router.post("/boards/{slug}/entries", response=answers(EntryOut, 201))
def propose_entry(request: SignedInRequest, slug: str, details: Details) -> Any:
    """Propose a result that a paper reports. It needs a method, the paper and a figure, and is reviewed."""
    board = get_object_or_404(Board.objects.with_editions(), slug=slug)
    form = checked(ProposalForm(board, typed(details)), details)
    return Status(201, entry_json(request, propose(board, request.user, form.details())))


@router.get("/entries", response=answers(Entries))
def list_own_entries(request: SignedInRequest, paging: Query[Paging]) -> Any:
    """Your entries in any state, the newest first."""
    ids, facts = paged(request, request.user.entries.order_by("-id").values_list("id", flat=True), paging)
    return {**facts, "entries": entries_json(request, ids)}


@router.get("/entries/{int:id}", response=answers(EntryOut), **PUBLIC)
@one_at_a_time
def get_entry(request: HttpRequest, id: int) -> Any:
    """A listed entry, or one of your own."""
    return entry_json(request, get_object_or_404(Entry.objects.visible_to(request.user), pk=id))


@router.patch("/entries/{int:id}", response=answers(EntryOut))
def edit_entry(request: SignedInRequest, id: int, details: Details) -> Any:
    """Edit or reveal your entry. On a board with review, new text shows once a curator approves it."""
    entry = get_object_or_404(request.user.entries, pk=id)
    form = checked(edit_form(entry, {**edit_form(entry).initial, **typed(details)}), details)
    return entry_json(request, revise(entry, request.user, edits(form, details)))


@router.post("/entries/{int:id}/withdraw", response=answers(EntryOut))
def withdraw_entry(request: SignedInRequest, id: int) -> Any:
    """Take your entry out of its table. This refunds no quota, and the board's history keeps the row."""
    return entry_json(request, withdraw(get_object_or_404(request.user.entries, pk=id), request.user))
