"""Accounts and their uploads: to look at, not to edit."""

from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef
from django.http import HttpRequest

from leaderboard.models import User
from leaderboard.services import accounts

from .base import ForCurators
from .confirmation import in_bulk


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
        return in_bulk(request, chosen, "Appoint", accounts.appoint, explanation)

    @admin.action(description="Dismiss as curator")
    def dismiss(self, request: HttpRequest, chosen: Any) -> Any:
        return in_bulk(request, chosen, "Dismiss", accounts.dismiss, "The account and its entries stay.")
