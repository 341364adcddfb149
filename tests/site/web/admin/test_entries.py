import pytest
from django.utils import timezone

from leaderboard.models import Entry, User
from leaderboard.services.entries import owners
from tests.support.crowds import make_crowd
from tests.support.curating import Curator, fresh, last_change
from tests.support.making import browser_of, make_board, make_entry


@pytest.fixture
def sml():
    return Entry.objects.get(board__slug="corel5k", method="SML")


def test_an_edit_needs_a_reason_and_shows_at_once(admin, curator, sml, client):
    client.get("/boards/corel5k/")
    assert "This field is required" in admin.edit(sml, precision="0.777", why="").text
    admin.edit(sml, precision="0.777", why="Erratum")
    assert "0.777" in client.get("/boards/corel5k/").text
    assert (last_change(sml).history_user, last_change(sml).history_change_reason) == (curator, "Erratum")


@pytest.mark.parametrize(
    ("changes", "cure"), [({"precision": "23"}, "enter 0.23"), ({"src": "nobody"}, "No reference")]
)
def test_a_wrong_edit_is_refused(admin, sml, changes, cure):
    assert cure in admin.edit(sml, **changes).text
    assert sml.history.count() == 1


def test_an_edit_does_not_overwrite_what_changed_meanwhile(admin, user, sandbox):
    entry = make_entry(user, sandbox)
    save = admin.open_form(entry)
    owners.revise(entry, user, {"description": "The owner's words"})
    assert "changed since you opened it" in save(note="A note").text
    assert fresh(entry).description == "The owner's words"


def test_not_even_a_superuser_can_edit_or_see_beneath_scored_figures(user, hidden):
    entry, root = make_entry(user, hidden), Curator(User.objects.create_superuser("root@example.org"))
    root.edit(
        entry, note="Seen", precision="0.9", printed='{"precision": "0.9"}', figures="{}", evaluation=""
    )
    saved = fresh(entry)
    assert (saved.note, saved.figures, saved.printed) == ("Seen", entry.figures, {})
    exact = f"{entry.evaluation.exact_metrics['map']:.12f}"[:7]
    paths = [
        f"entry/{entry.pk}/change/",
        f"entry/{entry.pk}/history/",
        f"submission/{entry.submission_id}/change/",
    ]
    for path in [*paths, "entry/"]:
        response = root.get(f"leaderboard/{path}")
        assert response.status_code == 200
        assert exact not in response.text
    assert root.get("leaderboard/entry/?evaluation__exact_metrics__map__gt=0.1").status_code == 400
    assert root.get("leaderboard/evaluation/").status_code == 404


def test_a_reported_row_is_added_by_hand(admin, client):
    assert "?to=psu-categories" in admin.get("leaderboard/entry/add/").text
    row = {"method": "By hand", "src": "Li2003", "accuracy_r1": "0.120", "why": "Missing"}
    admin.post("leaderboard/entry/add/?to=psu-categories", **row)
    entry = Entry.objects.get(method="By hand")
    assert (entry.src, entry.printed, entry.year) == ("li2003", {"accuracy_r1": "0.120"}, 2003)
    assert "By hand" in client.get("/boards/psu-categories/").text


def test_an_action_asks_before_it_acts(admin, sml):
    assert "Hide 1 entry" in admin.post("leaderboard/entry/", action="hide", _selected_action=sml.pk).text
    admin.act("hide", sml, why="")
    assert fresh(sml).state == "listed"


def test_an_action_can_cover_all_rows_of_a_filtered_list(admin, sml):
    chosen = {"action": "annotate", "select_across": "1", "_selected_action": sml.pk, "confirmed": ""}
    admin.post(
        f"leaderboard/entry/?board__id__exact={sml.board_id}", **chosen, note="Old split", why="Why not"
    )
    assert set(Entry.objects.filter(note="Old split")) == set(sml.board.entries.all())


def test_a_bulk_edit_sets_only_what_is_filled_in(admin, sml):
    admin.act("edit", sml, outside_data="false", ref="", src="moran2014")
    assert (fresh(sml).outside_data, fresh(sml).ref, fresh(sml).src) == (False, "carneiro2007", "moran2014")


def test_restoring_neither_skips_review_nor_undoes_a_withdrawal(admin, user, reviewed, sml):
    waiting, withdrawn = make_entry(user, reviewed), owners.withdraw(make_entry(user, reviewed), user)
    chosen = [sml, waiting, withdrawn]
    admin.act("hide", *chosen)
    assert [fresh(entry).state for entry in chosen] == ["hidden"] * 3
    admin.act("restore", *chosen)
    assert [fresh(entry).state for entry in chosen] == ["listed", "waiting", "withdrawn"]


def test_merged_entries_lead_to_the_one_kept(admin, user, sandbox, sml, client):
    kept, double = make_entry(user, sandbox), make_entry(user, sandbox)
    assert "one board" in admin.act("merge", kept, sml, kept=kept.pk).text
    admin.act("merge", kept, double, kept=kept.pk)
    assert list(sandbox.entries.all().listed()) == [kept]
    assert client.get(double.get_absolute_url()).url == kept.get_absolute_url()
    admin.act("restore", double)
    assert (fresh(double).state, fresh(double).merged_into) == ("listed", None)


