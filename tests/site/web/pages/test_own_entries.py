import io
import re
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from leaderboard.core.errors import Refusal
from leaderboard.models import Entry, Reference
from leaderboard.models.entries import SETUP
from leaderboard.services.entries import owners
from scoring.synthetic import make_benchmark
from tests.support.curating import fresh
from tests.support.forms import open_form
from tests.support.making import api_of, browser_of, make_board, make_entry, make_result, make_user, work_off
from tests.support.tables import set_entry

PAPER = r"@article{x, author={M{\"u}ller, Ada}, title={A {Secret} Method}, year=2026}"


def publish(user, board, **fields):
    submission = make_result(user, board)
    response = browser_of(user).post(f"/submissions/{submission.pk}/publish/", {"method": "Mine", **fields})
    return response, Entry.objects.filter(submission=submission).first()


def test_review_applies_to_researchers_on_boards_that_ask_for_it(user, curator, reviewed, sandbox):
    entries = [make_entry(user, reviewed), make_entry(curator, reviewed), make_entry(user, sandbox)]
    assert [entry.state for entry in entries] == ["waiting", "listed", "listed"]


def test_an_entry_counts_its_owners_scored_attempts(user, sandbox):
    make_result(user, sandbox)
    make_result(user, sandbox, b"nonsense")
    make_result(make_user(), sandbox)
    assert make_entry(user, sandbox).attempts == 2


def test_only_a_scored_result_can_be_published(user, sandbox):
    with pytest.raises(Refusal, match="this one is rejected"):
        owners.publish(make_result(user, sandbox, b"nonsense"), user, {})


def test_an_edit_of_listed_text_waits_while_the_table_keeps_the_old(user, curator, reviewed, client):
    entry = set_entry(make_entry(user, reviewed, "Approved"), curator, "Fine", state="listed")
    browser_of(user).post(f"/entries/{entry.pk}/edit/", {"method": "Spam", "bibtex": PAPER})
    entry.refresh_from_db()
    assert (entry.method, entry.state, entry.proposed) == (
        "Approved",
        "listed",
        {"method": "Spam", "ref": Reference.objects.get(added_by=user).key},
    )
    assert "Spam" not in client.get("/boards/reviewed/").text + client.get(entry.get_absolute_url()).text
    assert 'value="Spam"' in browser_of(user).get(f"/entries/{entry.pk}/edit/").text
    assert owners.revise(entry, user, {"method": "Approved", "ref": ""}).proposed is None


def test_adding_a_withdrawn_entry_again_is_reviewed_again(user, curator, reviewed):
    entry = set_entry(make_entry(user, reviewed), curator, "Fine", state="listed")
    owners.withdraw(entry, user)
    assert owners.publish(entry.submission, user, {"method": "Changed"}).state == "waiting"


def test_an_owner_cannot_undo_a_curators_hiding(user, curator, sandbox):
    entry = set_entry(make_entry(user, sandbox), curator, "Spam", state="hidden")
    for attempt in (
        lambda: owners.withdraw(entry, user),
        lambda: owners.publish(entry.submission, user, {}),
    ):
        with pytest.raises(Refusal, match="only a curator"):
            attempt()


def test_going_anonymous_is_immediate_and_reaches_past_tables(user, curator, reviewed, client):
    entry = set_entry(make_entry(user, reviewed, authors="Ada Byron"), curator, "Fine", state="listed")
    for days, record in enumerate(entry.history.all(), 2):
        entry.history.filter(pk=record.pk).update(history_date=timezone.now() - timedelta(days=days))
    past = f"/api/v1/boards/reviewed?as_of={timezone.localdate() - timedelta(days=1)}"
    assert "Ada Byron" in client.get(past).text
    owners.revise(entry, user, {"anonymous": True})
    assert "Ada Byron" not in client.get(past).text + client.get("/api/v1/boards/reviewed").text
    browser_of(user).post(f"/entries/{entry.pk}/reveal/")
    assert "Ada Byron" in client.get("/api/v1/boards/reviewed").text


