import pytest

from leaderboard.core.audit import change
from leaderboard.models import Action, Board, Dataset, Entry, Reference
from leaderboard.reports.history.differences import Difference
from leaderboard.services.account_deletion import delete_account
from leaderboard.services.entries import owners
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
def test_any_edit_can_be_undone(admin, client, find, changes):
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


def test_an_undo_keeps_later_changes_and_refuses_to_overwrite_them(admin, user, sandbox):
    entry = make_entry(user, sandbox, "First")
    admin.edit(entry, method="Second")
    second = last_change(entry)
    admin.edit(entry, method="Third")
    third = last_change(entry)
    admin.edit(entry, note="Later")
    assert "changed again since" in admin.undo(second).text
    admin.undo(third)
    assert (fresh(entry).method, fresh(entry).note) == ("Second", "Later")


def test_an_undo_leaves_evaluation_and_anonymity_alone(admin, user, hidden):
    entry = make_entry(user, hidden, "Named")
    owners.revise(entry, user, {"authors": "Ada", "anonymous": True})
    edit = last_change(entry)
    admin.upload_truth(hidden, make_benchmark(images=60, words=12, train_images=100, seed=4))
    work_off()
    rescored = fresh(entry).evaluation_id
    assert rescored != entry.evaluation_id
    assert "nothing that a curator may undo" in admin.undo(last_change(entry)).text
    admin.undo(edit)
    assert (fresh(entry).evaluation_id, fresh(entry).anonymous, fresh(entry).authors) == (rescored, True, "")


def test_an_undo_does_not_undo_a_withdrawal(admin, user, sandbox):
    entry = owners.withdraw(make_entry(user, sandbox), user)
    assert "Only its owner" in admin.undo(last_change(entry)).text
    assert fresh(entry).state == "withdrawn"


def test_undoing_an_earlier_hiding_does_not_undo_a_later_withdrawal(admin, user, reviewed):
    entry = make_entry(user, reviewed)
    admin.act("hide", entry)
    hiding = last_change(entry)
    admin.act("restore", entry)
    owners.withdraw(entry, user)
    admin.act("hide", entry)
    assert "Only its owner" in admin.undo(hiding).text
    assert fresh(entry).state == "hidden"


def test_no_undo_brings_back_a_deleted_account(admin, user, sandbox):
    entry = make_entry(user, sandbox, authors="Ada")
    admin.edit(entry, authors="Ada Byron")
    delete_account(user, user.email, withdraw=False)
    for record in entry.history.exclude(history_type="+"):
        admin.undo(record)
    assert (fresh(entry).authors, fresh(entry).owner) == ("", None)


def test_an_undo_does_not_list_unreviewed_text(admin, user, reviewed):
    entry = make_entry(user, reviewed)
    admin.approve_all()
    admin.undo(last_change(entry))
    unapproval = last_change(entry)
    owners.revise(entry, user, {"description": "Buy pills"})
    admin.undo(unapproval)
    assert fresh(entry).state == "waiting"


def test_a_bulk_action_is_undone_in_bulk(admin):
    entries = list(Entry.objects.filter(board__slug="corel30k"))
    admin.act("hide", *entries)
    admin.act("undo_last", *entries)
    assert {(fresh(entry).state, fresh(entry).verdict) for entry in entries} == {("listed", "")}


def test_a_second_click_does_not_undo_the_undo(admin, user, sandbox):
    entry = make_entry(user, sandbox)
    admin.act("hide", entry)
    confirm = admin.open_action("undo_last", entry)
    confirm()
    assert "undone already" in confirm().text
    assert fresh(entry).state == "listed"


def test_a_dismissed_curators_change_is_the_one_undone(admin, user, sandbox):
    entry, former = make_entry(user, sandbox), make_user(curator=True)
    admin.edit(entry, note="Good")
    Curator(former).act("hide", entry)
    admin.act("dismiss", former)
    admin.act("undo_last", entry)
    assert (fresh(entry).state, fresh(entry).note) == ("listed", "Good")


def test_an_undo_does_not_bring_back_a_name_given_up_for_anonymity(admin, user, sandbox):
    entry = make_entry(user, sandbox, "ByronNet")
    owners.revise(entry, user, {"method": "Blind", "anonymous": True})
    assert "could unmask" in admin.undo(last_change(entry)).text
    assert fresh(entry).method == "Blind"


def test_an_undo_does_not_queue_an_edit_that_its_owner_took_back(admin, user, reviewed):
    entry = make_entry(user, reviewed, "Old")
    admin.approve_all()
    owners.revise(entry, user, {"method": "Regretted"})
    owners.revise(entry, user, {"method": "Old"})
    assert "dropped or replaced" in admin.undo(last_change(entry)).text
    assert admin.fingerprints() == []


def test_a_new_entry_never_waits_disguised_as_an_edit(admin, user, reviewed):
    entry = make_entry(user, reviewed)
    admin.approve_all()
    approval = last_change(entry)
    owners.revise(entry, user, {"method": "New"})
    assert "together with an edit" in admin.undo(approval).text


def test_an_undo_does_not_merge_two_entries_into_each_other(admin, user, sandbox):
    one, other = make_entry(user, sandbox), make_entry(user, sandbox)
    admin.act("merge", one, other, kept=other.pk)
    admin.act("restore", one)
    restoring = last_change(one)
    admin.act("merge", one, other, kept=one.pk)
    assert "no longer in the table" in admin.undo(restoring).text
    assert fresh(one).is_listed


