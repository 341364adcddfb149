from datetime import date, datetime
from typing import Any

from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Field, Query, Router, Schema, Status

from leaderboard.models import Board
from leaderboard.services.account_deletion import delete_account
from leaderboard.services.accounts import has_verified_email
from leaderboard.services.quota import allowances
from leaderboard.web.requests import SignedInRequest

from .shapes import Paged, Paging, answers, paged

router = Router(tags=["Account"])


class Quota(Schema):
    limit: int
    left: int
    next_slot: datetime | None


class Account(Schema):
    email: str
    may_upload: bool = Field(description="False until the address is verified.")
    curator: bool
    quotas: dict[str, Quota] = Field(description="By the slug of each open board; curators have none.")


class Leaving(Schema):
    confirm: str = Field(description="The account's email address.")
    withdraw: bool = Field(
        False, description="Withdraw listed entries too; otherwise they stay, without your name."
    )


class TokenOut(Schema):
    name: str
    id: int
    created: datetime
    last_used: date | None


class Tokens(Paged):
    tokens: list[TokenOut]


@router.get("/me", response=answers(Account))
def get_account(request: SignedInRequest) -> Any:
    """Your account, and what is left of your quotas."""
    boards = [board for board in Board.objects.with_editions() if not board.closed_reason]
    return {
        "email": request.user.email,
        "may_upload": has_verified_email(request.user),
        "curator": request.user.is_staff,
        "quotas": {
            board.slug: quota for board, quota in allowances(request.user, boards, timezone.now()).items()
        },
    }


@router.post("/me/delete", response=answers(None, 204))
def delete(request: SignedInRequest, leaving: Leaving) -> Any:
    """Delete your account, its tokens and its private results for good."""
    delete_account(request.user, leaving.confirm, withdraw=leaving.withdraw)
    return Status(204, None)


@router.get("/tokens", response=answers(Tokens))
def list_tokens(request: SignedInRequest, paging: Query[Paging]) -> Any:
    """Your tokens' names and dates. A token cannot make another: that needs a sign-in, under Account."""
    tokens, facts = paged(request, request.user.tokens.all(), paging)
    return {**facts, "tokens": tokens}


@router.delete("/tokens/{int:id}", response=answers(None, 204))
def revoke_token(request: SignedInRequest, id: int) -> Any:
    """Revoke a token."""
    get_object_or_404(request.user.tokens, pk=id).delete()
    return Status(204, None)
