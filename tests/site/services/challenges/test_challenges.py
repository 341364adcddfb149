"""Running and closing a challenge."""

from datetime import timedelta
from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from leaderboard.core.errors import Refusal
from leaderboard.core.storage import StorageUnavailable
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Action, Entry, Evaluation, Job, Participant, Placing, Submission
from leaderboard.services import submissions, undo
from leaderboard.services.account_deletion import delete_account
from leaderboard.services.boards import save_board
from leaderboard.services.challenges import participants, standings
from leaderboard.services.entries import curation, owners
from leaderboard.services.queue import evaluation, jobs
from leaderboard.services.truth import editions
from scoring.synthetic import make_scores
from tests.support.background import run_tasks
from tests.support.challenges import close, enter, make_challenge, pass_closing_time, ranking_of, table_of
from tests.support.curating import fresh
from tests.support.making import (
    as_upload,
    browser_of,
    make_entry,
    make_result,
    make_user,
    npy,
    predictions,
    work_off,
)


@pytest.fixture
def cup():
    return make_challenge()


def names(rows):
    return [row["method"] for row in rows]


def queue(user, board, method="Queued", skill=1.0):
    return submissions.submit(user, board, as_upload(predictions(board, skill)), method, None)[0]


def test_whoever_fits_the_feedback_leads_until_closing_and_then_loses(cup, client):
    fitted = enter(make_user(), cup, "Fitted", 0.2, on_feedback=9)
    enter(make_user(), cup, "Honest", 2)
    running = table_of(client, cup)
    assert [(row["method"], row["rank"], row["part"]) for row in running] == [
        ("Fitted", 1, "feedback"),
        ("Honest", 2, "feedback"),
    ]
    assert running[0]["metrics"]["f1"] == round(fitted.evaluation.exact_metrics["f1"], 3)
    close(cup)
    final = ranking_of(client, cup)["entries"]
    assert [(row["method"], row["rank"], row["feedback_rank"], row["part"]) for row in final] == [
        ("Honest", 1, 2, "held-back"),
        ("Fitted", 2, 1, "held-back"),
    ]
    assert final[1]["metrics"]["f1"] == round(fitted.listed_evaluation.exact_metrics["f1"], 3)
    assert [row["metrics"] for row in table_of(client, cup)] == [row["metrics"] for row in final]


def test_nothing_stored_about_an_entry_holds_a_held_back_figure_before_closing(cup, user):
    enter(user, cup, "First", 0.5)
    enter(user, cup, "Second", 2)
    shown = Entry.history.filter(board=cup).values("evaluation")
    assert {evaluation.part for evaluation in Evaluation.objects.filter(pk__in=shown)} == {"feedback"}


def test_a_participant_has_one_row_for_their_best_upload(cup, user, client):
    for method, skill in (("Weak", 0.3), ("Strong", 3), ("Middling", 1)):
        enter(user, cup, method, skill)
    assert names(table_of(client, cup)) == ["Strong"]
    close(cup)
    assert [(row["method"], row["attempts"]) for row in table_of(client, cup)] == [("Strong", 3)]


def test_an_entry_keeps_a_name_that_it_was_given(cup, user, curator, client):
    enter(user, cup, "run 1", 0.3)
    curation.edit(cup.entries.all(), curator, "Asked for", {"method": "TagNet"})
    enter(user, cup, "run 2", 3)
    assert names(table_of(client, cup)) == ["TagNet"]


def test_a_chosen_final_stays_private_until_closing(cup, user, client):
    safe = enter(user, cup, "Safe", 1)
    participants.choose_final(safe, user)
    enter(user, cup, "Fitted", 0.2, on_feedback=9)
    assert names(table_of(client, cup)) == ["Fitted"]
    pass_closing_time(cup)
    with pytest.raises(Refusal, match="final entries are fixed"):
        participants.drop_final(safe, user)
    close(cup)
    assert names(ranking_of(client, cup)["entries"]) == ["Safe"]


def test_a_chosen_upload_that_is_then_refused_leaves_the_best_as_final(cup, user, client):
    enter(user, cup, "Good")
    broken, _ = submissions.submit(user, cup, as_upload(b"nonsense"), "Broken", None)
    participants.choose_final(broken, user)
    work_off()
    close(cup)
    assert names(ranking_of(client, cup)["entries"]) == ["Good"]


def test_closing_waits_for_uploads_made_in_time_and_ignores_later_ones(user, client):
    cup = make_challenge(late_entries=True)
    queue(user, cup, "In time")
    close(cup)
    assert not cup.ranked
    queue(user, cup, "Late", skill=9)
    queue(make_user(), cup, "Latecomer")
    work_off()
    assert names(ranking_of(client, cup)["entries"]) == ["In time"]


