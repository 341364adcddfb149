"""The curators' site: Django's admin, with pages of its own."""

from typing import Any

from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import path

from leaderboard.models import Board, Dataset, Entry, Reference, Submission, User
from leaderboard.web.pages.challenges import export_contacts
from leaderboard.web.repeats import once

from . import changes, imports, overview, review, truth
from .boards import BoardAdmin, DatasetAdmin
from .entries import EntryAdmin
from .public_benchmarks import public_benchmarks
from .references import ReferenceAdmin
from .submissions import SubmissionAdmin
from .users import UserAdmin


class CurationSite(admin.AdminSite):
    site_header = site_title = "AnnoBoard curation"
    index_title = "Overview"
    enable_nav_sidebar = False

    def get_urls(self) -> list[Any]:
        pages: list[tuple[str, Any, str]] = [
            ("review/", review.queue, "review"),
            ("changes/", changes.changes, "changes"),
            ("changes/<int:pk>/undo/", changes.undo_page, "undo"),
            ("import/rows/", imports.rows, "import_rows"),
            ("import/bibtex/", imports.bibtex, "import_bibtex"),
            ("challenges/<slug:slug>/contacts.csv", export_contacts, "ranking_contacts"),
            ("public-benchmarks/", public_benchmarks, "public_benchmarks"),
            ("truth/<slug:slug>/", truth.board_truth, "truth"),
            ("truth-previews/<slug:slug>/<uuid:pk>/", truth.preview, "truth_preview"),
            ("truth/<slug:slug>/<slug:name>/<slug:action>/", truth.edition_action, "edition_action"),
        ]
        own = [path(route, self.admin_view(view), name=name) for route, view, name in pages]
        return [*own, *super().get_urls()]

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        return super().admin_view(once(view), cacheable)

    def index(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().index(request, overview.to_do())

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> Any:
        return redirect("admin:index")

    # One way to sign in and to change a password, with one set of rate limits.
    def login(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return secure_admin_login(super().login)(request)

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("account_change_password")


site = CurationSite()
site.disable_action("delete_selected")
site.register(Entry, EntryAdmin)
site.register(Reference, ReferenceAdmin)
site.register(Board, BoardAdmin)
site.register(Dataset, DatasetAdmin)
site.register(Submission, SubmissionAdmin)
site.register(User, UserAdmin)
