import re
from xml.etree import ElementTree

import pytest

from leaderboard.core.audit import change
from leaderboard.core.errors import Refusal
from leaderboard.models import Board, Entry, Reference
from leaderboard.services.account_deletion import delete_account
from leaderboard.services.entries import owners
from scoring.synthetic import make_benchmark
from tests.support.crowds import make_crowd
from tests.support.curating import fresh, last_change
from tests.support.making import make_entry, work_off
from tests.support.tables import set_entry


def titles(client, board):
    feed = ElementTree.fromstring(client.get(f"/boards/{board.slug}/feed.atom").content)
    return [title.text for title in feed.findall("{*}entry/{*}title")]


def public_text(client, board):
    return "".join(client.get(f"/boards/{board.slug}/{page}").text for page in ("history/", "feed.atom"))


def test_a_correction_shows_its_figures(admin, client):
    entry = Entry.objects.get(board__slug="corel5k", method="CRM")
    assert "/boards/corel5k/history/" in client.get("/boards/corel5k/").text
    admin.edit(entry, precision="0.17")
    assert titles(client, entry.board)[0] == (
        "CRM was corrected from P 0.16, R 0.19, # words NZR 107 to P 0.17, R 0.19, # words NZR 107."
    )


def test_only_what_was_public_is_told(admin, user, reviewed, client):
    make_entry(user, reviewed, "SECRET declined")
    admin.post("review/", decline=admin.fingerprints()[0], reason="SECRET verdict")
    entry = make_entry(user, reviewed, "SECRET draft")
    owners.revise(entry, user, {"method": "Fine"})
    admin.approve_all()
    owners.revise(entry, user, {"method": "SECRET edit"})
    assert titles(client, reviewed)[0] == "Fine joined the table, scored here."
    assert "SECRET" not in public_text(client, reviewed)
    admin.act("hide", entry, why=f"SECRET, as {user.email} asked")
    assert titles(client, reviewed)[0].endswith("was taken out of the table.")
    assert "SECRET" not in public_text(client, reviewed)
    assert "@example.org" not in public_text(client, reviewed)


def test_an_anonymous_entry_is_not_unmasked_by_its_past(user, sandbox, client):
    entry = make_entry(user, sandbox, "ByronNet", authors="Ada Byron")
    owners.revise(entry, user, {"method": "Blind", "anonymous": True})
    assert titles(client, sandbox)[0] == "An anonymous entry was renamed."
    assert "Byron" not in public_text(client, sandbox)


def test_a_rescoring_is_one_event(admin, user, hidden, client):
    for _ in range(3):
        make_entry(user, hidden)
    before = titles(client, hidden)
    admin.upload_truth(hidden, make_benchmark(images=60, words=12, seed=4))
    work_off()
    latest, *rest = titles(client, hidden)
    assert latest.startswith("Edition default now has hidden truth")
    assert rest == before


def test_any_name_stays_text_in_the_feed(user, sandbox, client):
    make_entry(user, sandbox, "<b>A&B\x01</b>")
    assert titles(client, sandbox)[0].startswith("<b>A&B </b> joined")
    assert "<b>" not in public_text(client, sandbox)


def test_a_row_whose_file_no_longer_fits_does_not_vanish_untold(admin, user, hidden, client):
    make_entry(user, hidden, "Outgrown")
    admin.upload_truth(hidden, make_benchmark(images=61, words=12))
    work_off()
    assert titles(client, hidden)[0] == "Outgrown left the table, since its file could not be rescored."


def test_hidden_spam_leaves_no_text_in_the_history(user, curator, sandbox, client):
    entry = owners.revise(make_entry(user, sandbox, "Spam"), user, {"method": "More spam"})
    set_entry(entry, curator, "Spam", state="hidden")
    assert titles(client, sandbox)[0] == "An entry that a curator has hidden was taken out of the table."
    assert "spam" not in str(titles(client, sandbox)).lower()


def test_hidden_spam_stays_out_when_its_owner_leaves(user, curator, sandbox, client):
    set_entry(make_entry(user, sandbox, "Spam"), curator, "Test", state="hidden")
    delete_account(user, user.email, withdraw=True)
    assert "Spam" not in public_text(client, sandbox)


