"""The site's initial content: boards, published results and their references."""

import csv
import tomllib
from pathlib import Path

from ..changes import change, changing_tables
from ..models import Board, Dataset, Entry, Seeded
from ..truth.importing import DEFAULT_EDITION, import_truth
from ..truth.sandbox import sandbox_benchmark
from .bibtex import parse_bibtex

PUBLISHED = Path(__file__).parent / "published"
WHY = "Initial content"


def first_time(key: str) -> bool:
    return Seeded.objects.get_or_create(key=key)[1]


def _read(name: str) -> str:
    return (PUBLISHED / name).read_text(encoding="utf-8")


def seed() -> None:
    """Load it once. What curators later edit, rename or hide stays as they left it."""
    with changing_tables():
        if not first_time("literature"):
            return
        content = tomllib.loads(_read("boards.toml"))
        datasets = {
            name: change(Dataset(name=name, **values), None, WHY)
            for name, values in content["datasets"].items()
        }
        boards = {}
        for position, (slug, values) in enumerate(content["boards"].items(), 1):
            values = {"position": position, **values, "dataset": datasets[values["dataset"]]}
            boards[slug] = change(Board(slug=slug, **values), None, WHY)
        for reference in parse_bibtex(_read("references.bib")):
            change(reference, None, WHY)
        for name in ("annotation.csv", "categorization.csv"):
            for row in csv.DictReader(_read(name).splitlines()):
                board = boards[row["board"]]
                entry = Entry(
                    board=board,
                    origin=Entry.Origin.REPORTED,
                    state=Entry.State.LISTED,
                    printed={m.key: row[m.key] for m in board.protocol.metrics if row.get(m.key)},
                    **{field: row.get(field, "") for field in ("method", "ref", "src", "note")},
                )
                change(entry, None, WHY)
        import_truth(boards["sandbox"], DEFAULT_EDITION, sandbox_benchmark(), hidden=False, why=WHY)
