"""Accounts and their uploads: to look at, not to edit."""

from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef
from django.http import HttpRequest

from ..accounts import curators
from ..models import User
from .asking import in_bulk
from .recorded import ForCurators


class Role(admin.SimpleListFilter):
    title = parameter_name = "role"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("curator", "Curators")]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(curates=True) if self.value() else queryset


class UserAdmin(ForCurators):
    list_display = ["email", "curator", "date_joined"]
    fields = ["email", "curator", "date_joined", "last_login"]
    list_filter = [Role]
    search_fields = ["email"]
    ordering = ["email"]
    actions = ["appoint", "dismiss"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return User.objects.annotate(curates=Exists(User.objects.curators().filter(pk=OuterRef("pk"))))

    def lookup_allowed(self, lookup: str, value: Any, request: Any = None) -> bool:
        # Django lets an address filter by any column, which would spell out a password's hash.
        return lookup == Role.parameter_name

    @admin.display(boolean=True)
    def curator(self, user: Any) -> bool:
        return user.curates

    @admin.action(description="Appoint as curator")
    def appoint(self, request: HttpRequest, chosen: Any) -> Any:
        explanation = (
            "A curator can do all that you can here, sees who is behind anonymous entries, and has no quota."
        )
        return in_bulk(request, chosen, "Appoint", curators.appoint, explanation)

    @admin.action(description="Dismiss as curator")
    def dismiss(self, request: HttpRequest, chosen: Any) -> Any:
        return in_bulk(request, chosen, "Dismiss", curators.dismiss, "The account and its entries stay.")


class Fit(admin.SimpleListFilter):
    title = parameter_name = "fit"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("no", "No longer fits its truth")]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.exclude(misfit="") if self.value() else queryset


class SubmissionAdmin(ForCurators):
    list_display = ["method", "board", "owner", "status", "problem", "created"]
    fields = [
        "method",
        "board",
        "owner",
        "filename",
        "size",
        "sha256",
        "status",
        "error",
        "misfit",
        "created",
    ]
    list_select_related = ["board", "owner"]
    list_filter = [Fit, "status", "board"]
    search_fields = ["method", "owner__email", "id"]
    view_on_site = False

    def problem(self, submission: Any) -> str:
        return (submission.misfit or submission.error)[:200]
