"""What an owner says about an entry, checked by the same forms as on the pages."""

from typing import Any, TypeVar

from ninja import Field, Schema
from pydantic import ConfigDict

from ..entries.forms import DetailsForm
from ..refusals import Refusal, invalid

F = TypeVar("F", bound=DetailsForm)


class Details(Schema):
    """Whatever is left out stays as it is."""

    # A misspelt `anonymous` must not publish a name.
    model_config = ConfigDict(extra="forbid")

    method: str | None = None
    authors: str | None = Field(None, description="Your name or team.")
    description: str | None = None
    code_url: str | None = None
    outside_data: bool | None = Field(None, description="Whether outside training data was used.")
    bibtex: str | None = Field(None, description="The paper. Or give the paper_ fields.")
    paper_title: str | None = None
    paper_authors: str | None = None
    paper_year: int | None = None
    paper_venue: str | None = None
    paper_url: str | None = None
    anonymous: bool | None = Field(
        None, description="Scored rows: hide your name, paper and code link; false reveals them."
    )
    unpublished: bool | None = Field(None, description="Scored rows: remove the paper.")
    figures: dict[str, Any] | None = Field(
        None, description='Reported rows: numbers by metric key. Send "0.30" as text to keep its digits.'
    )
    ref_bibtex: str | None = Field(
        None, description="Reported rows: the paper that describes the method, if it is another."
    )


def typed(details: Details | None) -> dict[str, Any]:
    """The details as a form's data."""
    data = details.model_dump(exclude_none=True) if details else {}
    return {**data.pop("figures", {}), **data}


def checked(form: F, details: Details | None) -> F:
    if unknown := sorted(typed(details).keys() - form.fields.keys()):
        fields = {name: ["This entry has no such field."] for name in unknown}
        raise Refusal(f"This entry takes no {', '.join(unknown)}.", "invalid", 422, fields=fields)
    if not form.is_valid():
        raise invalid(form)
    return form
