"""How the site says no. `web.errors` turns a refusal into a page or into JSON."""

import errno

from django.core.exceptions import NON_FIELD_ERRORS
from django.forms import BaseForm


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


def invalid(form: BaseForm) -> Refusal:
    """A form's errors as a refusal."""
    fields = {name: [str(error) for error in errors] for name, errors in form.errors.items()}
    lines = [
        " ".join(errors) if name == NON_FIELD_ERRORS else f"{form[name].label}: {' '.join(errors)}"
        for name, errors in fields.items()
    ]
    return Refusal("\n".join(lines), "invalid", 422, fields=fields)


def is_disk_full(error: BaseException | None) -> bool:
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(error, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(error, "pgcode", None) == "53100"
        or is_disk_full(error.__cause__)
    )
