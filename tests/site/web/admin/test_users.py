from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard.models import Entry, User
from tests.support.crowds import make_crowd
from tests.support.curating import Curator, fresh
from tests.support.making import api_of, browser_of


def test_a_curator_appoints_and_dismisses_others_but_not_themselves(admin, curator, user):
    admin.act("appoint", user)
    assert (fresh(user).is_staff, fresh(user).is_superuser) == (True, False)
    assert "Another curator has to" in admin.act("dismiss", curator, user).text
    admin.act("dismiss", user)
    assert (fresh(curator).is_staff, fresh(user).is_staff) == (True, False)


def test_an_unverified_address_cannot_be_appointed(admin, user, settings):
    settings.EMAIL_CONFIGURED = True
    user.emailaddress_set.update(verified=False)
    assert "must verify" in admin.act("appoint", user).text


def test_a_suspended_account_can_do_nothing_until_it_is_reinstated(
    admin, user, client, mailoutbox, django_capture_on_commit_callbacks
):
    api, browser = api_of(user), browser_of(user)
    with django_capture_on_commit_callbacks(execute=True):
        for _ in range(2):
            admin.act("suspend", user, why="A second account")
    [letter] = mailoutbox
    assert (letter.to, "The reason: A second account" in letter.body) == ([user.email], True)
    assert api.get("/api/v1/me").json()["error"]["code"] == "suspended"
    assert browser.get("/submit/").status_code == 302
    signing_in = {"login": user.email, "password": "a long password"}
    assert "has suspended this account" in client.post("/accounts/login/", signing_in, follow=True).text
    assert "Reinstate" in admin.act("appoint", user).text and not fresh(user).is_staff
    assert "Suspended: A second account" in admin.get(f"leaderboard/user/{user.pk}/history/").text
    admin.act("reinstate", user)
    assert api_of(fresh(user)).get("/api/v1/me").status_code == 200
    assert client.post("/accounts/login/", signing_in).url == "/submit/"


def test_reinstating_revives_no_session_or_token(admin, user, curator):
    api, browser, curators_api = api_of(user), browser_of(user), api_of(curator)
    admin.act("suspend", user)
    admin.act("reinstate", user, curator)
    assert (browser.get("/submit/").status_code, api.get("/api/v1/me").status_code) == (302, 401)
    assert admin.browser.get("/submit/").status_code == curators_api.get("/api/v1/me").status_code == 200


def test_a_curator_cannot_be_suspended(admin, curator, user):
    assert "as curator first" in admin.act("suspend", curator, user).text
    assert fresh(curator).is_active and fresh(user).is_active


def test_accounts_cannot_be_edited_and_show_no_password(admin, curator):
    path = f"leaderboard/user/{curator.pk}/change/"
    assert curator.password.rpartition("$")[2] not in admin.get(path).text
    assert admin.post(path, is_superuser="on").status_code == 403
    assert admin.get("leaderboard/user/?password__startswith=md5").status_code == 400
    assert admin.get("leaderboard/entry/?owner__password__startswith=md5").status_code == 400
    assert not User.objects.filter(is_superuser=True)


def test_a_researcher_can_do_nothing_in_the_admin(user):
    entry = Entry.objects.first()
    assert browser_of(user).get("/admin/review/").status_code == 302
    Curator(user).act("hide", entry)
    assert fresh(entry).state == "listed"


def test_queries_do_not_grow_with_the_entries(admin, sandbox):
    make_crowd(sandbox, 4)
    make_crowd(sandbox, 2, state="waiting")
    entry = sandbox.entries.exclude(evaluation=None).first()
    admin.edit(entry, note="Something for the record")
    lists = [
        f"leaderboard/{name}/" for name in ("entry", "reference", "board", "dataset", "submission", "user")
    ]
    forms = [
        f"leaderboard/entry/{path}" for path in (f"{entry.pk}/change/", f"{entry.pk}/history/", "add/?to=psu")
    ]
    paths = ["", "review/", "changes/", "truth/sandbox/", "../boards/sandbox/history/", *lists, *forms]

    def count(path):
        with CaptureQueriesContext(connection) as queries:
            assert admin.browser.get(f"/admin/{path}".replace("/admin/..", "")).status_code == 200
        return len(queries)

    few = {path: count(path) for path in paths * 2}
    make_crowd(sandbox, 10_000)
    make_crowd(sandbox, 60, state="waiting")
    admin.edit(entry, note="More for the record")
    assert {path: count(path) for path in paths} == few
