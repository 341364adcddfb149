import re
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from leaderboard.models import ApiToken, Entry, Submission, Task, User
from leaderboard.services.account_deletion import delete_account
from tests.support.background import run_tasks
from tests.support.making import api_of, browser_of, make_entry, make_result, make_user

NEW = "quite a different one"


@pytest.fixture
def mailing(settings):
    settings.EMAIL_CONFIGURED, settings.ACCOUNT_EMAIL_VERIFICATION = True, "optional"


def signed_up(email):
    (browser := Client()).post("/accounts/signup/", {"email": email, "password1": NEW})
    return browser


def change_address(browser, email):
    return browser.post("/accounts/email/", {"email": email, "action_add": ""}, follow=True)


def addresses_of(email):
    addresses = User.objects.get(email=email).emailaddress_set.order_by("pk")
    return list(addresses.values_list("email", "primary", "verified"))


def first_link(outbox):
    run_tasks()
    return re.search(r"http://testserver(\S+)", outbox[0].body)[1]


def test_a_forgotten_password_is_reset_by_email(user, client, mailing, mailoutbox):
    client.post("/accounts/password/reset/", {"email": user.email})
    form = client.get(first_link(mailoutbox)).url
    client.post(form, {"password1": NEW, "password2": NEW})
    client.post("/accounts/login/", {"login": user.email.upper(), "password": NEW})
    assert user.email in client.get("/account/").text


def test_signing_up_sends_the_link_that_allows_uploads(client, mailing, mailoutbox):
    client.post("/accounts/signup/", {"email": "new@example.org", "password1": NEW})
    assert "before you upload" in client.get("/account/").text
    client.post(first_link(mailoutbox))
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
    page = Client().post("/accounts/signup/", {"email": "late@example.org", "password1": NEW}).text
    assert "Too many attempts" in page and "css/site.css" in page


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
    user.emailaddress_set.create(email="next@example.org")
    for settings.EMAIL_CONFIGURED in (False, True):
        text = browser_of(user).get(f"/accounts/{page}/").text
        assert ("no mail server" in text) != settings.EMAIL_CONFIGURED


def test_an_address_changes_once_its_link_is_followed(user, mailing, mailoutbox):
    browser = browser_of(user)
    page = browser.post("/accounts/email/", {"email": "new@example.org", "action_add": ""}, follow=True).text
    assert "takes its place once" in page and "style=" not in page
    browser.post(first_link(mailoutbox))
    assert User.objects.get(pk=user.pk).email == "new@example.org"


def test_an_address_that_was_never_verified_is_replaced_at_once_by_one_user_after_another():
    for name in ("ada", "bob"):
        browser = signed_up(f"{name}@example.org")
        for _ in range(2):
            page = change_address(browser, f"{name.upper()}@example.com").text
        assert "not verified" not in page
        assert addresses_of(f"{name}@example.com") == [(f"{name}@example.com", True, False)]
    browser.post("/accounts/reauthenticate/", {"password": NEW})
    assert browser.post("/account/delete/", {"email": "bob@example.com"}).url == "/"


def test_where_letters_are_discarded_even_a_verified_address_changes_at_once(user, settings):
    settings.EMAIL_DISCARDED = True
    change_address(browser_of(user), "new@example.org")
    assert addresses_of("new@example.org") == [("new@example.org", True, False)]


@pytest.mark.parametrize("verified", [False, True])
def test_another_accounts_address_is_refused(user, verified):
    signed_up("taken@example.org")
    user.emailaddress_set.update(verified=verified)
    assert "has this address already" in change_address(browser_of(user), "Taken@example.org").text
    assert addresses_of(user.email) == [(user.email, True, verified)]


def test_an_address_that_was_taken_while_its_link_waited_stays_with_the_taker(user, mailing, mailoutbox):
    change_address(browser := browser_of(user), "wanted@example.org")
    change_address(signed_up("other@example.org"), "wanted@example.org")
    assert "has this address already" in browser.post(first_link(mailoutbox), follow=True).text
    assert addresses_of(user.email) == [(user.email, True, True), ("wanted@example.org", False, False)]
    Client().post("/accounts/password/reset/", {"email": "wanted@example.org"})
    assert Task.objects.get(status="pending").user.email == "wanted@example.org"


def test_the_upgrade_mends_accounts_that_had_asked_for_another_accounts_address(user):
    signed_up("held@example.org")
    user.emailaddress_set.update(primary=False)
    user.emailaddress_set.create(email="held@example.org", primary=True, verified=True)
    (blank := User.objects.create(email="")).emailaddress_set.create(email="held@example.org")
    import_module("leaderboard.migrations.0009_mend_addresses").mend(apps, None)
    pending, placeholder = ("held@example.org", False, False), f"account-{blank.pk}@annoboard.invalid"
    assert addresses_of(user.email) == [(user.email, True, True), pending]
    assert addresses_of(placeholder) == [pending, (placeholder, True, False)]
    assert addresses_of("held@example.org") == [("held@example.org", True, False)]


@pytest.mark.parametrize("way", ["reset", "change", "command"])
def test_a_new_password_revokes_the_accounts_tokens_and_no_others(
    user, client, mailing, mailoutbox, monkeypatch, way
):
    api, other, new = api_of(user), api_of(make_user()), {"password1": NEW, "password2": NEW}
    if way == "reset":
        client.post("/accounts/password/reset/", {"email": user.email})
        assert api.get("/api/v1/me").status_code == 200
        client.post(client.get(first_link(mailoutbox)).url, new)
    elif way == "change":
        browser_of(user).post("/accounts/password/change/", {"oldpassword": "a long password", **new})
    else:
        monkeypatch.setattr("getpass.getpass", lambda prompt: NEW)
        call_command("changepassword", user.email)
    assert [each.get("/api/v1/me").status_code for each in (api, other)] == [401, 200]


def test_a_stronger_hash_of_the_same_password_revokes_nothing(user, client, settings):
    api = api_of(user)
    settings.PASSWORD_HASHERS = [
        "django.contrib.auth.hashers.ScryptPasswordHasher",
        *settings.PASSWORD_HASHERS,
    ]
    client.post("/accounts/login/", {"login": user.email, "password": "a long password"})
    assert User.objects.get(pk=user.pk).password.startswith("scrypt")
    assert api.get("/api/v1/me").status_code == 200


def test_a_token_form_makes_one_token_however_often_it_is_sent(user):
    browser = browser_of(user)

    def send(page):
        nonce = re.search(r'name="nonce" value="(\w+)"', page)[1]
        return browser.post("/account/", {"name": "Laptop", "nonce": nonce}).text

    form = browser.get("/account/").text
    [secret] = {re.search(r"anno_\w+", send(form))[0] for _ in range(3)}
    revoke = f"/account/tokens/{user.tokens.get().pk}/revoke/"
    assert all("no longer works" in browser.post(revoke, follow=True).text for _ in range(2))
    assert "anno_" not in (reloaded := send(form)) and not user.tokens.exists()
    assert re.search(r"anno_\w+", send(reloaded))[0] != secret
