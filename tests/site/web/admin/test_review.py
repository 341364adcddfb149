import pytest

from leaderboard.services.entries import owners
from leaderboard.services.entries.review import awaiting_review
from leaderboard.services.literature.bibtex import parse_bibtex
from tests.support.curating import fresh, last_change
from tests.support.making import api_of, browser_of, make_entry, make_user


def test_an_approved_entry_shows_on_the_next_request(admin, curator, user, reviewed, client):
    entry = make_entry(user, reviewed, "Hopeful")
    assert "Hopeful" not in client.get("/boards/reviewed/").text
    assert "new entry to review" in admin.get("").text
    admin.post("review/", approve=admin.fingerprints()[0])
    assert "Hopeful" in client.get("/boards/reviewed/").text
    assert last_change(entry).history_user == curator
    assert not awaiting_review()


def test_declining_needs_a_reason_which_each_owner_gets_once(
    admin, user, reviewed, mailoutbox, django_capture_on_commit_callbacks
):
    entries = [make_entry(user, reviewed, name) for name in ("One", "Two")]
    assert "Give the owner a reason" in admin.post("review/", decline="", ticked=admin.fingerprints()).text
    with django_capture_on_commit_callbacks(execute=True):
        admin.post("review/", decline="", ticked=admin.fingerprints(), reason="Say what P & R mean")
    assert [fresh(entry).state for entry in entries] == ["declined", "declined"]
    [letter] = mailoutbox
    assert letter.to == [user.email]
    assert "Say what P & R mean" in letter.body
    assert "Say what P &amp; R mean" in browser_of(user).get(entries[0].get_absolute_url()).text


def test_an_approval_does_not_cover_text_changed_after_the_page_was_loaded(admin, user, reviewed):
    entry = make_entry(user, reviewed, "Harmless")
    [seen] = admin.fingerprints()
    owners.revise(entry, user, {"description": "Buy pills"})
    assert "changed after you loaded" in admin.post("review/", approve=seen).text
    assert fresh(entry).state == "waiting"
    admin.approve_all()
    owners.revise(entry, user, {"method": "Renamed"})
    [seen] = admin.fingerprints()
    owners.revise(entry, user, {"method": "Pills"})
    admin.post("review/", approve=seen)
    assert fresh(entry).method == "Harmless"


def test_an_edit_is_shown_before_and_after_and_applied_on_approval(admin, user, reviewed):
    entry = make_entry(user, reviewed, "Old")
    admin.approve_all()
    [paper] = parse_bibtex("@misc{k, author={Byron, Ada}, title={Notes on Tagging}, year=1999}")
    owners.revise(entry, user, {"method": "New", "ref": paper})
    queue = admin.get("review/").text
    assert "<del>Old</del><ins>New</ins>" in queue
    assert "Ada Byron. Notes on Tagging. 1999." in queue
    admin.approve_all()
    entry = fresh(entry)
    assert (entry.method, entry.ref[:-3], entry.year, entry.proposed) == ("New", "byron1999", 1999, None)
    assert not awaiting_review()


def test_a_declined_edit_leaves_the_entry_listed_as_it_was(admin, user, reviewed):
    entry = make_entry(user, reviewed, "Old")
    admin.approve_all()
    owners.revise(entry, user, {"method": "New"})
    admin.post("review/", decline=admin.fingerprints()[0], reason="No")
    entry = fresh(entry)
    assert (entry.method, entry.state, entry.proposed, entry.verdict) == ("Old", "listed", None, "No")


def test_the_queue_shows_each_link_that_a_paper_would_publish(admin, user, reviewed):
    bibtex = (
        "@misc{k, author={Byron}, title={Notes}, year=1999, doi={10.1000/x}, url={https://pills.example/}}"
    )
    make_entry(user, reviewed, ref=parse_bibtex(bibtex)[0])
    queue = admin.get("review/").text
    assert "https://doi.org/10.1000/x" in queue
    assert "https://pills.example/" in queue


def test_an_owner_corrects_their_own_paper_through_review(admin, user, reviewed, client):
    def paper(venue):
        return parse_bibtex(
            f"@article{{k, author={{Byron}}, title={{Notes}}, year=1999, journal={{{venue}}}}}"
        )[0]

    entry = make_entry(user, reviewed, ref=paper("Preprints"))
    admin.approve_all()
    assert owners.revise(entry, user, {"ref": paper("Preprints")}).proposed is None
    owners.revise(entry, user, {"ref": paper("Tagging Letters")})
    assert "Tagging Letters" not in client.get("/boards/reviewed/").text
    admin.approve_all()
    assert "Tagging Letters" in client.get("/boards/reviewed/").text


@pytest.mark.parametrize("by_withdrawing", [False, True])
def test_a_declined_entry_returns_with_its_earlier_reason(admin, user, reviewed, by_withdrawing):
    entry = make_entry(user, reviewed)
    assert "turned down" not in admin.get("review/").text
    admin.post("review/", decline=admin.fingerprints()[0], reason="Trained on the test set")
    if by_withdrawing:
        owners.withdraw(entry, user)
    owners.publish(entry.submission, user, {"description": "Honest"})
    queue = admin.get("review/").text
    assert "offered again" in queue
    assert "Trained on the test set" in queue


def test_starting_afresh_does_not_shed_the_earlier_reason(admin, user, reviewed):
    make_entry(user, reviewed, "Tagger")
    admin.post("review/", decline=admin.fingerprints()[0], reason="Trained on the test set")
    make_entry(make_user(), reviewed, "Tagger")
    make_entry(user, reviewed, "Another")
    assert "Trained on the test set" not in admin.get("review/").text
    make_entry(user, reviewed, "TAGGER")
    assert admin.get("review/").text.count("Trained on the test set") == 1


def test_an_owner_sees_that_an_edit_was_declined_and_what_it_said(admin, user, reviewed):
    entry = make_entry(user, reviewed)
    admin.approve_all()
    owners.revise(entry, user, {"description": "A long text"})
    admin.post("review/", decline=admin.fingerprints()[0], reason="Too long")
    page = browser_of(user).get(entry.get_absolute_url()).text
    assert "declined your last edit: “Too long”" in page
    assert "A long text" in page
    assert api_of(user).get(f"/api/v1/entries/{entry.pk}").json()["own"]["edit_declined"]
    assert not owners.revise(entry, user, {"description": "Short"}).edit_declined
