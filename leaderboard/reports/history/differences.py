"""Two versions of something, field by field, in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.utils.text import capfirst

from leaderboard.models import Board, Entry, Reference
from leaderboard.reports.tables.snapshot import PRESENT
from leaderboard.services.literature.figures import figures_in_words
from leaderboard.services.literature.references import keys_among

LABELS = {
    "printed": "Figures",
    "ref": "Ref.",
    "src": "Src.",
    "proposed": "Waiting edit",
    "verdict": "Reason given",
}
Values = Mapping[str, Any]


@dataclass(frozen=True)
class Difference:
    label: str
    before: str
    after: str


def paper_in_words(paper: Reference) -> str:
    links = " ".join(dict.fromkeys([paper.link, paper.url]))
    return f"{', '.join(paper.names)}. {paper.title}. {paper.source}. {links}".strip()


def differences(versions: Sequence[tuple[models.Model, Values, Values]]) -> list[list[Difference]]:
    """For each thing with values before and after, the fields that differ, with papers spelled out."""
    papers = PRESENT.references(key for _, *pair in versions for values in pair for key in keys_among(values))
    protocols = {board.pk: board.protocol for board in Board.objects.only("protocol_key")}

    def spell(thing: Any, name: str, value: Any) -> str:
        if value in (None, "", {}):
            return ""
        if isinstance(value, bool):
            return "yes" if value else "no"
        if name in ("ref", "src"):
            return "\n".join(paper_in_words(papers[key]) if key in papers else key for key in value.split())
        if name == "proposed":
            return "\n".join(
                f"{_label(thing, part)}: {spell(thing, part, text) or '–'}" for part, text in value.items()
            )
        if name == "state":
            return Entry.State(value).label
        if name.endswith("_id"):
            return f"no. {value}"
        return figures_in_words(value, protocols[thing.board_id]) if name == "printed" else str(value)

    return [
        [
            Difference(_label(thing, name), spell(thing, name, before.get(name)), spell(thing, name, value))
            for name, value in after.items()
            if value != before.get(name) and (before or spell(thing, name, value))
        ]
        for thing, before, after in versions
    ]


def _label(thing: Any, name: str) -> str:
    return LABELS.get(name) or str(capfirst(thing._meta.get_field(name).verbose_name))
