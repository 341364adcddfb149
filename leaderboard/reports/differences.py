"""Two versions of something, field by field, in words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.utils.text import capfirst

from leaderboard.models import Entry, Reference
from leaderboard.services.literature.figures import figures_in_words
from leaderboard.services.references import by_key, cited_keys

LABELS = {"printed": "Figures", "ref": "Ref.", "src": "Src.", "proposed": "Proposed edit"}
Values = Mapping[str, Any]


@dataclass(frozen=True)
class Difference:
    label: str
    before: str
    after: str


def paper_in_words(paper: Reference) -> str:
    links = " ".join(dict.fromkeys([paper.link, paper.url]))
    return f"{', '.join(paper.names)}. {paper.title}. {paper.source}. {links}".strip()


def differences(model: type[models.Model], pairs: list[tuple[Values, Values]]) -> list[list[Difference]]:
    """For each (before, after), the fields of `after` that differ, with papers spelled out. One query."""
    papers = by_key(key for pair in pairs for values in pair for key in cited_keys(values))

    def label(name: str) -> str:
        return LABELS.get(name) or str(capfirst(model._meta.get_field(name).verbose_name))  # type: ignore[union-attr]

    def spell(name: str, value: Any) -> str:
        if value in (None, "", {}):
            return ""
        if isinstance(value, bool):
            return "yes" if value else "no"
        if name in ("ref", "src"):
            return "\n".join(paper_in_words(papers[key]) if key in papers else key for key in value.split())
        if name == "proposed":
            return "\n".join(f"{label(part)}: {spell(part, text) or '–'}" for part, text in value.items())
        if name == "state":
            return Entry.State(value).label
        return figures_in_words(value) if name == "printed" else str(value)

    return [
        [
            Difference(label(name), spell(name, before.get(name)), spell(name, value))
            for name, value in after.items()
            if value != before.get(name) and (before or spell(name, value))
        ]
        for before, after in pairs
    ]
