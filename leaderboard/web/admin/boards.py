"""Datasets and boards."""

from typing import Any, ClassVar

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from leaderboard.models import Board
from leaderboard.services.boards import save_board
from scoring.protocols import PROTOCOLS

from .base import WHY, RecordedAdmin, RecordedForm


class DatasetAdmin(RecordedAdmin):
    list_display = ["name", "description"]
    fieldsets: ClassVar[Any] = [(None, {"fields": ["name", "description", "credit"]}), WHY]

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        if "_save" not in request.POST or "_popup" in request.POST:
            return super().response_add(request, obj, post_url_continue)
        self.message_user(request, f"Added the dataset {obj}. Now give it a board.", "success")
        return redirect(f"{reverse('admin:leaderboard_board_add')}?dataset={obj.pk}")


class BoardForm(RecordedForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        protocols = [self.instance.protocol] if self.instance.pk else PROTOCOLS.values()
        metrics = [(it.title, [(metric.key, metric.name) for metric in it.metrics]) for it in protocols]
        if field := self.fields.get("ranking_metric"):
            field.widget = forms.Select(choices=[("", "The usual one"), *metrics])

    def clean_slug(self) -> str:
        """Or “Corel5k” could stand beside “corel5k”."""
        return self.cleaned_data["slug"].lower()


class BoardAdmin(RecordedAdmin):
    form = BoardForm
    list_display = ["title", "slug", "dataset", "truth", "is_open", "review", "daily_quota"]
    fieldsets: ClassVar[Any] = [
        (None, {"fields": ["dataset", "title", "slug", "protocol_key", "description", "caveat"]}),
        ("Where the data comes from", {"fields": ["images_url", "labels_url"]}),
        ("Uploads", {"fields": ["is_open", "review", "quota", "listing_quota"]}),
        (
            "Challenge",
            {"fields": ["opens", "closes", "ranking_metric", "upload_cap", "rules", "late_entries"]},
        ),
        ("Until it has truth", {"fields": ["vocabulary_size", "no_truth_reason"]}),
        ("On the home page", {"fields": ["group", "position", "synthetic"]}),
        WHY,
    ]
    write = staticmethod(save_board)  # type: ignore[assignment]

    def get_queryset(self, request: HttpRequest) -> Any:
        return Board.objects.with_editions()

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Addresses hold the slug, and entries the protocol's figures."""
        frozen = ["opens", "closes", "ranking_metric"] if obj and obj.ranked else []
        return ["slug", "protocol_key", *frozen] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return {} if obj else {"slug": ["title"]}

    @admin.display(description="Truth")
    def truth(self, board: Board) -> str:
        editions = ", ".join(edition.name for edition in board.ready_editions)
        return format_html(
            '<a href="{}">{}</a>', reverse("admin:truth", args=[board.slug]), editions or "Upload"
        )

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        if "_save" not in request.POST:
            return super().response_add(request, obj, post_url_continue)
        self.message_user(request, f"Added the board {obj}. It takes uploads once it has truth.", "success")
        return redirect("admin:truth", obj.slug)