def test_an_upload_made_in_time_outlasts_a_long_outage_of_the_storage(
    cup, user, client, monkeypatch, settings
):
    queue(user, cup, "In time")
    pass_closing_time(cup)
    with monkeypatch.context() as outage:
        outage.setattr(evaluation, "OUTAGE_PATIENCE", timedelta())
        outage.setattr(evaluation, "local_copy", Mock(side_effect=StorageUnavailable))
        for _ in range(settings.JOB_TRIES + 1):
            evaluation.run(jobs.claim("test"))
            Job.objects.update(lease_until=None)
    work_off()
    assert names(ranking_of(client, cup)["entries"]) == ["In time"]


def test_an_upload_scored_just_before_the_lock_is_ranked_by_its_held_back_figure(
    cup, user, client, monkeypatch
):
    queue(user, cup)
    pass_closing_time(cup)
    is_due = standings._is_due

    def scored_meanwhile(board):
        while job := jobs.claim("test"):
            evaluation.run(job)
        return is_due(board)

    monkeypatch.setattr(standings, "_is_due", scored_meanwhile)
    standings.catch_up()
    assert [row["part"] for row in ranking_of(client, cup)["entries"]] == ["held-back"]


def test_an_upload_that_withholds_words_is_nobodys_best_and_gets_no_rank(cup, user, client):
    scores = make_scores(load_truth(cup.ready_editions[0].current), skill=9)
    withholding = npy(np.where(scores == scores.max(axis=1, keepdims=True), scores, -np.inf))
    enter(user, cup, "Full", 0.2)
    make_result(user, cup, withholding, "Not my best")
    make_result(make_user(), cup, withholding, "Withholding")
    close(cup)
    ranks = [(row["method"], row["rank"], row["feedback_rank"]) for row in ranking_of(client, cup)["entries"]]
    assert ranks == [("Full", 1, 1), ("Withholding", None, None)]


def test_without_feedback_no_figure_shows_and_the_latest_upload_is_final(user, client):
    cup = make_challenge(feedback=0)
    enter(user, cup, "Earlier", 3)
    enter(user, cup, "Latest", 1)
    [row] = table_of(client, cup)
    assert (row["method"], set(row["metrics"].values())) == ("Latest", {None})
    close(cup)
    [row] = ranking_of(client, cup)["entries"]
    assert (row["method"], row["rank"], row["part"]) == ("Latest", 1, "whole")


def test_with_public_truth_both_tables_show_the_whole_test_set(user, client):
    cup = make_challenge(hidden=False)
    enter(user, cup, "Only")
    [running] = table_of(client, cup)
    close(cup)
    [final] = ranking_of(client, cup)["entries"]
    assert (running["part"], final["part"], final["metrics"]) == ("whole", "whole", running["metrics"])


def test_a_larger_feedback_share_rescores_the_running_table_and_delays_closing(cup, user, curator, client):
    enter(user, cup, "Only")
    [before], version = table_of(client, cup), cup.ready_editions[0].current
    editions.use_labels(version, curator, "More feedback", hidden=True, feedback=0.6, seen=version.pk)
    run_tasks()
    close(cup)
    assert (cup.ranked, table_of(client, cup)) == (None, [before])
    work_off()
    assert Placing.objects.get().evaluation.truth.feedback_share == 0.6


def test_undoing_a_disqualification_gives_the_place_back(cup, user, curator, client):
    enter(user, cup, "Doubted")
    close(cup)
    before = ranking_of(client, cup)["entries"]
    curation.disqualify(cup.entries.all(), curator, "Two accounts.")
    undo.undo(Action.objects.latest("pk"), curator, "A mistake")
    after = ranking_of(client, cup)
    assert (after["entries"], after["disqualified"]) == (before, [])


def test_going_anonymous_after_closing_takes_the_name_out_of_every_dated_table(cup, user, client):
    participants.join(user, cup, "Team Ada")
    entry = enter(user, cup, "Only").entry
    running = f"/boards/cup/?as_of={timezone.now():%FT%T.%f}"
    close(cup)
    addresses = (running, ranking_of(client, cup)["url"], "/boards/cup/ranking.csv")
    assert all("Team Ada" in client.get(address).text for address in addresses)
    owners.revise(entry, user, {"anonymous": True})
    assert not any("Team Ada" in client.get(address).text for address in addresses)
    assert "held-back part</span>" not in client.get(running).text


