from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from .base import ForCurators


class Fit(admin.SimpleListFilter):
    title = parameter_name = "fit"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("no", "No longer fits its truth")]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.exclude(rescore_error="") if self.value() else queryset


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
        "rescore_error",
        "created",
    ]
    list_select_related = ["board", "owner"]
    list_filter = [Fit, "status", "board"]
    search_fields = ["method", "owner__email", "id"]
    view_on_site = False

    def problem(self, submission: Any) -> str:
        return (submission.rescore_error or submission.error)[:200]
