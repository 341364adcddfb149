"""How the site says no, alike on a page and in the API."""

import errno

from django.core.exceptions import NON_FIELD_ERRORS
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render


def wants_json(request: HttpRequest) -> bool:
    return request.path.startswith("/api/v1") or request.headers.get("Accept") == "application/json"


class Refusal(Exception):
    """A request that cannot be granted, with the reason in words for whoever made it."""

    def __init__(
        self,
        message: str,
        code: str = "conflict",
        status: int = 409,
        *,
        fields: dict[str, list[str]] | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message, self.code, self.status = message, code, status
        self.fields = fields or {}
        self.retry_after = retry_after

    def response(self, request: HttpRequest) -> HttpResponse:
        response: HttpResponse
        if wants_json(request):
            error = {"code": self.code, "message": self.message, "fields": self.fields}
            response = JsonResponse({"error": error}, status=self.status)
        else:
            response = render(request, "refusal.html", {"refusal": self}, status=self.status)
        if self.retry_after is not None:
            response["Retry-After"] = self.retry_after
        return response


def invalid(form: BaseForm) -> Refusal:
    """A form's errors as a refusal."""
    fields = {name: [str(error) for error in errors] for name, errors in form.errors.items()}
    lines = [
        " ".join(errors) if name == NON_FIELD_ERRORS else f"{form[name].label}: {' '.join(errors)}"
        for name, errors in fields.items()
    ]
    return Refusal("\n".join(lines), "invalid", 422, fields=fields)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "There is nothing at this address, or it is private to another account."
    return Refusal(message, "not_found", 404).response(request)


def is_disk_full(error: BaseException | None) -> bool:
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(error, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(error, "pgcode", None) == "53100"
        or is_disk_full(error.__cause__)
    )