def test_entries_cannot_be_deleted(admin, sml):
    assert (
        admin.post(f"leaderboard/entry/{sml.pk}/delete/", post="yes", confirmed="", why="x").status_code
        == 403
    )
    assert fresh(sml)


def test_a_bulk_action_records_each_entry_as_it_is_stored(admin, curator, sandbox, monkeypatch):
    monkeypatch.setattr("leaderboard.core.audit.BATCH", 4)
    entries, start = make_crowd(sandbox, 10), timezone.now()
    admin.act("annotate", *entries, note="100% “σ”", why="It's %s")
    for entry in entries:
        stored, record = sandbox.entries.values().get(pk=entry.pk), last_change(entry)
        assert stored == {name: getattr(record, name) for name in stored}
        assert (record.note, record.figures, record.history_type) == ("100% “σ”", entry.figures, "~")
        assert (record.history_user, record.history_change_reason) == (curator, "It's %s")
        assert start < record.history_date < timezone.now()


def test_select_all_spares_what_arrived_after_the_question(admin, user, sandbox):
    seen = make_entry(user, sandbox)
    confirm = admin.open_action("hide", seen, query=f"?board__id__exact={sandbox.pk}", select_across="1")
    unseen = make_entry(user, sandbox)
    assert "Changed 1 of 2 entries" in confirm().text
    assert (fresh(seen).state, fresh(unseen).state) == ("hidden", "listed")


def test_a_row_saved_twice_is_added_once(admin):
    row = {"method": "By hand", "src": "li2003", "precision": "0.12", "why": "Missing"}
    admin.post("leaderboard/entry/add/?to=psu", **row)
    assert "with these figures already" in admin.post("leaderboard/entry/add/?to=psu", **row).text
    admin.edit(Entry.objects.get(method="By hand"), note="Still editable")
    assert Entry.objects.get(method="By hand").note == "Still editable"


@pytest.mark.parametrize("kept_is_anonymous", [True, False])
def test_a_merge_does_not_link_an_anonymous_entry_to_a_named_one(
    admin, user, sandbox, client, kept_is_anonymous
):
    kept = make_entry(user, sandbox, anonymous=kept_is_anonymous)
    double = make_entry(user, sandbox, anonymous=not kept_is_anonymous)
    admin.act("merge", kept, double, kept=kept.pk)
    assert client.get(double.get_absolute_url()).status_code == 404


def test_an_owner_is_told_of_a_restoring(
    admin, user, sandbox, mailoutbox, django_capture_on_commit_callbacks
):
    entry = make_entry(user, sandbox, "Back")
    admin.act("hide", entry)
    with django_capture_on_commit_callbacks(execute=True):
        admin.act("restore", entry, why="For curators only")
    [letter] = mailoutbox
    assert (letter.to, letter.subject.endswith("Restored: Back")) == ([user.email], True)
    assert "For curators only" not in letter.body


def test_hiding_warns_of_the_entries_merged_into_it(admin, user, sandbox):
    kept, double = make_entry(user, sandbox), make_entry(user, sandbox, "The double")
    admin.act("merge", kept, double, kept=kept.pk)
    question = admin.post("leaderboard/entry/", action="hide", _selected_action=kept.pk)
    assert f"The double (no. {double.pk})" in question.context["warning"]


def test_a_merge_does_not_take_hidden_spam_out_of_hiding(admin, user, sandbox):
    kept, spam = make_entry(user, sandbox), make_entry(user, sandbox)
    admin.act("hide", spam)
    admin.act("merge", kept, spam, kept=kept.pk)
    assert fresh(spam).state == "hidden"


def test_the_set_up_is_edited_singly_and_in_bulk(admin, sml):
    admin.edit(sml, features="DCT")
    admin.act("edit", sml, input_size="192")
    assert (fresh(sml).features, fresh(sml).input_size) == ("DCT", "192")


def test_a_curator_sees_the_figures_of_an_entry_that_has_none_for_its_owner(admin, user):
    entry = make_entry(user, make_board(feedback=0, review=True))
    figure = f"{entry.submission.listed_evaluation.exact_metrics['map']:.3f}"
    assert entry.figures == {}
    assert figure in admin.get(f"leaderboard/entry/{entry.pk}/change/").text
    assert figure in admin.get("review/").text
    assert figure not in browser_of(user).get(entry.get_absolute_url()).text


def test_only_an_entry_of_a_challenge_is_disqualified(admin, sml):
    assert "Hide them instead" in admin.act("disqualify", sml).text
    assert fresh(sml).is_listed


def test_curators_see_figures_as_printed_and_are_asked_for_the_boards_scale(admin):
    assert "Percentages" in admin.get("leaderboard/entry/add/?to=coco2014").text
    assert "Shares from 0 to 1" in admin.get("leaderboard/entry/add/?to=corel5k").text
    admin.edit(Entry.objects.get(board__slug="coco2014", method="CNN-RNN"), map="61.25")
    assert "mAP 61.25" in admin.get("leaderboard/entry/?q=CNN-RNN").text
