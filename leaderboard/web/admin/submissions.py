"""Every upload, with its file and the figures of each part. Curators alone see unlisted held-back figures."""

from typing import Any
from uuid import UUID

from django.contrib import admin
from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils.html import format_html

from leaderboard.core.errors import Refusal
from leaderboard.core.storage import reaching_storage
from leaderboard.models import Part, Submission
from leaderboard.reports.results import main_cell
from leaderboard.reports.tables.rows import result_cells
from leaderboard.services.submissions import with_results

from .base import ForCurators


class Fit(admin.SimpleListFilter):
    title = parameter_name = "fit"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("no", "No longer fits its truth")]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.exclude(rescore_error="") if self.value() else queryset


class SubmissionAdmin(ForCurators):
    list_display = ["method", "board", "owner", "status", "feedback", "if_listed", "problem", "created"]
    fields = [
        "method",
        "board",
        "edition",
        "owner",
        "file",
        "size",
        "sha256",
        "created",
        "status",
        "problem",
        "figures",
    ]
    list_filter = [Fit, "status", "board"]
    search_fields = ["method", "owner__email", "id"]
    view_on_site = False

    def get_queryset(self, request: HttpRequest) -> Any:
        return with_results(Submission.objects.select_related("owner"))

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(self.file_view)
        return [path("<uuid:pk>/file/", view, name="leaderboard_submission_file"), *super().get_urls()]

    def file_view(self, request: HttpRequest, pk: UUID) -> FileResponse:
        submission = get_object_or_404(Submission, pk=pk)
        try:
            with reaching_storage():
                file = default_storage.open(submission.path)
        except FileNotFoundError as error:
            raise Refusal("This file is no longer stored.", "not_found", 404) from error
        name = submission.filename or str(submission.pk)
        return FileResponse(file, as_attachment=True, filename=name, content_type="application/octet-stream")

    def file(self, submission: Submission) -> str:
        address = reverse("admin:leaderboard_submission_file", args=[submission.pk])
        return format_html('<a href="{}">Download {}</a>', address, submission.filename or "the file")

    def problem(self, submission: Submission) -> str:
        return (submission.rescore_error or submission.error)[:500] or self.get_empty_value_display()

    def feedback(self, submission: Submission) -> str | None:
        evaluation = submission.evaluation
        return (
            main_cell(submission.board.protocol, evaluation).text
            if evaluation and evaluation.part == Part.FEEDBACK
            else None
        )

    @admin.display(description="If listed")
    def if_listed(self, submission: Submission) -> str | None:
        if not submission.listed_evaluation:
            return None
        cell = main_cell(submission.board.protocol, submission.listed_evaluation)
        return f"{cell.metric.name} {cell.text}"

    def figures(self, submission: Submission) -> str:
        both = dict.fromkeys(filter(None, [submission.evaluation, submission.listed_evaluation]))
        columns = [result_cells(submission.board.protocol, evaluation) for evaluation in both]
        context = {"evaluations": both, "lines": list(zip(*columns, strict=True)), "submission": submission}
        return render_to_string("admin/curation/submission_figures.html", context)