def test_undoing_a_merge_from_both_entries_keeps_the_kept_one(admin):
    kept, double = admin.import_rows("psu,Kept,li2003,0.1", "psu,Double,li2003,0.2")
    admin.act("merge", kept, double, kept=kept.pk)
    for _ in range(3):
        admin.act("undo_last", kept, double)
        assert [(fresh(entry).state, fresh(entry).merged_into) for entry in (kept, double)] == [
            ("listed", None)
        ] * 2


def test_a_merge_can_be_undone_from_the_kept_entrys_history(admin, user, sandbox):
    kept, double = make_entry(user, sandbox), make_entry(user, sandbox)
    admin.act("merge", kept, double, kept=kept.pk)
    link = f"changes/{last_change(double).action_id}/undo/"
    assert link in admin.get(f"leaderboard/entry/{kept.pk}/history/").text
    admin.act("undo_last", kept)
    assert fresh(double).is_listed
    assert link not in admin.get("changes/").text


def test_an_undo_says_first_what_it_will_do_to_every_row(admin, user, sandbox):
    one, other, left = (make_entry(user, sandbox, name) for name in ("One", "Other", "Left"))
    admin.act("annotate", one, other, left, note="Old split")
    admin.edit(left, note="New split")
    page = admin.post("leaderboard/entry/", action="undo_last", _selected_action=one.pk)
    foreseen = {item.change.name: (item.remark, item.differences) for item in page.context["items"]}
    assert foreseen["One"] == foreseen["Other"] == ("", [Difference("Note", "Old split", "")])
    assert "changed again since" in foreseen["Left"][0]
    assert fresh(one).note == "Old split"
    assert "1 of its rows had to stay" in admin.act("undo_last", one).text
    assert [fresh(entry).note for entry in (one, other, left)] == ["", "", "New split"]


def test_a_stale_undo_page_undoes_the_action_that_it_showed(admin, user, sandbox):
    entry = make_entry(user, sandbox)
    admin.edit(entry, note="Shown")
    confirm = admin.open_action("undo_last", entry)
    admin.act("hide", entry)
    confirm()
    assert (fresh(entry).note, fresh(entry).state) == ("", "hidden")


def test_an_action_is_undone_once_though_it_is_repeated_later(admin, user, sandbox):
    entry = make_entry(user, sandbox)
    admin.act("hide", entry)
    first = last_change(entry)
    admin.undo(first)
    admin.act("hide", entry)
    assert "undone already" in admin.undo(first).text
    assert fresh(entry).state == "hidden"


def test_an_undone_import_can_be_imported_again(admin, client):
    lines = ["psu,Imported,li2003,0.1", "psu,Imported too,li2003,0.2"]
    first = admin.import_rows(*lines)
    admin.undo(last_change(first[0]))
    assert [fresh(entry).state for entry in first] == ["retracted", "retracted"]
    assert "Imported" not in client.get("/boards/psu/").text
    assert [entry.is_listed for entry in admin.import_rows(*lines)] == [True, True]


def test_undoing_an_import_keeps_a_row_that_stands_for_another(admin):
    [older], [newer] = admin.import_rows("psu,Older,li2003,0.1"), admin.import_rows("psu,Newer,li2003,0.2")
    added = last_change(newer)
    admin.act("merge", older, newer, kept=newer.pk)
    assert "have been merged into it" in admin.undo(added).text
    assert fresh(newer).is_listed


def test_an_undo_tells_the_owners_that_the_action_told(
    admin, user, sandbox, mailoutbox, django_capture_on_commit_callbacks
):
    hidden, citing = make_entry(user, sandbox, "Back"), make_entry(make_user(), sandbox, ref="mori1999")
    admin.act("hide", hidden)
    papers = Reference.objects.filter(key__in=["mori1999", "feng2004"]).order_by("key")
    admin.act("merge", *papers, kept=papers[0].pk)
    with django_capture_on_commit_callbacks(execute=True):
        admin.undo(last_change(citing))
        admin.undo(last_change(hidden))
    [letter] = mailoutbox
    assert (letter.to, "Back, on Sandbox (listed)" in letter.body) == ([user.email], True)
    assert fresh(citing).ref == "mori1999"


def test_an_approved_renaming_is_not_undone_once_the_entry_is_anonymous(admin, user, reviewed):
    entry = make_entry(user, reviewed, "ByronNet")
    admin.approve_all()
    owners.revise(entry, user, {"method": "Blind"})
    admin.approve_all()
    approval = last_change(entry)
    owners.revise(entry, user, {"anonymous": True})
    admin.undo(approval)
    assert fresh(entry).method == "Blind"


def test_what_the_site_did_is_not_undone(admin):
    entry = Entry.objects.filter(method="SML").first()
    assert "nothing that a curator may undo" in admin.undo(last_change(entry)).text
    assert fresh(entry).is_listed


def test_a_deletion_is_not_undone_once_its_name_is_taken(admin):
    dataset = change(Dataset(name="Birds"), None, "Test")
    admin.post(f"leaderboard/dataset/{dataset.pk}/delete/", confirmed="", why="Unused")
    change(Dataset(name="Birds"), None, "Test")
    assert "can no longer be undone" in admin.undo(last_change(dataset)).text
    assert not Action.objects.exclude(undoes=None)


def test_an_import_is_not_redone_beside_its_second_import(admin):
    again, lost = admin.import_rows("psu,Again,li2003,0.1", "psu,Lost,li2003,0.1")
    admin.undo(last_change(again))
    admin.import_rows("psu,Again,li2003,0.1")
    assert "1 of its rows had to stay" in admin.undo(last_change(again)).text
    assert (fresh(again).state, fresh(lost).state) == ("retracted", "listed")
