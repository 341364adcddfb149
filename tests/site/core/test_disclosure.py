"""The promise: until a row is listed, nothing its owner or a visitor sees depends on a held-back label."""

import re
from dataclasses import replace

import numpy as np
import pytest
from django.apps import apps
from django.core.cache import caches
from django.core.management.color import no_style
from django.db import connection, transaction

import scoring
from leaderboard.services import lifecycle
from leaderboard.services.entries import owners
from leaderboard.services.lifecycle import Transition
from leaderboard.services.truth.editions import import_truth
from scoring.benchmarks.model import Labels
from scoring.synthetic import make_benchmark, make_scores
from tests.support.curating import fresh
from tests.support.making import api_of, browser_of, make_board, make_result, make_user, npy, work_off
from tests.support.tables import report

BASE = make_benchmark(images=60, words=12, train_images=100, seed=3)
FEEDBACK = np.arange(60) % 10 < 3
# What differs between any two runs: ids of uploads, CSRF tokens, names of hidden versions, times, and the
# citation keys that are made from times.
INCIDENTAL = re.compile(
    r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|(?<=csrfmiddlewaretoken\" value=\")\w+|\b[\da-f]{12}\b"
    r"|(?<!\d)\d\d((:|%3A)\d\d){1,2}(\.\d+)?|\d{8}T?\d{4,}|(?<=-)[\da-f]{6}\b"
)


def labelled(held_back_word, feedback):
    """`BASE`, but every held-back image has only the given word, or keeps its own if that is None."""
    truth = np.zeros((60, 12), bool)
    truth[BASE.test.rows, BASE.test.words] = True
    if held_back_word is not None:
        truth[np.ones(60, bool) if feedback is None else ~feedback] = np.arange(12) == held_back_word
    return replace(BASE, test=Labels(BASE.test.names, *np.nonzero(truth)), feedback=feedback)


def files():
    one_word = np.where(np.arange(12) == 7, make_scores(BASE, seed=2), -np.inf)
    good = [make_scores(BASE, skill=3, seed=seed) for seed in range(1, 6)]
    # The narrow ones would fit only if a file could have a column for each evaluated word.
    narrow = [good[0][:, :width] for width in (1, 10, 11)]
    return [*good, one_word, -good[0], good[0][:, ::-1], *narrow]


def read_everything(user, board):
    """Every page, export and answer about the board and the user's uploads, for that user and a visitor."""
    ids = [
        *user.submissions.order_by("created").values_list("pk", flat=True),
        *user.entries.order_by("pk").values_list("pk", flat=True),
    ]
    private, waiting = ids[0], board.entries.get(state="waiting").pk
    pages = ["/", "/submit/?board=secret", "/submissions/", "/compare/?board=secret"]
    pages += [f"/boards/secret/{rest}" for rest in ("", "?sort=map", "?show=best", "history/", "feed.atom")]
    pages += [f"/boards/secret/files/default/{name}" for name in ("example.csv", "test.csv", "benchmark.zip")]
    for pk in (private, waiting):
        pages += [f"/boards/secret.{kind}?entry={pk}" for kind in ("csv", "json", "tex")]
        pages += [f"/across{kind}?board=secret&entry={pk}" for kind in ("/", ".json")]
    pages += [f"/boards/secret/charts/precision-recall.svg?entry={private}&entry={waiting}"]
    pages += [f"/compare/?entry={private}&entry={pk}" for pk in ids[1:]]
    answers = ["/boards/secret", "/submissions", "/entries"]
    answers += [f"/compare?id={private}&id={pk}" for pk in ids[1:]]
    for pk in ids:
        kind, own = ("entries", "edit") if isinstance(pk, int) else ("submissions", "publish")
        pages += [f"/{kind}/{pk}/", f"/{kind}/{pk}/{own}/"]
        answers += [f"/{kind}/{pk}", f"/{kind}/{pk}/detail"]
    readers = [(browser_of(user), pages), (api_of(user), [f"/api/v1{path}" for path in answers])]
    readers.append((browser_of(None), [path for path in pages if path.startswith(("/boards", "/entries"))]))
    responses = [(path, client.get(path)) for client, paths in readers for path in paths]
    return [f"{path} {response.status_code} {response.getvalue().decode()}" for path, response in responses]


@pytest.fixture
def transcripts(mailoutbox, django_capture_on_commit_callbacks):
    def run(protocol, feedback, held_back_word):
        """What is seen while no row is listed, and then once one is. The database is left as it was."""
        with transaction.atomic(), connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), list(apps.get_models())):
                cursor.execute(statement)
            caches["pages"].clear()
            mailoutbox.clear()
            user, curator = make_user("owner@example.org"), make_user("boss@example.org", curator=True)
            share = 0 if feedback is None else None
            options = {"protocol_key": protocol, "review": True, "quota": 50, "feedback": share}
            board = make_board("secret", benchmark=labelled(held_back_word, feedback), **options)
            scale = board.protocol.metric(board.protocol.main_metric).scale
            # Listed rows, among which a held-back figure would show by the place that it takes.
            for figure in (0.2, 0.5, 0.8):
                report(board, f"At {figure}", **{board.protocol.main_metric: str(figure * scale)})
            with django_capture_on_commit_callbacks(execute=True):
                results = [make_result(user, board, npy(file), f"M{n}") for n, file in enumerate(files())]
                waiting, *others = [owners.publish(result, user, {}) for result in results[1:5]]
                owners.withdraw(waiting, user)
                owners.revise(owners.offer_again(waiting, user), user, {"method": "Renamed"})
                if board.protocol.takes_threshold:
                    make_result(user, board, npy(files()[1]), threshold=1.5)
                steps = (Transition.DECLINE, Transition.HIDE, Transition.WITHDRAW)
                for entry, step in zip(others, steps, strict=True):
                    assert lifecycle.apply(step, [fresh(entry)], curator, "Test")
                corrected = replace(labelled(held_back_word, feedback), train=None)
                import_truth(board, "default", corrected, hidden=True, why="Corrected")
                work_off()
            unlisted = read_everything(user, board) + [letter.body for letter in mailoutbox]
            lifecycle.apply(Transition.APPROVE, [fresh(waiting)], curator, "Test")
            listed = browser_of(None).get("/api/v1/boards/secret").json()["entries"]
            transaction.set_rollback(True)
        return [INCIDENTAL.sub("*", text) for text in unlisted], [row["metrics"] for row in listed]

    return run


