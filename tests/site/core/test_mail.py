import re

import pytest
from django.db import transaction

from leaderboard.core.mail import notify
from leaderboard.models import Task
from tests.support.background import run_tasks
from tests.support.mail import MailServer
from tests.support.making import browser_of, make_user


@pytest.fixture
def server(settings):
    with MailServer() as server:
        settings.EMAIL_CONFIGURED, settings.EMAIL_BACKEND = (
            True,
            "django.core.mail.backends.smtp.EmailBackend",
        )
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        yield server


def write_to(*users):
    notify(users, "News of\n“σML”", "suspension", suspended=True, reason="A private reason")


def test_only_the_worker_sends_and_each_letter_goes_once(server, user, curator):
    write_to(user, curator)
    assert server.letters == []
    run_tasks()
    run_tasks()
    assert [letter["To"] for letter in server.letters] == [user.email, curator.email]
    assert server.letters[0]["Subject"] == "[AnnoBoard] News of “σML”"
    assert "A private reason" in server.letters[0].get_content()
    assert "A private reason" not in str(Task.objects.values())


def test_a_change_that_is_rolled_back_tells_nobody(server, user):
    with transaction.atomic():
        write_to(user)
        transaction.set_rollback(True)
    run_tasks()
    assert server.letters == []


def test_a_letter_waits_for_the_server_in_plain_sight(server, user, curator):
    write_to(user)
    with server.down():
        run_tasks()
    page = browser_of(curator).get("/status/").text
    assert all(
        fact in page for fact in ("has not taken 1 letter.", user.email, "next try", "Connection refused")
    )
    run_tasks()
    assert len(server.letters) == 1
    assert user.email not in browser_of(curator).get("/status/").text


def test_a_refusal_stops_no_other_letter_and_only_a_final_one_ends_the_tries(server, user, curator):
    busy = make_user()
    server.answers = {user.email: "550 No such mailbox", busy.email: "451 Greylisted"}
    write_to(user, busy, curator)
    run_tasks()
    assert [each.tasks.get().status for each in (user, busy, curator)] == ["failed", "pending", "done"]
    assert "550 No such mailbox" in browser_of(curator).get("/status/").text
    for _ in range(11):
        run_tasks()
    assert busy.tasks.values_list("status", "tries", "arguments").get() == ("failed", 12, {})


def test_letters_go_with_their_account(server, user):
    write_to(user)
    user.delete()
    assert not Task.objects.exists()


def test_a_link_that_the_server_quotes_is_not_shown_to_curators(server, user, curator, client):
    client.post("/accounts/password/reset/", {"email": user.email})
    [link] = re.findall(r"http://\S+/key/\S+", user.tasks.get().arguments["body"])
    server.answers = {user.email: f"554 Blocked for {link} in the text"}
    run_tasks()
    assert "/key/KEY in the text" in browser_of(curator).get("/status/").text
    assert link not in str(Task.objects.values())
