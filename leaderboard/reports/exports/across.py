"""One table across datasets: which rows of several boards are the same method."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from django.http import QueryDict
from django.urls import reverse
from django.utils.text import get_text_list

from leaderboard.core.errors import Refusal
from leaderboard.models import Board
from leaderboard.models.entries import Viewer
from leaderboard.reports.rows import SETUP, Row
from leaderboard.reports.selection import PrivateRow, chosen_rows, is_listed, listed_values, parse_ids
from leaderboard.reports.table_query import TableQuery

from .citation import cite_view
from .layout import read_layout
from .sheet import BoardRows, Sheet

LONGEST_NAME = 100
RowsOfMethod = list[Row | None]


def board_queries(viewer: Viewer, parameters: QueryDict) -> list[TableQuery]:
    """The view of each board that `board` names, in that order."""
    slugs = listed_values(parameters.getlist("board"))
    boards = Board.objects.with_editions().in_bulk(slugs, field_name="slug")
    if unknown := [slug for slug in slugs if slug not in boards]:
        raise Refusal(f"There is no board “{unknown[0][:50]}”.", "not_found", 404)
    if len({board.protocol_key for board in boards.values()}) > 1:
        titles = get_text_list([boards[slug].title for slug in slugs], "and")
        raise Refusal(f"{titles} do not share their metrics. Choose boards of one protocol.", "invalid", 422)
    return [TableQuery(boards[slug], viewer, parameters) for slug in slugs]


def _identity(row: Row) -> Hashable:
    """What rows of one method share. A name such as “Baseline” is not enough, unless both are the viewer's.

    Only what a row shows counts, so that sharing a line unmasks nobody.
    """
    if isinstance(row, PrivateRow):
        return row.method
    credit = frozenset(paper.key for paper in row.refs) or row.authors or row.id
    setup = [getattr(row, key) for key in SETUP]
    return row.method.casefold(), credit, row.origin, row.waiting, row.outside_data is True, *setup


def match_methods(tables: Sequence[Sequence[Row]]) -> list[RowsOfMethod]:
    """Each method's row in each table. Those on most boards come first, and the viewer's own results last."""
    methods: dict[tuple[Hashable, int], RowsOfMethod] = defaultdict(lambda: [None] * len(tables))
    for place, rows in enumerate(tables):
        # A method that stands on a board twice needs two lines.
        seen: dict[Hashable, int] = defaultdict(int)
        for row in rows:
            identity = _identity(row)
            methods[identity, seen[identity]][place] = row
            seen[identity] += 1

    def order(rows: RowsOfMethod) -> tuple[bool, bool, int]:
        present = [row for row in rows if row]
        return isinstance(present[0], PrivateRow), any(row.short for row in present), -len(present)

    return sorted(methods.values(), key=order)


def chosen_methods(queries: list[TableQuery], parameters: QueryDict) -> list[RowsOfMethod]:
    """Those that `entry` names, or else all. Under a `name`, the viewer's own results are one method."""
    tables = chosen_rows(queries, parse_ids(parameters.getlist("entry")))
    if len(name := parameters.get("name", "").strip()) > LONGEST_NAME:
        raise Refusal(f"Your method's name may have at most {LONGEST_NAME} characters.", "invalid", 422)

    def named(row: Row) -> Row:
        return replace(row, method=name) if name and isinstance(row, PrivateRow) else row

    return match_methods([list(map(named, rows)) for rows in tables])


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
    layout = read_layout(parameters, queries[0].board.protocol)
    return Sheet(citation.name, citation.title, boards, citation, layout)
