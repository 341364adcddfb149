"""No page, export or chart makes more queries for more entries."""

import pytest
from django.core.cache import caches
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from leaderboard.core.times import as_of_text
from leaderboard.models import Entry, Submission
from leaderboard.reports.exports.formats import FORMATS
from tests.support.crowds import make_crowd
from tests.support.making import browser_of, make_board, make_result

BOARD = "/boards/sandbox"


def query_counts(client, addresses):
    counts = {}
    for address in addresses:
        caches["pages"].clear()
        with CaptureQueriesContext(connection) as queries:
            now = as_of_text(timezone.now())
            assert client.get(address.replace("NOW", now)).status_code == 200, address
        counts[address] = len(queries)
    return counts


@pytest.mark.parametrize("signed_in", [False, True])
def test_queries_do_not_grow_with_the_entries(user, sandbox, signed_in):
    other = make_board("other")

    def add(count):
        entries = make_crowd(sandbox, count) + make_crowd(other, count)
        Entry.objects.filter(pk__in=[entry.pk for entry in entries[::3]]).update(owner=user)
        Submission.objects.filter(entry__owner=user).update(owner=user)
        for _ in range(count // 25):
            make_result(user, sandbox)
        return entries

    scored, reported, second, *_ = add(8)
    private = make_result(user, sandbox)
    views = ["", "?sort=-map&q=method&show=best", f"?as_of={timezone.now().date()}", "?as_of=NOW&q=method"]
    addresses = [
        *("/", "/metrics/", "/references/", "/references.bib", "/how-to-submit/", "/compare/"),
        *(f"{BOARD}/{view}" for view in views),
        *(f"{BOARD}.{extension}{view}" for extension in FORMATS for view in views),
        *(f"{BOARD}/charts/{name}.svg" for name in ("by-year", "precision-recall")),
        *(f"{BOARD}/history/", f"{BOARD}/feed.atom", f"/api/v1{BOARD}", f"/api/v1{BOARD}/history"),
        *(scored.get_absolute_url(), reported.get_absolute_url()),
        f"/compare/?entry={scored.pk}&entry={reported.pk}&entry={second.pk}",
    ]
    if signed_in:
        addresses += [
            "/submit/",
            "/submissions/",
            private.get_absolute_url(),
            f"/compare/?entry={private.pk}",
        ]
    client = browser_of(user if signed_in else None)
    # Django probes the database's support for JSON once.
    client.get(f"{BOARD}/history/")
    few = query_counts(client, addresses)
    add(100)
    assert query_counts(client, addresses) == few
    assert max(few.values()) <= 20


def test_comparing_five_takes_no_more_queries_than_two(client, sandbox):
    scored = [f"entry={entry.pk}" for entry in make_crowd(sandbox, 10)[::2]]
    two, five = query_counts(client, ["/compare/?" + "&".join(scored[:count]) for count in (2, 5)]).values()
    assert two == five


def test_a_warm_board_page_takes_one_query(client, django_assert_num_queries):
    client.get("/boards/corel5k/")
    with django_assert_num_queries(1):
        client.get("/boards/corel5k/")