def test_naming_an_anonymous_entrys_paper_does_not_reveal_its_authors(user, sandbox):
    _, blind = publish(user, sandbox, bibtex=PAPER, anonymous="on")
    _, guess = publish(
        make_user(), sandbox, paper_title="A Secret Method", paper_authors="B. Curious", paper_year=2026
    )
    assert Reference.objects.get(key=blind.ref).names == ["Ada Müller"]
    assert Reference.objects.get(key=guess.ref).names == ["B. Curious"]


def test_a_key_does_not_tell_that_its_author_has_an_unseen_paper(user, sandbox):
    _, blind = publish(user, sandbox, bibtex=PAPER, anonymous="on")
    _, guess = publish(make_user(), sandbox, bibtex=PAPER)
    assert all(re.fullmatch("muller2026[a-z]{3,4}", entry.ref) for entry in (blind, guess))


@pytest.mark.parametrize("link", ["javascript:alert(1)", "ftp://example.org/code", "data:text/html,x"])
@pytest.mark.parametrize("field", ["code_url", "paper_url"])
def test_links_are_http_or_https(user, sandbox, field, link):
    paper = {"paper_title": "T", "paper_authors": "A. Author", "paper_year": 2020}
    response, entry = publish(user, sandbox, **paper, **{field: link}, description="Kept")
    assert (response.status_code, entry) == (422, None)
    assert "Kept" in response.text


def test_changes_are_rate_limited(user, sandbox, settings):
    settings.ENTRY_CHANGES_PER_HOUR = 2
    entry = owners.revise(make_entry(user, sandbox), user, {"method": "Second"})
    with pytest.raises(Refusal, match="too many changes") as refusal:
        owners.revise(entry, user, {"method": "Third"})
    assert 3500 < refusal.value.retry_after <= 3600


def test_an_anonymous_entry_quotes_nothing_from_inside_its_file(user, sandbox, client):
    np.savez(file := io.BytesIO(), byron_lab=np.random.default_rng(0).random((200, 40)), epochs=[3])
    entry = owners.publish(make_result(user, sandbox, file.getvalue()), user, {})
    addresses = [f"/entries/{entry.pk}/", f"/api/v1/entries/{entry.pk}"]
    assert all("byron_lab" in client.get(address).text for address in addresses)
    owners.revise(entry, user, {"anonymous": True})
    assert not any("byron_lab" in client.get(address).text for address in addresses)


def test_going_anonymous_rewrites_no_history(user, sandbox):
    entry = make_entry(user, sandbox, ref="mori1999")
    before = entry.history.values().get()
    owners.revise(entry, user, {"anonymous": True})
    assert (entry.year, entry.history.values().earliest("history_id")) == (entry.created.year, before)


def test_only_new_text_sends_a_declined_entry_back_to_review(user, curator, reviewed):
    entry = set_entry(make_entry(user, reviewed), curator, "No", state="declined", verdict="Say more")
    entry = owners.revise(entry, user, {"anonymous": True})
    assert (entry.state, entry.verdict) == ("declined", "Say more")
    entry = owners.revise(entry, user, {"description": "More"})
    assert (entry.state, entry.verdict) == ("waiting", "")


@pytest.mark.parametrize("page", ["/entries/{entry.pk}/edit/", "/submissions/{entry.submission_id}/publish/"])
def test_a_form_opened_earlier_undoes_nothing(user, sandbox, page):
    entry = make_entry(user, sandbox, "ByronNet", authors="Ada", outside_data=True)
    save = open_form(browser_of(user), page.format(entry=entry))
    owners.revise(entry, user, {"anonymous": True, "method": "Blind", "outside_data": False})
    save(description="Typed in the old tab")
    entry.refresh_from_db()
    assert (entry.anonymous, entry.method, entry.outside_data) == (True, "Blind", False)
    assert entry.description == "Typed in the old tab"


