import pytest

from leaderboard.models import Board, Entry, Reference
from leaderboard.services import entries
from leaderboard.services.account_deletion import delete_account
from scoring.synthetic import make_benchmark
from tests.support.curating import Curator, fresh, last_change
from tests.support.making import make_entry, make_user, work_off


@pytest.mark.parametrize(
    ("find", "changes"),
    [
        (lambda: Entry.objects.filter(method="SML").first(), {"method": "LMS", "recall": "0.5"}),
        (lambda: Board.objects.get(slug="corel5k"), {"quota": 3, "is_open": False}),
        (lambda: Board.objects.get(slug="corel5k").dataset, {"name": "Coral"}),
        (lambda: Reference.objects.get(key="feng2004"), {"year": 1999}),
    ],
    ids=["entry", "board", "dataset", "reference"],
)
def test_any_edit_can_be_reverted(admin, client, find, changes):
    thing, before = find(), client.get("/api/v1/boards/corel5k").json()
    stored = type(thing).objects.filter(pk=thing.pk).values()
    original = stored.get()
    admin.edit(thing, **changes)
    assert stored.get() != original
    history = admin.get(f"leaderboard/{thing._meta.model_name}/{thing.pk}/history/").text
    assert f"changes/{last_change(thing).action_id}/undo/" in history
    admin.undo(last_change(thing))
    assert stored.get() == original
    assert client.get("/api/v1/boards/corel5k").json() == before


def test_a_revert_keeps_later_changes_and_refuses_to_overwrite_them(admin, user, sandbox):
    entry = make_entry(user, sandbox, "First")
    admin.edit(entry, method="Second")
    second = last_change(entry)
    admin.edit(entry, method="Third")
    third = last_change(entry)
    admin.edit(entry, note="Later")
    assert "changed again since" in admin.undo(second).text
    admin.undo(third)
    assert (fresh(entry).method, fresh(entry).note) == ("Second", "Later")


def test_a_revert_leaves_evaluation_and_anonymity_alone(admin, user, hidden):
    entry = make_entry(user, hidden, "Named")
    entries.revise(entry, user, {"authors": "Ada", "anonymous": True})
    edit = last_change(entry)
    admin.upload_truth(hidden, make_benchmark(images=60, words=12, train_images=100, seed=4))
    work_off()
    rescored = fresh(entry).evaluation_id
    assert rescored != entry.evaluation_id
    assert "nothing that a curator may undo" in admin.undo(last_change(entry)).text
    admin.undo(edit)
    assert (fresh(entry).evaluation_id, fresh(entry).anonymous, fresh(entry).authors) == (rescored, True, "")


def test_a_revert_does_not_undo_a_withdrawal(admin, user, sandbox):
    entry = entries.withdraw(make_entry(user, sandbox), user)
    assert "Only its owner" in admin.undo(last_change(entry)).text
    assert fresh(entry).state == "withdrawn"


def test_no_revert_brings_back_a_deleted_account(admin, user, sandbox):
    entry = make_entry(user, sandbox, authors="Ada")
    admin.edit(entry, authors="Ada Byron")
    delete_account(user, user.email, withdraw=False)
    for record in entry.history.exclude(history_type="+"):
        admin.undo(record)
    assert (fresh(entry).authors, fresh(entry).owner) == ("", None)


def test_a_revert_does_not_list_unreviewed_text(admin, user, reviewed):
    entry = make_entry(user, reviewed)
    admin.approve_all()
    admin.undo(last_change(entry))
    unapproval = last_change(entry)
    entries.revise(entry, user, {"description": "Buy pills"})
    admin.undo(unapproval)
    assert fresh(entry).state == "waiting"


def test_a_bulk_action_is_reverted_in_bulk(admin):
    entries = list(Entry.objects.filter(board__slug="corel30k"))
    admin.act("hide", *entries)
    admin.act("revert_latest", *entries)
    assert {(fresh(entry).state, fresh(entry).verdict) for entry in entries} == {("listed", "")}


def test_a_second_click_does_not_revert_the_revert(admin, user, sandbox):
    entry = make_entry(user, sandbox)
    admin.act("hide", entry)
    confirm = admin.open_action("revert_latest", entry)
    confirm()
    assert "undone already" in confirm().text
    assert fresh(entry).state == "listed"


def test_a_dismissed_curators_change_is_the_one_reverted(admin, user, sandbox):
    entry, former = make_entry(user, sandbox), make_user(curator=True)
    admin.edit(entry, note="Good")
    Curator(former).act("hide", entry)
    admin.act("dismiss", former)
    admin.act("revert_latest", entry)
    assert (fresh(entry).state, fresh(entry).note) == ("listed", "Good")


def test_a_revert_does_not_bring_back_a_name_given_up_for_anonymity(admin, user, sandbox):
    entry = make_entry(user, sandbox, "ByronNet")
    entries.revise(entry, user, {"method": "Blind", "anonymous": True})
    assert "could unmask" in admin.undo(last_change(entry)).text
    assert fresh(entry).method == "Blind"


def test_a_revert_does_not_queue_an_edit_that_its_owner_took_back(admin, user, reviewed):
    entry = make_entry(user, reviewed, "Old")
    admin.approve_all()
    entries.revise(entry, user, {"method": "Regretted"})
    entries.revise(entry, user, {"method": "Old"})
    assert "dropped or replaced" in admin.undo(last_change(entry)).text
    assert admin.fingerprints() == []


def test_a_new_entry_never_waits_disguised_as_an_edit(admin, user, reviewed):
    entry = make_entry(user, reviewed)
    admin.approve_all()
    approval = last_change(entry)
    entries.revise(entry, user, {"method": "New"})
    assert "together with an edit" in admin.undo(approval).text


def test_a_revert_does_not_merge_two_entries_into_each_other(admin, user, sandbox):
    one, other = make_entry(user, sandbox), make_entry(user, sandbox)
    admin.act("merge", one, other, kept=other.pk)
    admin.act("restore", one)
    restoring = last_change(one)
    admin.act("merge", one, other, kept=one.pk)
    assert "no longer in the table" in admin.undo(restoring).text
    assert fresh(one).is_listed
