"""One table across datasets: which rows of several boards are the same method."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from django.http import QueryDict
from django.urls import reverse
from django.utils.text import get_text_list

from leaderboard.core.errors import Refusal
from leaderboard.core.projection import public_entries
from leaderboard.models import Board
from leaderboard.models.entries import SETUP, Viewer
from leaderboard.reports.tables.query import TableQuery
from leaderboard.reports.tables.rows import Row
from leaderboard.reports.tables.selection import (
    Id,
    PrivateRow,
    chosen_rows,
    is_listed,
    parameter_values,
    parse_ids,
)

from .citation import cite_view
from .options import read_options
from .sheet import BoardRows, Sheet

LONGEST_NAME = 100
RowsOfMethod = list[Row | None]


def board_queries(viewer: Viewer, parameters: QueryDict) -> list[TableQuery]:
    """The view of each board that `board` names, in that order."""
    slugs = parameter_values(parameters.getlist("board"))
    boards = Board.objects.with_editions().in_bulk(slugs, field_name="slug")
    if unknown := [slug for slug in slugs if slug not in boards]:
        raise Refusal(f"There is no board “{unknown[0][:50]}”.", "not_found", 404)
    if len({board.protocol_key for board in boards.values()}) > 1:
        titles = get_text_list([boards[slug].title for slug in slugs], "and")
        raise Refusal(f"{titles} do not share their metrics. Choose boards of one protocol.", "invalid", 422)
    return [TableQuery(boards[slug], viewer, parameters) for slug in slugs]


def _identity(entry: Any, papers: Iterable[str]) -> Hashable:
    """What the rows, or public entries, of one method share. A name such as “Baseline” is not enough.

    Only what a row shows counts, so that sharing a line unmasks nobody.
    """
    credit, setup = frozenset(papers) or entry.authors or entry.id, (entry.features, entry.input_size)
    return entry.method.casefold(), credit, entry.origin, entry.outside_data is True, setup


def _row_identity(row: Row) -> Hashable:
    if isinstance(row, PrivateRow):
        return row.method
    return _identity(row, (paper.key for paper in row.refs)), row.waiting


def _match(tables: Sequence[Sequence[Any]], identity_of: Callable[[Any], Hashable]) -> list[list[Any]]:
    """Each line's row in each table. Those on most boards come first, and the viewer's own results last."""
    methods: dict[Hashable, list[tuple[int, Any]]] = defaultdict(list)
    for place, rows in enumerate(tables):
        for row in rows:
            methods[identity_of(row)].append((place, row))
    positions = {id(row): number for number, row in enumerate(chain(*tables))}

    def order(rows: list[Any]) -> tuple[bool, bool, int, int]:
        first, *_ = present = [row for row in rows if row]
        is_short = any(row.short for row in present)
        return isinstance(first, PrivateRow), is_short, -len(present), positions[id(first)]

    return sorted((line for rows in methods.values() for line in _lines(rows, len(tables))), key=order)


def _lines(placed: list[tuple[int, Any]], boards: int) -> list[list[Any]]:
    """One method's rows, each with its board's place, as a line for each kind of pre-training.

    Papers often state the pre-training for one dataset alone. A row without it joins the others if they
    name just one, and on other boards.
    """
    if len(placed) == 1:
        [(place, row)] = placed
        return [[None] * place + [row] + [None] * (boards - place - 1)]
    stated = {row.pretraining for _, row in placed} - {""}
    stating = {place for place, row in placed if row.pretraining}
    lines: dict[tuple[str, int], list[Any]] = {}
    seen: dict[tuple[str, int], int] = {}
    for place, row in placed:
        kind = min(stated) if len(stated) == 1 and place not in stating else row.pretraining
        # A method that stands on a board twice needs two lines.
        number = seen[kind, place] = seen.get((kind, place), 0) + 1
        lines.setdefault((kind, number), [None] * boards)[place] = row
    return list(lines.values())


def listed_methods(queries: list[TableQuery]) -> list[list[int | None]]:
    """The ids of each method's entries: enough for paging, and much quicker to find than whole rows."""
    fields = ("authors", "ref", "origin", "outside_data", "short", *SETUP)
    tables = [public_entries(query.entries().listed(), *fields) for query in queries]
    methods = _match(tables, lambda entry: _identity(entry, entry.ref.split()))
    return [[entry and entry.id for entry in entries] for entries in methods]


def on_every_board(methods: Sequence[list[int | None]], ids: list[Id]) -> list[Id]:
    """The ids, and the other entries of those of `listed_methods` that they name."""
    chosen = set(ids)
    others = (pk for entries in methods if chosen.intersection(entries) for pk in entries if pk)
    return list(dict.fromkeys([*ids, *others]))


def rows_of(
    queries: list[TableQuery], methods: Sequence[list[int | None]], but: list[Id]
) -> list[RowsOfMethod]:
    """Rows for some of `listed_methods`, leaving out the entries in `but`."""
    wanted = {pk for ids in methods for pk in ids if pk and pk not in but}
    rows: dict[int | None, Row] = {row.id: row for query in queries for row in query.rows(wanted)}
    return [found for ids in methods if any(found := [rows.get(pk) for pk in ids])]


def chosen_methods(queries: list[TableQuery], parameters: QueryDict) -> list[RowsOfMethod]:
    """Those that `entry` names, or else all. Under a `name`, the viewer's own results are one method."""
    tables = chosen_rows(queries, parse_ids(parameters.getlist("entry")))
    if len(name := parameters.get("name", "").strip()) > LONGEST_NAME:
        raise Refusal(f"Your method's name may have at most {LONGEST_NAME} characters.", "invalid", 422)

    def named(row: Row) -> Row:
        return replace(row, method=name) if name and isinstance(row, PrivateRow) else row

    return _match([list(map(named, rows)) for rows in tables], _row_identity)


def across_sheet(queries: list[TableQuery], methods: Sequence[RowsOfMethod], parameters: QueryDict) -> Sheet:
    slugs = [query.board.slug for query in queries]
    ids = parse_ids(parameters.getlist("entry"))
    # The cited address names the chosen rows too, as far as others can see them.
    public = {row.id for rows in methods for row in rows if row and is_listed(row)}.intersection(ids)
    citation = cite_view(
        "-".join(slugs),
        f"Results on {get_text_list([query.title for query in queries], 'and')}",
        reverse("across"),
        max(queries, key=lambda query: query.moment),
        filtered=not ids,
        board=",".join(slugs),
        entry=",".join(map(str, sorted(public))),
    )
    boards = [
        BoardRows(query.board_then, query.title, [rows[place] for rows in methods], query.shows_editions)
        for place, query in enumerate(queries)
    ]
    options = read_options(parameters, queries[0].board.protocol)
    return Sheet(citation.name, citation.title, boards, citation, options)
