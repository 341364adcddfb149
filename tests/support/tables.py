"""Reading and filling a table."""

from django.contrib.auth.models import AnonymousUser

from leaderboard.core.audit import change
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
    return change(entry, None, "Test")
