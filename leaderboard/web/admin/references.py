"""Adding, editing and merging references."""

from typing import Any, ClassVar

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AdminTextInputWidget
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from leaderboard.models import Reference
from leaderboard.reports.history.differences import paper_in_words
from leaderboard.services.literature import references
from leaderboard.services.literature.authors import author_lines
from leaderboard.services.literature.bibtex import bare_doi

from .base import WHY, RecordedAdmin, RecordedForm
from .confirmation import in_bulk, kept_field


class ReferenceForm(RecordedForm):
    doi = forms.CharField(label="DOI", required=False, max_length=200, widget=AdminTextInputWidget)
    anyway = forms.BooleanField(label="Add it even if it is like a stored paper", required=False)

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
            line if line in stored else author_lines(line, bibtex=True)
            for line in typed.splitlines()
            if line.strip()
        )
        return "\n".join(lines)

    def clean(self) -> dict[str, Any]:
        data = super().clean()
        if self.instance.pk or self.errors:
            return data
        paper = Reference(**{name: data[name] for name in references.CONTENT})
        if alike := references.LikelyDuplicates(references.current_references()).of(paper):
            if references.content_of(alike[0]) == references.content_of(paper):
                raise ValidationError(f"This paper is here already, as {alike[0].key}.")
            if not data["anyway"]:
                raise ValidationError(
                    f"This paper may be here already, as {alike[0].key}: {paper_in_words(alike[0])} "
                    "If yours is another, tick the box at the end."
                )
        data["key"] = data["key"] or references.free_key(paper)
        if Reference.objects.filter(key__iexact=data["key"]).exists():
            self.add_error("key", "Another reference has this key.")
        return data


class Showing(admin.SimpleListFilter):
    title, parameter_name = "standing", "show"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("duplicates", "Likely duplicates"), ("merged", "Merged into another")]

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

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.fieldsets if obj else [*self.fieldsets, (None, {"fields": ["anyway"]})]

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