@pytest.mark.parametrize("protocol", ["annotation", "multilabel"])
@pytest.mark.parametrize("feedback", [FEEDBACK, None], ids=["with feedback", "share of 0"])
def test_editions_that_differ_only_in_held_back_labels_look_alike_until_a_row_is_listed(
    transcripts, protocol, feedback
):
    (one, listed_one), (other, listed_other) = (transcripts(protocol, feedback, word) for word in (None, 7))
    assert sum(" 200 " in text[:150] for text in one) > 50
    for first, second in zip(one, other, strict=True):
        assert first.splitlines() == second.splitlines(), first[:100]
    assert listed_one != listed_other


def rounded(benchmark, scores, part):
    return {
        key: value and round(value, 3)
        for key, value in scoring.score(benchmark, scores, part=part).metrics.items()
    }


def test_a_result_has_the_feedback_figures_until_its_row_is_listed_with_the_held_back_ones(user, curator):
    benchmark, scores, api = labelled(None, FEEDBACK), make_scores(BASE, seed=1), api_of(user)
    result = make_result(user, make_board(benchmark=benchmark, review=True), npy(scores))
    entry = owners.publish(result, user, {})

    def shown():
        answers = [
            api.get(f"/api/v1/{path}").json() for path in (f"submissions/{result.id}", f"entries/{entry.pk}")
        ]
        return [(answer["part"], answer["metrics"]) for answer in answers]

    assert shown() == [("feedback", rounded(benchmark, scores, "feedback"))] * 2
    page = browser_of(user).get(result.get_absolute_url()).text
    assert "come from the feedback part" in page and "would rank" not in page
    lifecycle.apply(Transition.APPROVE, [entry], curator, "Test")
    assert shown() == [("held-back", rounded(benchmark, scores, "held-back"))] * 2
    page = browser_of(user).get(result.get_absolute_url()).text
    assert "come from the held-back part" in page and "ranks <strong>1 of 1" in page


def test_with_no_feedback_part_a_file_is_checked_at_once_and_gets_its_figures_on_being_listed(user):
    board, scores, api = make_board(benchmark=BASE, feedback=0), -make_scores(BASE, skill=3), api_of(user)
    result = make_result(user, board, npy(scores))
    answer = api.get(f"/api/v1/submissions/{result.id}").json()
    assert (answer["status"], answer["metrics"], answer["part"]) == ("scored", None, None)
    assert "Read as" in str(answer["notices"]) and "chance" not in str(answer["notices"])
    assert "appear once the row is listed" in browser_of(user).get(result.get_absolute_url()).text
    owners.publish(result, user, {})
    answer = api.get(f"/api/v1/submissions/{result.id}").json()
    assert (answer["part"], answer["metrics"]) == ("whole", rounded(BASE, scores, "whole"))


def test_approving_an_entry_whose_file_no_longer_fits_shows_its_owner_no_held_back_figure(user, curator):
    board = make_board(benchmark=BASE, review=True)
    entry = owners.publish(make_result(user, board), user, {})
    import_truth(board, "default", make_benchmark(images=61, words=12), hidden=True, why="Test")
    work_off()
    lifecycle.apply(Transition.APPROVE, [fresh(entry)], curator, "Test")
    assert browser_of(None).get(entry.get_absolute_url()).status_code == 404
    assert api_of(user).get(f"/api/v1/entries/{entry.pk}").json()["part"] == "feedback"


def test_the_name_of_hidden_truth_confirms_no_guess_of_its_labels():
    one, two = (
        make_board(slug, benchmark=BASE, feedback=0).ready_editions[0].truth for slug in ("one", "two")
    )
    assert one.sha256 == two.sha256 and str(one) != str(two)
