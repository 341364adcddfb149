"""Walks every address as each kind of person, on a hidden board with secrets planted in it."""

import logging
import shutil
import uuid
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver, resolve

from leaderboard.models import Board, Evaluation, Reference
from leaderboard.ops import health
from leaderboard.services.accounts import create_token
from leaderboard.services.entries import owners
from leaderboard.services.truth.editions import import_truth
from leaderboard.web.api.root import api
from scoring.loading import write_benchmark
from scoring.synthetic import make_benchmark
from tests.support.addresses import ADDRESSES
from tests.support.challenges import close, enter, make_challenge
from tests.support.curating import Curator
from tests.support.making import (
    api_of,
    browser_of,
    make_board,
    make_entry,
    make_result,
    make_user,
    npy,
    work_off,
)
from tests.support.tables import set_entry

ROLES = ("visitor", "other", "owner", "curator")
# The vocabulary is public, but only hidden labels could make the site single this word out.
CANARY = "canarylabel"
OWNERS_SECRETS = (
    "owner@example.org",
    "Ada Byron",
    "byron2026",
    "Blind Paper",
    "ada-code",
    "Unreviewed",
    "Unlisted",
)


def truth(seed):
    benchmark = make_benchmark(images=61, words=[CANARY, *"abcdefghijklmnopqrst"], seed=seed)
    assert 0 in benchmark.test.words
    return benchmark


@pytest.fixture
def planted(curator, caplog, django_capture_on_commit_callbacks):
    caplog.set_level(logging.DEBUG, "leaderboard")
    owner, board = make_user("owner@example.org"), make_board("secret", benchmark=truth(1), review=True)
    paper = Reference(title="Blind Paper", authors="Byron, Ada", year=2026)
    named = {"authors": "Ada Byron", "ref": paper, "code_url": "https://example.org/ada-code"}
    with django_capture_on_commit_callbacks(execute=True):
        listed = set_entry(
            make_entry(owner, board, "Blind", anonymous=True, **named), curator, "Fine", state="listed"
        )
        owners.revise(listed, owner, {"description": "Unreviewed edit"})
        ids = {
            "listed": listed.pk,
            "rival": make_entry(curator, board, "Rival", skill=2).pk,
            "waiting": make_entry(owner, board, "Unreviewed").pk,
            "private": make_result(owner, board, method="Unlisted", skill=0).pk,
            "rejected": make_result(owner, board, npy(np.zeros((61, 3))), "Unlisted too").pk,
            "token": create_token(owner, "Laptop")[0].pk,
            "owner": owner.pk,
        }
        import_truth(board, "default", truth(2), hidden=True, why="Corrected")
        work_off()
    enter(owner, closed := make_challenge("closed"), "Final")
    close(closed)
    ids["entered"] = enter(owner, make_challenge("running"), "Best", seed=2).pk
    ids |= {"entry": listed.pk, "reference": paper.pk, "board": board.pk, "dataset": board.dataset_id}
    ids["action"] = listed.history.earliest().action_id
    return ids, dict(zip(ROLES, (None, make_user(), owner, curator), strict=True))


def walk(ids, people):
    for address in ADDRESSES:
        method, path = address.format(**ids).split()
        for role, person in people.items():
            with transaction.atomic():
                if path.startswith("/api/"):
                    send = partial(api_of(person).generic, data="{}", content_type="application/json")
                else:
                    send = partial(
                        browser_of(person).generic,
                        data="x=1",
                        content_type="application/x-www-form-urlencoded",
                    )
                response = send(method, path)
                transaction.set_rollback(True)
            yield address, role, response


def routes(resolver, prefix=""):
    for pattern in resolver.url_patterns:
        route = prefix + str(pattern.pattern).removeprefix("^")
        yield from routes(pattern, route) if isinstance(pattern, URLResolver) else [route]


def test_every_route_and_every_method_of_the_api_is_walked():
    ids = defaultdict(lambda: 1, private=uuid.uuid4(), entered=uuid.uuid4(), rejected=uuid.uuid4())
    requests = [address.format_map(ids).partition("?")[0].split() for address in ADDRESSES]
    walked = {(method, resolve(path).route) for method, path in requests}
    assert set(routes(get_resolver())) == {route for _, route in walked}
    operations = sum(map(len, api.get_openapi_schema()["paths"].values()))
    assert operations == len({pair for pair in walked if pair[1].startswith("api/")}) - len(
        ("", "docs", "openapi.json")
    )


def test_each_person_gets_what_is_theirs_and_no_secret_gets_out(planted, caplog, monkeypatch):
    # The real check opens a connection of its own, which this test's transaction would lock out.
    monkeypatch.setattr(health, "check", health.check_beside_database)
    exact = [
        value
        for metrics in Evaluation.objects.values_list("exact_metrics", flat=True)
        for value in metrics.values()
    ]
    fine_digits = {repr(value)[:7] for value in exact if len(repr(value)) > 7}
    assert len(fine_digits) > 20
    statuses, leaks = defaultdict(tuple), []
    for address, role, response in walk(*planted):
        statuses[address] += (response.status_code,)
        text = response.getvalue().decode(errors="replace") + str(response.headers)
        secrets = [CANARY, *(() if "/charts/" in address else fine_digits)]
        secrets += OWNERS_SECRETS if role in ("visitor", "other") else ()
        leaks += [(address, role, secret) for secret in secrets if secret in text]
        assert "default-src 'self'" in response["Content-Security-Policy"]
    assert {address: found for address, found in statuses.items() if found != ADDRESSES[address]} == {}
    assert leaks == []
    logged = caplog.get_records("setup") + caplog.records
    assert any("scored" in record.getMessage() for record in logged)
    assert CANARY not in str([record.getMessage() for record in logged])


def test_the_canary_is_in_no_email_or_message_when_truth_is_replaced(
    planted, curator, caplog, mailoutbox, tmp_path, django_capture_on_commit_callbacks
):
    ids, people = planted
    write_benchmark(replace(truth(3), words=("renamed", *truth(3).words[1:])), tmp_path / "truth")
    with (tmp_path / "truth/test.csv").open("a") as labels:
        labels.write(f"one more,{CANARY}\n")
    archive = Path(shutil.make_archive(tmp_path / "truth", "zip", tmp_path / "truth")).read_bytes()
    refused = Curator(curator).preview_truth(Board.objects.get(pk=ids["board"]), archive).text
    assert "line 62" in refused
    with django_capture_on_commit_callbacks(execute=True):
        import_truth(
            Board.objects.get(pk=ids["board"]),
            "default",
            make_benchmark(images=62, words=truth(1).words),
            hidden=True,
            why="More",
        )
        work_off()
    flagged = browser_of(people["owner"]).get(f"/submissions/{ids['private']}/").text
    assert "no longer fits" in flagged
    assert len(mailoutbox) >= 3
    assert CANARY not in refused + flagged + caplog.text + str(
        [letter.message().as_string() for letter in mailoutbox]
    )