def test_hidden_spam_stays_out_where_an_older_record_calls_it_withdrawn(user, curator, sandbox, client):
    entry = set_entry(make_entry(user, sandbox, "Spam"), curator, "Test", state="hidden")
    set_entry(entry, None, "Its owner's account was deleted", state="withdrawn")
    assert "Spam" not in public_text(client, sandbox) + client.get(entry.get_absolute_url()).text


def test_withdrawn_spam_can_be_hidden_and_comes_back_only_as_withdrawn(admin, user, sandbox, client):
    entry = owners.withdraw(make_entry(user, sandbox, "Spam"), user)

    def standing():
        shown = public_text(client, sandbox) + client.get(entry.get_absolute_url()).text
        return fresh(entry).state, "Spam" in shown

    assert 'value="hide">Hide</button>' in admin.get(f"leaderboard/entry/{entry.pk}/change/").text
    stale_tab = admin.open_action("hide", entry)
    admin.act("hide", entry)
    assert "Changed 0 of" in admin.act("hide", entry).text
    assert standing() == ("hidden", False)
    assert titles(client, sandbox)[0] == "An entry that a curator has hidden was withdrawn."
    with pytest.raises(Refusal, match="only a curator"):
        owners.offer_again(entry, user)
    admin.undo(last_change(entry))
    stale_tab()
    assert standing() == ("withdrawn", True)
    admin.undo(last_change(entry))
    assert standing() == ("hidden", False)
    admin.act("restore", entry)
    assert standing() == ("withdrawn", True)
    restoring = last_change(entry)
    owners.offer_again(entry, user)
    admin.undo(restoring)
    assert standing() == ("listed", True)


def test_a_restored_entry_gets_its_history_back(user, curator, sandbox, client):
    entry = set_entry(make_entry(user, sandbox, "Fine"), curator, "Test", state="hidden")
    set_entry(entry, curator, "Test", state="listed")
    joined = "Fine joined the table, scored here."
    assert titles(client, sandbox)[:3] == [joined, "Fine was taken out of the table.", joined]


def test_withdrawing_erases_nothing(user, sandbox, client):
    owners.withdraw(make_entry(user, sandbox, "Probe"), user)
    assert titles(client, sandbox)[:2] == ["Probe was withdrawn.", "Probe joined the table, scored here."]


def test_taking_a_name_off_is_not_announced_but_a_reveal_is(user, sandbox, client):
    entry = make_entry(user, sandbox, "Net", authors="Ada Byron")
    owners.revise(entry, user, {"anonymous": True})
    owners.revise(entry, user, {"authors": "A. Byron"})
    assert titles(client, sandbox)[0] == "An anonymous entry joined the table, scored here."
    owners.revise(entry, user, {"anonymous": False})
    assert titles(client, sandbox)[:2] == [
        "Net is no longer anonymous.",
        "Net joined the table, scored here.",
    ]


def test_an_edit_of_a_reference_is_told_on_the_boards_that_cite_it_in_public(user, curator, sandbox, client):
    make_entry(user, sandbox, anonymous=True, ref="carneiro2007")
    change(Reference.objects.get(key="carneiro2007"), curator, "Test", title="Corrected", pages="1–2")
    assert titles(client, Board.objects.get(slug="corel5k"))[0] == (
        "The reference to Carneiro et al. (2007) had its title, pages changed."
    )
    assert "Carneiro" not in public_text(client, sandbox)


def test_pages_of_a_long_history_hold_each_event_once(curator, sandbox, client):
    for number in range(3):
        make_crowd(sandbox, 40)
        change(sandbox, curator, "Test", quota=number + 1)
    everything = client.get("/api/v1/boards/sandbox/history?page_size=1000").json()
    pages = [client.get(f"/boards/sandbox/history/?page={number}").text for number in (1, 2, 3)]
    paged = [found for page in pages for found in re.findall('<li id="([^"]+)"', page)]
    assert paged == [event["id"] for event in everything["events"]]
    assert len(set(paged)) == everything["count"] == 120 + 3 + 2
    assert [">Older<" in page for page in pages] == [True, True, False]