def test_a_fresh_form_reveals_and_empties(user, sandbox):
    entry = make_entry(user, sandbox, anonymous=True, description="Old")
    open_form(browser_of(user), f"/entries/{entry.pk}/edit/")(anonymous=None, description="")
    assert (fresh(entry).anonymous, fresh(entry).description) == (False, "")


@pytest.mark.parametrize("order", ["at once", "edit first", "anonymous first"])
def test_a_name_removed_for_anonymity_does_not_wait_for_review(admin, user, reviewed, client, order):
    entry = make_entry(user, reviewed, "ByronNet", description="From the Byron lab", features="VGG")
    admin.approve_all()
    edit, going = {"method": "Blind", "description": "Unreviewed"}, {"anonymous": True}
    for details in {"at once": [edit | going], "edit first": [edit, going]}.get(order, [going, edit]):
        owners.revise(entry, user, details)
    for address in ("/boards/reviewed/", "/boards/reviewed/history/", entry.get_absolute_url()):
        assert not re.search("Byron|Unreviewed", client.get(address).text)
    assert (entry.is_listed, entry.features) == (True, "VGG")
    admin.approve_all()
    assert (fresh(entry).method, fresh(entry).description) == ("Blind", "Unreviewed")


def test_an_entry_that_was_always_anonymous_keeps_its_text_while_an_edit_waits(admin, user, reviewed):
    entry = make_entry(user, reviewed, "Blnid", anonymous=True)
    admin.approve_all()
    assert owners.revise(entry, user, {"method": "Blind"}).method == "Blnid"


def test_withdrawing_keeps_a_waiting_edit_for_later(admin, user, reviewed, client):
    entry = make_entry(user, reviewed)
    admin.approve_all()
    owners.revise(entry, user, {"description": "Unreviewed"})
    assert "edit is kept" in browser_of(user).post(f"/entries/{entry.pk}/withdraw/", follow=True).text
    assert admin.fingerprints() == []
    assert "Unreviewed" not in client.get(entry.get_absolute_url()).text
    open_form(browser_of(user), f"/submissions/{entry.submission_id}/publish/")()
    entry.refresh_from_db()
    assert (entry.state, entry.description, entry.proposed) == ("waiting", "Unreviewed", None)


def test_a_proposed_row_and_its_edits_wait_on_a_board_without_review(admin, user, hidden):
    row = Entry(board=hidden, origin="reported", owner=user)
    entry = owners.offer(row, user, {"method": "Theirs", "printed": {"precision": "0.1"}})
    assert entry.state == "waiting"
    admin.approve_all()
    assert owners.revise(entry, user, {"printed": {"precision": "0.99"}}).figures == {"precision": 0.1}
    owners.withdraw(entry, user)
    for _ in range(2):
        browser_of(user).post(f"/entries/{entry.pk}/offer/")
        assert fresh(entry).state == "waiting"


def test_an_owner_sees_why_a_row_no_longer_fits(admin, user, hidden):
    entry = make_entry(user, hidden)
    admin.upload_truth(hidden, make_benchmark(images=70, words=12, seed=4))
    work_off()
    assert fresh(entry).standing == "listed, no longer fits the truth"
    assert "no longer fits the board" in browser_of(user).get(entry.get_absolute_url()).text


def test_the_set_up_is_given_on_the_page_and_through_the_api(user, sandbox):
    _, entry = publish(user, sandbox, features=" ResNet-101 ", pretraining="ImageNet")
    answer = api_of(user).patch(f"/api/v1/entries/{entry.pk}", {"input_size": 448}, "application/json").json()
    assert [answer[name] for name in SETUP] == ["ResNet-101", "448", "ImageNet"]
    assert '<option value="ResNet-101">' in browser_of(user).get(f"/entries/{entry.pk}/edit/").text


def test_a_refusal_keeps_what_was_typed(user):
    response, entry = publish(user, make_board(listing_quota=0), description="Typed with care")
    assert entry is None
    assert "Only curators may list" in response.text
    assert "Typed with care" in response.text
