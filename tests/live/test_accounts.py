"""Accounts with a real worker and mail server, and under requests that come at the same moment."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.support import browsing
from tests.support.faults import Upload
from tests.support.faulty import FAULTY
from tests.support.live import Site, Visitor
from tests.support.mail import MailServer
from tests.support.services import eventually

PASSWORD, NEW = "a long password", "quite a different one"


def sign_up(visitor, email):
    return visitor.submit("/accounts/signup/", email=email, password1=PASSWORD)


@pytest.fixture(scope="module")
def server():
    with MailServer() as server:
        yield server


@pytest.fixture(scope="module")
def mailing(tmp_path_factory, server):
    with Site(tmp_path_factory.mktemp("site"), EMAIL_URL=server.url, ANNOBOARD_WORKERS="1", **FAULTY) as site:
        yield site


def test_signing_up_changing_the_address_and_resetting_the_password(mailing, server):
    visitor = Visitor(mailing)
    sign_up(visitor, "typo@example.org").raise_for_status()
    outdated = server.link_for("typo@example.org")
    for address in ("first@example.org", "second@example.org"):
        visitor.submit("/accounts/email/", email=address, action_add="").raise_for_status()
        visitor.submit(server.link_for(address)).raise_for_status()
        page = visitor.get("/account/").text
        assert (address in page, "before you upload" in page) == (True, False)
    assert "expired or is invalid" in visitor.get(outdated).text
    api = mailing.api("second@example.org")
    forgetful = Visitor(mailing)
    forgetful.submit("/accounts/password/reset/", email="second@example.org")
    form = forgetful.get(server.link_for("second@example.org")).url
    assert "tokens" in forgetful.submit(form, password1=NEW, password2=NEW).text
    assert api.get("/me").status_code == 401
    assert (
        forgetful.submit("/accounts/login/", login="second@example.org", password=NEW).url.path == "/submit/"
    )


def test_with_the_mail_server_down_people_sign_up_and_get_their_letters_later(mailing, server):
    with server.down():
        sign_up(Visitor(mailing), "patient@example.org").raise_for_status()
        eventually(lambda: mailing.sql("SELECT 1 FROM leaderboard_task WHERE error LIKE '%refused%'"))
    assert "/confirm-email/" in server.link_for("patient@example.org")
    assert "/confirm-email/" not in mailing.log


def test_a_mail_server_that_hangs_holds_up_neither_pages_nor_scoring(mailing, server):
    api = mailing.api()
    with server.down(), socket.create_server(("127.0.0.1", server.port)) as silent:
        Visitor(mailing).submit(
            "/accounts/password/reset/", email="researcher@example.org"
        ).raise_for_status()
        silent.settimeout(60)
        with silent.accept()[0]:
            Upload(mailing, api).assert_scored_once()
            assert mailing.sql("SELECT tries, error FROM leaderboard_task WHERE worker <> ''") == [(1, "")]
    assert "/password/reset/key/" in server.link_for("researcher@example.org")


def test_with_every_scoring_process_busy_letters_go_and_the_site_is_healthy(mailing, server):
    held = Upload(mailing, mailing.api(), "hold")
    held.holder()
    mailing.sql("DELETE FROM leaderboard_heartbeat")
    sign_up(Visitor(mailing), "meanwhile@example.org")
    server.link_for("meanwhile@example.org")
    eventually(lambda: mailing.get("/healthz?strict").status_code == 200)
    assert held.status == "scoring"
    held.let_go()


def at_once(act, count):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(act, range(count)))


def test_parallel_requests_make_no_more_tokens_than_allowed(site):
    sign_up(visitor := Visitor(site), "eager@example.org")
    clicks = at_once(lambda _: visitor.submit("/account/", name="Clicked", nonce="the same"), 4)
    assert len({re.search(r"anno_\w+", answer.text)[0] for answer in clicks}) == 1
    answers = at_once(lambda number: visitor.submit("/account/", name="Token", nonce=number), 70)
    assert sum("Revoke one first" in answer.text for answer in answers) == 21
    assert site.sql("SELECT count(*) FROM leaderboard_apitoken") == [(50,)]


def test_parallel_sign_ups_under_one_address_make_one_account(site):
    visitors = [Visitor(site) for _ in range(4)]
    answers = at_once(lambda number: sign_up(visitors[number], "twice@example.org"), 4)
    assert max(answer.status_code for answer in answers) < 500
    assert sum(answer.url.path == "/submit/" for answer in answers) == 1


def test_a_token_from_a_double_click_works_in_the_api_reference(mailing, page):
    browsing.sign_up(page, mailing, "curious@example.org")
    page.goto(f"{mailing.url}/account/")
    page.get_by_label("Name of a new token").fill("Laptop")
    page.get_by_role("button", name="Make a token").dblclick()
    token = page.locator(".callout pre").inner_text()
    page.reload()
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)
    page.goto(f"{mailing.url}/api/v1/docs")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".auth-container input").fill(token)
    page.locator(".auth-container button.authorize").click()
    page.locator(".auth-container .btn-done").click()
    page.locator("[data-path='/api/v1/me']").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("curious@example.org")
