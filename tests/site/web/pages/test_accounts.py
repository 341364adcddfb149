import re
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.test import Client
from django.utils import timezone

from leaderboard.models import ApiToken, Entry, Submission, User
from leaderboard.services.account_deletion import delete_account
from tests.support.making import browser_of, make_entry, make_result

NEW = "quite a different one"


def link_in(letter):
    return re.search(r"http://testserver(\S+)", letter.body)[1]


def test_a_forgotten_password_is_reset_by_email(user, client, mailoutbox):
    client.post("/accounts/password/reset/", {"email": user.email})
    form = client.get(link_in(mailoutbox[0])).url
    client.post(form, {"password1": NEW, "password2": NEW})
    client.post("/accounts/login/", {"login": user.email.upper(), "password": NEW})
    assert user.email in client.get("/account/").text


def test_signing_up_sends_the_link_that_allows_uploads(client, settings, mailoutbox):
    settings.EMAIL_CONFIGURED, settings.ACCOUNT_EMAIL_VERIFICATION = True, "optional"
    client.post("/accounts/signup/", {"email": "new@example.org", "password1": NEW})
    assert "before you upload" in client.get("/account/").text
    client.post(link_in(mailoutbox[0]))
    assert "before you upload" not in client.get("/account/").text


def test_guessing_passwords_is_rate_limited(user, client):
    for _ in range(5):
        client.post("/accounts/login/", {"login": user.email, "password": "wrong"})
    response = client.post("/accounts/login/", {"login": user.email, "password": "a long password"})
    assert "Too many failed login attempts" in response.text


def test_signing_up_is_rate_limited():
    codes = [
        Client().post("/accounts/signup/", {"email": f"n{number}@example.org", "password1": NEW}).status_code
        for number in range(21)
    ]
    assert codes == [302] * 20 + [429]


def test_the_admin_has_no_sign_in_of_its_own(curator, client):
    response = client.post("/admin/login/", {"username": curator.email, "password": "a long password"})
    assert response.url.startswith("/accounts/login/")


def test_a_token_is_shown_once_and_stored_hashed(user):
    browser = browser_of(user)
    secret = re.search(r"anno_[\w-]+", browser.post("/account/", {"name": "Laptop"}).text)[0]
    assert secret not in browser.get("/account/").text + str(ApiToken.objects.values())
    bearer = {"Authorization": f"Bearer {secret}"}
    assert Client().get("/api/v1/me", headers=bearer).json()["email"] == user.email
    browser.post(f"/account/tokens/{user.tokens.get().pk}/revoke/")
    assert Client().get("/api/v1/me", headers=bearer).status_code == 401


def test_deleting_an_account_asks_for_its_password_and_address(user):
    browser = browser_of(user)
    assert "reauthenticate" in browser.post("/account/delete/", {"email": user.email}).url
    browser.post("/accounts/reauthenticate/", {"password": "a long password"})
    assert browser.post("/account/delete/", {"email": "other@example.org"}).status_code == 422
    assert browser.post("/account/delete/", {"email": user.email}).url == "/"
    assert not User.objects.filter(pk=user.pk).exists()


@pytest.mark.parametrize("withdraw", [False, True])
def test_deletion_removes_what_is_private_and_keeps_past_tables(
    user, sandbox, reviewed, client, withdraw, django_capture_on_commit_callbacks
):
    listed = make_entry(user, sandbox, "Listed", authors="Ada Byron")
    waiting, private = make_entry(user, reviewed, authors="Ada Byron"), make_result(user, sandbox)
    listed.history.update(history_date=timezone.now() - timedelta(days=2))
    with django_capture_on_commit_callbacks(execute=True):
        delete_account(user, user.email, withdraw=withdraw)
    files = [default_storage.exists(s.path) for s in (listed.submission, waiting.submission, private)]
    assert files == [not withdraw, False, False]
    assert (
        Submission.objects.count() == client.get("/api/v1/boards/sandbox").json()["count"] == (not withdraw)
    )
    past = client.get(f"/api/v1/boards/sandbox?as_of={timezone.localdate() - timedelta(days=1)}").json()
    assert [(entry["method"], entry["authors"]) for entry in past["entries"]] == [("Listed", "")]
    assert not Entry.history.filter(board=reviewed).exists()


@pytest.mark.parametrize("page", ["email", "password/reset", "password/reset/done"])
def test_a_site_without_a_mail_server_says_so(user, settings, page):
    for settings.EMAIL_CONFIGURED in (False, True):
        text = browser_of(user).get(f"/accounts/{page}/").text
        assert ("no mail server" in text) != settings.EMAIL_CONFIGURED


def test_an_address_changes_once_its_link_is_followed(user, mailoutbox):
    browser = browser_of(user)
    page = browser.post("/accounts/email/", {"email": "new@example.org", "action_add": ""}, follow=True).text
    assert "takes its place once" in page and "style=" not in page
    browser.post(link_in(mailoutbox[0]))
    assert User.objects.get(pk=user.pk).email == "new@example.org"
