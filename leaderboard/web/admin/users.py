"""Accounts. Curators change their roles and suspend them, and edit nothing else."""

from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef
from django.http import HttpRequest

from leaderboard.models import User
from leaderboard.services import accounts

from .base import ForCurators
from .confirmation import FOR_OWNERS, in_bulk, why_field


class Role(admin.SimpleListFilter):
    title = parameter_name = "role"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("curator", "Curators"), ("suspended", "Suspended")]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        if self.value() == "suspended":
            return queryset.filter(is_active=False)
        return queryset.filter(curates=True) if self.value() else queryset


class UserAdmin(ForCurators):
    list_display = ["email", "curator", "standing", "date_joined"]
    fields = ["email", "curator", "standing", "date_joined", "last_login"]
    list_filter = [Role]
    search_fields = ["email"]
    ordering = ["email"]
    actions = ["appoint", "dismiss", "suspend", "reinstate"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return User.objects.annotate(curates=Exists(User.objects.curators().filter(pk=OuterRef("pk"))))

    def lookup_allowed(self, lookup: str, value: Any, request: Any = None) -> bool:
        # Django lets an address filter by any column, which would spell out a password's hash.
        return lookup == Role.parameter_name

    @admin.display(boolean=True)
    def curator(self, user: Any) -> bool:
        return user.curates

    @admin.display(ordering="is_active")
    def standing(self, user: User) -> str:
        return "Active" if user.is_active else "Suspended"

    @admin.action(description="Appoint as curator")
    def appoint(self, request: HttpRequest, chosen: Any) -> Any:
        explanation = (
            "A curator can do all that you can here, sees who is behind anonymous entries, and has no quota."
        )
        return in_bulk(request, chosen, "Appoint", accounts.appoint, explanation)

    @admin.action(description="Dismiss as curator")
    def dismiss(self, request: HttpRequest, chosen: Any) -> Any:
        return in_bulk(request, chosen, "Dismiss", accounts.dismiss, "The account and its entries stay.")

    @admin.action(description="Suspend")
    def suspend(self, request: HttpRequest, chosen: Any) -> Any:
        explanation = (
            "A suspended account is signed out, and can neither sign in nor use its tokens. "
            "Its entries stay in their tables and can still win a challenge, unless you hide or disqualify "
            "them."
        )
        return in_bulk(request, chosen, "Suspend", accounts.suspend, explanation, why=why_field(FOR_OWNERS))

    @admin.action(description="Reinstate")
    def reinstate(self, request: HttpRequest, chosen: Any) -> Any:
        explanation = "The account can sign in again. Its old sessions and tokens never work again."
        return in_bulk(
            request, chosen, "Reinstate", accounts.reinstate, explanation, why=why_field(FOR_OWNERS)
        )
