"""Reading and filling a table."""

from django.contrib.auth.models import AnonymousUser

from leaderboard.core.audit import changing_tables, save_entries
from leaderboard.models import Board, Entry
from leaderboard.reports.tables.page import table_page
from leaderboard.reports.tables.query import TableQuery


def rows(slug, viewer=None, **parameters):
    query = TableQuery(Board.objects.get(slug=slug), viewer or AnonymousUser(), parameters)
    return table_page(query, parameters.get("page", 1)).rows


def methods(slug, viewer=None, **parameters):
    return [row.method for row in rows(slug, viewer, **parameters)]


def report(board, method, **printed):
    entry = Entry(board=board, origin="reported", state="listed", method=method, printed=printed)
    return set_entry(entry, None, "Test")


def set_entry(entry, by, why, **values):
    """Record any values on an entry, whether or not a transition leads to them."""
    with changing_tables():
        if entry.pk:
            entry.refresh_from_db()
        for name, value in values.items():
            setattr(entry, name, value)
        save_entries([entry], "EDIT", by, why)
    return entry
