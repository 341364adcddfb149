"""What all endpoints share: the shape of an error, and of a page."""

from typing import Any

from django.conf import settings
from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from ninja import Field, Schema

from leaderboard.core.errors import Refusal


class Problem(Schema):
    code: str = Field(description="Stable, such as quota, invalid or not_found.")
    message: str
    fields: dict[str, list[str]] = Field(
        description="What is wrong with each field, where fields are at fault."
    )


class Error(Schema):
    error: Problem


def answers(shape: Any, status: int = 200) -> dict[Any, Any]:
    return {status: shape, frozenset({400, 401, 403, 404, 409, 413, 422, 429, 503}): Error}


def address(path: str) -> str:
    return settings.SITE_URL + path


class Paging(Schema):
    page: int = Field(1, ge=1)
    page_size: int = Field(100, ge=1, le=1000)


class Paged(Schema):
    count: int = Field(description="On all pages together.")
    next: str | None = Field(description="The next page's address.")


def page_facts(request: HttpRequest, page: Page, paging: Paging) -> dict[str, Any]:
    # A page for people shows the last rows instead; a program that counts pages up would never end.
    if page.number != paging.page:
        raise Refusal(f"The last page is number {page.number}.", "not_found", 404)
    parameters = request.GET.copy()
    parameters["page"] = str(page.number + 1)
    following = address(f"{request.path}?{parameters.urlencode()}") if page.has_next() else None
    return {"count": page.paginator.count, "next": following}


def paged(request: HttpRequest, things: Any, paging: Paging) -> tuple[list[Any], dict[str, Any]]:
    page = Paginator(things, paging.page_size).get_page(paging.page)
    return list(page), page_facts(request, page, paging)
