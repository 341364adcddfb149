from xml.etree import ElementTree

from leaderboard.core.audit import change
from leaderboard.models import Entry
from leaderboard.services import entries
from scoring.synthetic import make_benchmark
from tests.support.making import make_entry, work_off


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
    entries.revise(entry, user, {"method": "Fine"})
    admin.approve_all()
    entries.revise(entry, user, {"method": "SECRET edit"})
    assert titles(client, reviewed)[0] == "Fine joined the table, scored here."
    assert "SECRET" not in public_text(client, reviewed)
    admin.act("hide", entry, why=f"SECRET, as {user.email} asked")
    assert titles(client, reviewed)[0].endswith("was taken out of the table.")
    assert "SECRET" not in public_text(client, reviewed)
    assert "@example.org" not in public_text(client, reviewed)


def test_an_anonymous_entry_is_not_unmasked_by_its_past(user, sandbox, client):
    entry = make_entry(user, sandbox, "ByronNet", authors="Ada Byron")
    entries.revise(entry, user, {"method": "Blind", "anonymous": True})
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
    entry = entries.revise(make_entry(user, sandbox, "Spam"), user, {"method": "More spam"})
    change(entry, curator, "Spam", state="hidden")
    assert titles(client, sandbox)[0] == "An entry that a curator has hidden was taken out of the table."
    assert "spam" not in str(titles(client, sandbox)).lower()
