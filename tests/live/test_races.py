"""Requests that arrive together, on both databases."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from tests.support.forms import Fields
from tests.support.live import Api, Visitor
from tests.support.making import npy
from tests.support.services import eventually

TRIES = 15
MAKE_USERS = f"""
from leaderboard.models import User
from leaderboard.services.accounts import create_token
for n in range({TRIES}):
    print(create_token(User.objects.create_user(f"leaver{{n}}@example.org"), "test")[1])
"""


def together(*calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(lambda call: call(), calls))


def leave(api, email, delay):
    time.sleep(delay)
    return api.post("/me/delete", json={"confirm": email, "withdraw": True})


def test_deleting_an_account_beside_its_upload_and_publishing_leaves_nothing(site):
    tokens, draw = site.manage("shell", "-v0", "-c", MAKE_USERS).stdout.split(), np.random.default_rng(0)
    statuses = set()
    for n, token in enumerate(tokens):
        with Api(site.url, token) as api:
            scored = api.score("sandbox", npy(draw.random((200, 40))))
            api.upload("sandbox", npy(draw.random((200, 40)))).raise_for_status()
            left, *others = together(
                partial(leave, api, f"leaver{n}@example.org", draw.random() * 0.05),
                partial(api.upload, "sandbox", npy(draw.random((200, 40)))),
                partial(api.post, f"/submissions/{scored['id']}/publish"),
            )
        assert left.is_success, left.text
        statuses |= {answer.status_code for answer in others}
    assert len(tokens) == TRIES
    assert statuses <= {200, 201, 202, 401, 404}
    assert site.sql("SELECT count(*) FROM leaderboard_submission") == [(0,)]
    eventually(lambda: not list((site.data / "private/uploads").glob("*")))
    assert " ERROR " not in site.log


def test_clicks_that_overlap_act_once_and_all_report_success(site):
    curator = Visitor(site)
    curator.submit("/accounts/login/", login="curator@localhost", password=site.curator_password)
    address = "/admin/leaderboard/entry/1/change/"
    for n in range(5):
        form = Fields(curator.get(address).text).values | {"note": f"Note {n}", "why": "Overlapping"}
        answers = together(*[partial(curator.post, address, data=form, follow_redirects=False)] * 4)
        assert [answer.status_code for answer in answers] == [302] * 4
    assert site.sql("SELECT count(*) FROM leaderboard_action WHERE why = 'Overlapping'") == [(5,)]
