from typing import Any, ClassVar

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AdminTextInputWidget
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from leaderboard.models import Reference
from leaderboard.reports.differences import paper_in_words
from leaderboard.services import references
from leaderboard.services.literature.bibtex import bare_doi
from leaderboard.services.references import find_duplicate, free_key
from leaderboard.web.forms.papers import author_lines

from .base import WHY, RecordedAdmin, RecordedForm
from .confirmation import in_bulk, kept_field


class ReferenceForm(RecordedForm):
    doi = forms.CharField(label="DOI", required=False, max_length=200, widget=AdminTextInputWidget)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if key := self.fields.get("key"):
            key.required, key.help_text = False, "Made from author and year if left empty. It never changes."

    def clean_doi(self) -> str:
        return bare_doi(self.cleaned_data["doi"])

    def clean_authors(self) -> str:
        typed = self.cleaned_data["authors"].replace("\r\n", "\n")
        # A stored line, such as an institution's name, is not read again.
        stored = self.instance.authors.splitlines()
        lines = (
            line if line in stored else author_lines(line) for line in typed.splitlines() if line.strip()
        )
        return "\n".join(lines)

    def clean(self) -> dict[str, Any]:
        data = super().clean()
        if self.instance.pk or self.errors:
            return data
        paper = Reference(**{name: data[name] for name in ("title", "doi", "authors", "year")})
        if duplicate := find_duplicate(paper, references.current_references()):
            raise ValidationError(f"This paper is here already, as {duplicate.key}.")
        data["key"] = data["key"] or free_key(paper)
        if Reference.objects.filter(key__iexact=data["key"]).exists():
            self.add_error("key", "Another reference has this key.")
        return data


class Showing(admin.SimpleListFilter):
    title, parameter_name = "standing", "show"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("duplicates", "Same DOI or title"), ("merged", "Merged into another")]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        if self.value() == "duplicates":
            return queryset.filter(pk__in=references.duplicated())
        return queryset.filter(merged_into__isnull=self.value() != "merged")


class ReferenceAdmin(RecordedAdmin):
    form = ReferenceForm
    list_display = ["key", "title", "who", "doi"]
    list_filter = [Showing, "kind"]
    search_fields = ["key", "title", "authors", "doi"]
    ordering = ["title", "id"]
    actions = ["merge"]
    fieldsets: ClassVar[Any] = [
        (None, {"fields": ["key", "kind", "title", "authors", "year", "doi", "url"]}),
        ("Where it appeared", {"fields": ["venue", "volume", "number", "pages", "address"]}),
        WHY,
    ]
    write = staticmethod(references.edit_reference)  # type: ignore[assignment]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["key"] if obj else []

    @admin.display(description="Authors", ordering="year")
    def who(self, reference: Reference) -> str:
        return reference.short

    @admin.action(description="Merge duplicates")
    def merge(self, request: HttpRequest, chosen: Any) -> Any:
        if not 1 < chosen.count() <= self.list_per_page:
            return self.message_user(request, f"Tick 2 to {self.list_per_page} references to merge.", "error")
        kept = kept_field(chosen, lambda paper: f"{paper.key}: {paper_in_words(paper)}")
        explanation = "Entries will cite the one that you keep. The other keys go on working in past tables."
        return in_bulk(request, chosen, "Merge", references.merge, explanation, kept=kept)
