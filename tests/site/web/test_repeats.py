"""A form that is sent twice acts once, and reports success both times."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.models import Action, Entry
from tests.support.curating import fresh, last_change
from tests.support.forms import open_form
from tests.support.making import make_entry

ENTRIES = "/admin/leaderboard/entry/"


def hiding(admin, entry):
    question = admin.browser.post(ENTRIES, {"action": "hide", "_selected_action": entry.pk})
    return open_form(admin.browser, ENTRIES, question), {"confirmed": "", "why": "Spam"}


def approving(admin, _):
    return open_form(admin.browser, "/admin/review/"), {"approve": admin.fingerprints()[0]}


def saving(admin, entry):
    return open_form(admin.browser, f"{ENTRIES}{entry.pk}/change/"), {"note": "Seen", "why": "Checked"}


def adding(admin, _):
    row = {"method": "By hand", "src": "li2003", "precision": "0.12", "why": "Missing"}
    return open_form(admin.browser, f"{ENTRIES}add/?to=psu"), row


def undoing(admin, entry):
    admin.act("hide", entry)
    address = f"/admin/changes/{last_change(entry).action_id}/undo/"
    return open_form(admin.browser, address), {"confirmed": "", "why": "A mistake"}


def importing(admin, _):
    file = SimpleUploadedFile("rows.csv", b"board,method,src,precision\npsu,Imported,li2003,0.1")
    preview = admin.post("import/rows/", file=file, why="From a survey")
    return open_form(admin.browser, "/admin/import/rows/", preview), {}


def notes(response):
    return [(note.level_tag, str(note)) for note in response.context["messages"]]


@pytest.mark.parametrize("opening", [hiding, approving, saving, adding, undoing, importing])
def test_a_double_click_acts_once_and_gets_the_first_answer(admin, user, reviewed, opening):
    send, fields = opening(admin, make_entry(user, reviewed))
    before = Action.objects.count()
    first, second = send(**fields), send(**fields)
    assert Action.objects.count() == before + 1
    assert [level for level, _ in notes(first)] == ["success"]
    assert (notes(second), second.redirect_chain) == (notes(first), first.redirect_chain)


def test_a_form_with_errors_can_be_sent_again(admin, user, sandbox):
    send, _ = hiding(admin, entry := make_entry(user, sandbox))
    for _ in range(2):
        assert "This field is required" in send(confirmed="", why="").text
    send(confirmed="", why="Spam")
    assert fresh(entry).state == "hidden"


def test_an_old_answer_is_not_repeated_after_its_undo(admin, user, sandbox):
    send, fields = hiding(admin, entry := make_entry(user, sandbox))
    send(**fields)
    address = f"/admin/changes/{last_change(entry).action_id}/undo/"
    open_form(admin.browser, address)(confirmed="", why="A mistake")
    assert [level for level, _ in notes(send(**fields))] == ["warning"]
    assert fresh(entry).state == Entry.State.LISTED