def test_each_participant_is_told_of_the_closing(cup, user, mailoutbox, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        enter(user, cup, "Only")
        close(cup)
    [letter] = mailoutbox
    assert (letter.to, "The challenge has closed" in letter.body) == ([user.email], True)
    assert "/boards/cup/ranking/" in letter.body


def test_closing_twice_changes_nothing(cup, user):
    enter(user, cup, "Only")
    close(cup)
    before = Action.objects.count(), Entry.history.count(), cup.ranked
    standings.catch_up()
    assert (Action.objects.count(), Entry.history.count(), fresh(cup).ranked) == before


def test_a_challenge_without_participants_closes(cup, client):
    close(cup)
    assert "No entry is ranked" in client.get(cup.get_absolute_url()).text


def test_an_upload_after_a_closing_time_that_was_moved_forward_gets_no_held_back_figure(cup, user, client):
    late = enter(user, cup, "Late after all")
    save_board(cup, None, "Earlier", closes=late.created)
    standings.catch_up()
    assert table_of(client, cup) == []
    assert not Entry.history.filter(board=cup, part="held-back").exists()


@pytest.mark.parametrize(
    ("settings", "code", "words"),
    [
        ({"opens": timezone.now() + timedelta(hours=20)}, "closed", "opens at"),
        ({"closes": timezone.now()}, "closed", "closed at"),
        ({"rules": "Be fair."}, "rules", "Accept the rules"),
        ({"upload_cap": 0}, "quota", "all 0 uploads"),
    ],
)
def test_times_rules_and_cap_bind_participants_but_not_curators(user, curator, settings, code, words):
    cup = make_challenge(**settings)
    with pytest.raises(Refusal, match=words) as refusal:
        queue(user, cup)
    assert refusal.value.code == code
    queue(curator, cup)
    work_off()
    assert not cup.entries.exists()


def test_the_cap_counts_queued_uploads_of_any_day_and_no_refused_ones(user):
    cup = make_challenge(upload_cap=2)
    submissions.submit(user, cup, as_upload(b"nonsense"), "Broken", None)
    enter(user, cup, "Old")
    Submission.objects.update(created=timezone.now() - timedelta(days=9))
    Participant.objects.update(joined=timezone.now() - timedelta(days=10))
    queue(user, cup)
    with pytest.raises(Refusal, match="all 2 uploads"):
        queue(user, cup)


def test_the_hosts_metric_ranks_and_can_be_changed_while_it_runs(cup, client):
    for skill in (0.5, 2):
        enter(make_user(), cup, f"Skill {skill}", skill)
    save_board(cup, None, "Retrieval matters", ranking_metric="map")
    assert all(entry.main_figure == entry.figures["map"] for entry in cup.entries.all())
    close(cup)
    assert ranking_of(client, cup)["ranking_metric"] == "map"
    assert all(it.figure == it.entry.evaluation.exact_metrics["map"] for it in Placing.objects.all())


def test_unrounded_figures_order_the_ranking_and_are_not_shown(cup, client):
    for method, f1 in (("Earlier", 0.50011), ("Later", 0.50022)):
        held_back = enter(make_user(), cup, method).listed_evaluation
        Evaluation.objects.filter(pk=held_back.pk).update(exact_metrics=held_back.exact_metrics | {"f1": f1})
    close(cup)
    assert names(ranking_of(client, cup)["entries"]) == names(table_of(client, cup)) == ["Later", "Earlier"]
    addresses = ["/", "/ranking.json", "/ranking.csv", ".json", "/?sort=-f1", "/history/", "/feed.atom"]
    for address in (*(f"/boards/cup{it}" for it in addresses), "/api/v1/boards/cup", "/api/v1/boards"):
        assert "0.5002" not in client.get(address).text, address


def test_rows_neither_come_nor_go_by_their_owners_will(cup, user):
    best, other = enter(user, cup, "Best", 3), enter(user, cup, "Other", 1)
    for step in (standings.catch_up, partial(close, cup)):
        step()
        with pytest.raises(Refusal):
            owners.publish(fresh(other), user, {})
        with pytest.raises(Refusal, match="rules"):
            owners.withdraw(best.entry, user)
    assert owners.revise(best.entry, user, {"anonymous": True}).anonymous


def test_a_later_entry_stands_apart(user, client):
    cup = make_challenge(late_entries=True)
    enter(user, cup, "In time", 1)
    close(cup)
    save_board(cup, None, "Trusting", review=False)
    make_entry(make_user(), cup, "Afterwards", skill=9)
    assert names(ranking_of(client, cup)["entries"]) == ["In time"]
    assert [(row["method"], row["rank"]) for row in table_of(client, cup)] == [
        ("In time", 1),
        ("Afterwards", None),
    ]
    page = client.get(cup.get_absolute_url()).text
    assert page.index("In time") < page.index("Outside the ranking") < page.index("Afterwards")


def test_an_entry_set_aside_while_it_runs_stays_out_until_it_is_restored(cup, user, curator, client):
    enter(user, cup, "Doubted", 1)
    curation.disqualify(cup.entries.all(), curator, "Two accounts.")
    better = enter(user, cup, "Better", 3)
    assert table_of(client, cup) == []
    assert "is disqualified. Your uploads count only" in browser_of(user).get(better.get_absolute_url()).text
    close(cup)
    ranking = ranking_of(client, cup)
    assert (ranking["entries"], ranking["disqualified"][0]["reason"]) == ([], "Two accounts.")
    assert not Entry.history.filter(board=cup, part="held-back").exists()
    curation.restore(cup.entries.all(), curator, "One account after all")
    [row] = ranking_of(client, cup)["entries"]
    assert (row["rank"], row["metrics"]["f1"]) == (1, round(better.listed_evaluation.exact_metrics["f1"], 3))


def test_a_final_entry_outlasts_its_owners_account(cup, user, client):
    participants.join(user, cup, "Team Ada")
    enter(user, cup, "Winner")
    close(cup)
    assert ranking_of(client, cup)["entries"][0]["authors"] == "Team Ada"
    delete_account(user, user.email, withdraw=True)
    assert [(row["method"], row["authors"]) for row in ranking_of(client, cup)["entries"]] == [("Winner", "")]


def test_settings_cannot_reopen_a_challenge_or_give_its_held_back_figures_away(curator, user):
    cup = make_challenge(closes=None)
    save_board(cup, curator, "A challenge", closes=timezone.now() + timedelta(days=1))
    made = Action.objects.latest("pk")
    enter(user, cup, "Only")
    with pytest.raises(Refusal, match="has participants"):
        undo.undo(made, curator, "No challenge")
    close(cup)
    cup.closes += timedelta(days=1)
    with pytest.raises(ValidationError, match="no longer change"):
        cup.clean()


def test_undoing_a_closing_time_brings_back_the_rows_own_figures(curator, client):
    board = make_challenge(closes=None)
    make_entry(curator, board, "Baseline")
    save_board(board, curator, "A challenge", closes=timezone.now() + timedelta(days=1))
    assert table_of(client, board)[0]["part"] == "feedback"
    undo.undo(Action.objects.latest("pk"), curator, "The wrong board")
    assert table_of(client, board)[0]["part"] == "held-back"


def test_uploads_from_before_joining_stay_private_and_cost_nothing(user, client):
    board = make_challenge(closes=None)
    earlier = enter(user, board, "Private idea", 3)
    save_board(board, None, "A challenge", closes=timezone.now() + timedelta(days=1), upload_cap=1)
    participants.join(user, board, "Team Ada")
    work_off()
    assert (table_of(client, board), participants.uploads_left(user, board)) == ([], 1)
    with pytest.raises(Refusal, match="made for the challenge"):
        participants.choose_final(earlier, user)


def test_a_file_from_before_the_challenge_can_be_entered_once(user, client):
    board = make_challenge(closes=None, upload_cap=1)
    file = predictions(board)
    earlier = owners.publish(make_result(user, board, file, "Earlier"), user, {})
    save_board(board, None, "A challenge", closes=timezone.now() + timedelta(days=1))
    entered = make_result(user, board, file, "Entered")
    assert make_result(user, board, file, "Again") == entered != earlier.submission
    close(board)
    assert names(ranking_of(client, board)["entries"]) == ["Entered"]


def test_joining_after_the_closing_time_enters_no_earlier_upload(user, client):
    board = make_challenge(closes=None, late_entries=True)
    enter(user, board, "Earlier")
    pass_closing_time(board)
    participants.join(user, board, "Latecomer")
    work_off()
    assert ranking_of(client, board)["entries"] == []


def test_new_times_take_no_accepted_upload_back(cup, user, client):
    cup.closes = enter(user, cup, "Accepted").created
    with pytest.raises(ValidationError, match="has been accepted since"):
        cup.clean()
    save_board(cup, None, "A pause", opens=timezone.now())
    close(cup)
    assert names(ranking_of(client, cup)["entries"]) == ["Accepted"]


def test_closing_waits_for_what_the_paired_test_needs(cup, user):
    job = Job.objects.create(submission=enter(user, cup, "Scored, and still at work"), due=timezone.now())
    close(cup)
    assert not cup.ranked
    job.delete()
    standings.catch_up()
    assert fresh(cup).ranked


def test_after_closing_only_final_entries_have_a_rank(cup, user, curator, client):
    make_entry(curator, cup, "Baseline", skill=9)
    winner = enter(user, cup, "Winner")
    close(cup)
    assert [(row["method"], row["rank"]) for row in table_of(client, cup)] == [
        ("Winner", 1),
        ("Baseline", None),
    ]
    assert "<strong>1 of 1</strong>" in browser_of(user).get(winner.get_absolute_url()).text
    assert ("Winner" in (home := client.get("/").text), "Baseline" in home) == (True, False)
    page = client.get(cup.get_absolute_url()).text
    assert page.index("Winner") < page.index("Outside the ranking") < page.index("Baseline")
