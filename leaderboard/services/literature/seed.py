"""The content that comes with the site: boards, published results and their references.

A piece is added unless the history shows that the site has had it. An upgrade therefore brings what is new,
and leaves alone whatever curators have edited or removed.
"""

import csv
import hashlib
import tomllib
from copy import copy
from pathlib import Path
from typing import Any

from leaderboard.core.audit import change, first_time, recording
from leaderboard.models import Board, Dataset, Entry, Reference
from leaderboard.models.boards import DEFAULT_EDITION
from leaderboard.models.entries import cited_keys
from leaderboard.services.lifecycle import Transition, apply
from leaderboard.services.truth.editions import import_truth

from .bibtex import parse_bibtex
from .duplicates import KnownResults
from .references import free_key
from .reported import reported_entry
from .sandbox import sandbox_benchmark

PUBLISHED = Path(__file__).parent / "published"
WHY = "Initial content"
# Settings that an upgrade fills in on an existing board, unless the board has ever had a value there.
FILLED_IN = ("group", "caveat", "images_url", "labels_url")


def seed() -> None:
    files = {path.name: path.read_text(encoding="utf-8") for path in sorted(PUBLISHED.iterdir())}
    with recording("Added", None, WHY):
        if not first_time(f"literature {hashlib.sha256(repr(files).encode()).hexdigest()}"):
            return
        boards = _add_boards(tomllib.loads(files["boards.toml"]))
        tables = (csv.DictReader(text.splitlines()) for name, text in files.items() if name.endswith(".csv"))
        rows = [row for table in tables for row in table if row["board"] in boards]
        known = KnownResults(Entry.history.filter(state=Entry.State.LISTED, board__in=boards.values()))
        entries = [entry for row in rows if (entry := _entry(boards[row["board"]], row)) not in known]
        _add_references(entries, parse_bibtex(files["references.bib"]))
        apply(Transition.ADD, entries, None, WHY)


def published_board(slug: str, protocol_key: str) -> Board | None:
    """The site's copy of a board that comes with it."""
    return Board.objects.filter(slug__in=_slugs(slug, protocol_key), protocol_key=protocol_key).first()


def _slugs(slug: str, protocol_key: str) -> list[str]:
    """The second is used where curators have given the first to a board under another protocol."""
    return [slug, f"{slug}-{protocol_key}"]


def _add_boards(content: dict[str, Any]) -> dict[str, Board]:
    """By their slugs in the published files. A board that curators have deleted is left out."""
    boards = {}
    for position, (slug, values) in enumerate(content["boards"].items(), 1):
        protocol_key = values["protocol_key"]
        slugs = _slugs(slug, protocol_key)
        past = list(Board.history.filter(slug__in=slugs, protocol_key=protocol_key))
        if board := published_board(slug, protocol_key):
            never_set = [name for name in FILLED_IN if not any(getattr(record, name) for record in past)]
            if new := {name: values[name] for name in never_set if name in values}:
                change(board, None, WHY, **new)
            boards[slug] = board
        elif not past and (free := [each for each in slugs if not Board.objects.filter(slug=each).exists()]):
            name = values["dataset"]
            dataset = Dataset.objects.filter(name=name).first()
            dataset = dataset or change(Dataset(name=name, **content["datasets"][name]), None, WHY)
            board = Board(**{"slug": free[0], "position": position, **values, "dataset": dataset})
            boards[slug] = change(board, None, WHY)
            if board.synthetic:
                import_truth(board, DEFAULT_EDITION, sandbox_benchmark(), hidden=False, why=WHY)
    return boards


def _entry(board: Board, row: dict[str, str]) -> Entry:
    entry = reported_entry(board, row)
    entry.printed = {metric.key: row[metric.key] for metric in board.protocol.metrics if row.get(metric.key)}
    return entry


def _add_references(entries: list[Entry], papers: list[Reference]) -> None:
    """Store the papers that the new entries cite, and give the entries the keys that those have here."""
    cited = set(cited_keys(entries))
    keys = {paper.key: _stored(paper).key for paper in papers if paper.key in cited}
    for entry in entries:
        entry.ref, entry.src = (
            " ".join(keys[key] for key in each.split()) for each in (entry.ref, entry.src)
        )


def _stored(paper: Reference) -> Reference:
    if not (holder := Reference.objects.filter(key__iexact=paper.key).first()):
        return change(paper, None, WHY)
    if holder.history.filter(title__iexact=paper.title).exists():
        return holder.merged_into or holder
    # Curators have given its key to another paper.
    return change(copy(paper), None, WHY, key=free_key(paper))
