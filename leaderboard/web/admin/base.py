"""The admin of anything that has a history: each write asks why, and can be undone."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db import models
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from leaderboard.core.audit import change, changing_tables
from leaderboard.models import User
from leaderboard.services import deletion
from leaderboard.web.requests import id_in

from .changes import log_page
from .confirmation import ask, why_field

WHY = ("This change", {"fields": ["why", "version"]})


class ForCurators(admin.ModelAdmin):
    """The site admits only curators, and a superuser may do no more here than they."""

    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": str(self.opts.verbose_name_plural).capitalize()})


class RecordedForm(forms.ModelForm):
    why = why_field()
    version = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["version"] = (
            str(self.instance.history.latest("history_id").pk) if self.instance.pk else ""
        )

    def clean(self) -> dict[str, Any]:
        super().clean()
        if self.cleaned_data.get("version", "") != self.initial["version"]:
            raise ValidationError(
                "This has been changed since you opened it. Open it again, and redo your edit."
            )
        for name, value in self.cleaned_data.items():
            if isinstance(value, str):
                self.cleaned_data[name] = value.replace("\r\n", "\n")
        return self.cleaned_data

    def values(self) -> dict[str, Any]:
        """What the curator has changed."""
        stored = type(self.instance).objects.filter(pk=self.instance.pk).first()
        own = {field.name for field in self.instance._meta.fields} & self.cleaned_data.keys()
        return {
            name: self.cleaned_data[name]
            for name in own
            if not stored or getattr(stored, name) != self.cleaned_data[name]
        }


class RecordedAdmin(ForCurators):
    form = RecordedForm
    formfield_overrides = {
        models.TextField: {"widget": forms.Textarea({"rows": 4, "class": "vLargeTextField"})},
        models.URLField: {"assume_scheme": "https"},
    }

    def has_add_permission(self, request: HttpRequest) -> bool:
        return True

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(obj) and not deletion.obstacle_to_deleting(obj)

    def view_on_site(self, obj: Any) -> Any:
        return obj.get_absolute_url() if hasattr(obj, "get_absolute_url") else None

    def changeform_view(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        if request.method != "POST":
            return super().changeform_view(request, *args, **kwargs)
        # Nothing may change between the form's checks and its write.
        with changing_tables(request.user):
            return super().changeform_view(request, *args, **kwargs)

    def save_model(self, request: Any, obj: Any, form: Any, stored: bool) -> None:
        if values := form.values():
            self.write(obj, request.user, form.cleaned_data["why"], **values)

    @staticmethod
    def write(thing: Any, by: User, why: str, /, **values: object) -> object:
        """Store the form's values. A model whose writes have consequences puts its service here."""
        return change(thing, by, why, **values)

    def delete_view(self, request: Any, object_id: str, extra_context: Any = None) -> HttpResponse:
        if not (thing := self.get_object(request, object_id)):
            raise Http404
        deletion.require_deletable(thing)
        act = partial(deletion.delete, thing, request.user)
        back = reverse(f"admin:leaderboard_{self.opts.model_name}_changelist")
        explanation = "You can undo this under Changes."
        if question := ask(request, f"Delete “{thing}”", act, back=back, explanation=explanation):
            return question
        messages.success(request, f"Deleted “{thing}”.")
        return redirect(back)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        records = self.model.history.filter(id=id_in(object_id) or 0)
        if not (latest := records.order_by("history_id").last()):
            raise Http404
        return log_page(request, f"History of “{latest.instance}”", [records])
