import re
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

import scoring
from leaderboard.core.audit import change
from leaderboard.core.errors import Refusal
from leaderboard.core.storage import stored_names
from leaderboard.core.truth_store import load_truth
from leaderboard.services import submissions
from leaderboard.services.entries import owners
from leaderboard.services.quota import allowances
from leaderboard.services.truth.editions import import_truth
from scoring.synthetic import make_benchmark, make_scores
from tests.support.curating import fresh
from tests.support.making import (
    api_of,
    as_upload,
    browser_of,
    make_board,
    make_result,
    make_user,
    npy,
    predictions,
    work_off,
)


def post(user, content, **fields):
    data = {"board": "secret", "method": "Typed", "file": SimpleUploadedFile("p.npy", content), **fields}
    return browser_of(user).post("/submit/", data)


def test_the_quota_rolls_over_24_hours_and_says_when(user, hidden):
    first, *_ = [make_result(user, hidden) for _ in range(5)]
    stored = default_storage.listdir("uploads")
    response = post(user, predictions(hidden))
    assert response.status_code == 429
    assert f"next slot opens at {first.created:%H:%M}" in response.text
    assert 'value="Typed"' in response.text
    assert default_storage.listdir("uploads") == stored
    user.submissions.filter(pk=first.pk).update(created=timezone.now() - timedelta(hours=24, seconds=1))
    assert allowances(user, [hidden], timezone.now())[hidden].left == 1
    assert make_result(user, hidden).status == "scored"


def test_a_lowered_quota_opens_only_when_enough_has_expired(user, hidden):
    results = [make_result(user, hidden) for _ in range(3)]
    change(hidden, None, "Test", quota=2)
    allowance = allowances(user, [hidden], timezone.now())[hidden]
    assert (allowance.left, allowance.next_slot) == (0, results[1].created + timedelta(hours=24))


def test_the_quota_is_for_each_user_and_board_and_spares_curators(user, curator, hidden, sandbox):
    change(hidden, None, "Test", quota=1)
    for who, board in [
        (user, hidden),
        (user, sandbox),
        (make_user(), hidden),
        (curator, hidden),
        (curator, hidden),
    ]:
        assert make_result(who, board).status == "scored"


def test_withdrawing_refunds_nothing(user, hidden):
    change(hidden, None, "Test", quota=1)
    owners.withdraw(owners.publish(make_result(user, hidden), user, {}), user)
    with pytest.raises(Refusal, match="used your 1 scored"):
        make_result(user, hidden)


def test_rejected_files_cost_nothing_but_have_their_own_limit(user, hidden, settings):
    settings.REJECTIONS_PER_HOUR = 7
    assert {make_result(user, hidden, b"nonsense").status for _ in range(7)} == {"rejected"}
    assert allowances(user, [hidden], timezone.now())[hidden].left == 5
    with pytest.raises(Refusal, match="7 of your files were refused"):
        make_result(user, hidden)


def test_an_identical_file_gets_its_earlier_result_even_past_the_quota(user, hidden):
    change(hidden, None, "Test", quota=1)
    first = make_result(user, hidden, content := predictions(hidden))
    assert post(user, content).url == first.get_absolute_url()
    assert make_result(make_user(), hidden, content) != first


def test_an_address_must_be_verified_where_email_is_configured(user, hidden, settings):
    user.emailaddress_set.update(verified=False)
    assert post(user, predictions(hidden)).status_code == 302
    settings.EMAIL_CONFIGURED = True
    assert post(user, predictions(hidden)).status_code == 403


def test_a_closed_board_takes_nothing(user, hidden):
    change(hidden, None, "Test", is_open=False)
    assert "The curators have closed it" in post(user, predictions(hidden)).text
    assert not user.submissions.exists()


def test_a_file_past_the_boards_limit_is_refused(user, hidden):
    upload = as_upload(b"x")
    upload.size = hidden.ready_editions[0].max_upload_bytes + 1
    with pytest.raises(Refusal, match="the limit on Secret is"):
        submissions.submit(user, hidden, upload, "Huge", None)


def test_the_edition_is_recognised_from_the_file(user, hidden):
    other = make_benchmark(images=59, words=12, seed=8)
    import_truth(hidden, "other", other, hidden=True, why="Test")
    assert make_result(user, hidden, npy(make_scores(other))).edition.name == "other"
    assert make_result(user, hidden).edition.name == "default"


def test_the_edition_is_offered_and_is_asked_for_where_it_is_unclear(user, hidden):
    import_truth(hidden, "twin", load_truth(hidden.ready_editions[0].current), hidden=True, why="Test")
    assert 'name="edition"' in browser_of(user).get("/submit/?board=secret").text
    unclear = make_result(user, hidden, content := predictions(hidden))
    page = browser_of(user).get(unclear.get_absolute_url()).text
    assert '<option value="twin">' in page and '<option value="" selected>' in page
    post(user, content, edition="twin")
    work_off()
    assert user.submissions.get(status="scored").edition.name == "twin"


def test_a_nameless_file_at_chance_that_nearly_fits_another_edition_is_asked_about(user):
    full = make_benchmark(images=200, words=30, seed=1)
    board, scores = make_board(hidden=False, benchmark=full), make_scores(full, skill=3)
    other = import_truth(board, "other", make_benchmark(images=199, words=30, seed=2), hidden=False, why="x")
    cut = make_result(user, board, npy(scores[:-1]))
    assert (cut.status, cut.needs_edition) == ("rejected", True)
    assert "fits edition other" in cut.error and "nearly fits default" in cut.error
    assert allowances(user, [board], timezone.now())[board].left == board.daily_quota
    insisted = make_result(user, board, npy(scores[:-1]), edition=other)
    assert "edition is <strong>other" in browser_of(user).get(insisted.get_absolute_url()).text
    assert make_result(user, board, npy(make_scores(load_truth(other.current), skill=3))).edition == other


@pytest.mark.parametrize(("hidden", "status"), [(False, "rejected"), (True, "scored")])
def test_a_file_is_compared_with_another_editions_labels_only_if_they_are_public(user, hidden, status):
    full = make_benchmark(images=200, words=30, seed=1)
    shorter = full.test.select(np.arange(200) < 199)
    # Half of its labels agree, so the file is well above chance there.
    words = np.where(shorter.rows < 100, shorter.words, (shorter.words + 7) % 30)
    board = make_board(hidden=False, benchmark=replace(full, test=replace(shorter, words=words)))
    import_truth(board, "other", full, hidden=hidden, why="Test")
    assert make_result(user, board, npy(make_scores(full, skill=3)[:-1])).status == status


def test_hidden_labels_never_decide_whether_the_edition_is_asked_for(user, hidden):
    other = make_benchmark(images=59, words=12, seed=8)
    import_truth(hidden, "other", other, hidden=True, why="Test")
    assert make_result(user, hidden, npy(-make_scores(other, skill=3))).status == "scored"


@pytest.mark.parametrize(
    ("slug", "reason"), [("psu", "takes no uploads"), ("nowhere", "no board of that name")]
)
def test_a_link_to_a_board_that_takes_no_uploads_says_so_and_selects_no_other(user, slug, reason):
    page = browser_of(user).get(f"/submit/?board={slug}").text
    assert reason in page
    assert (
        re.search(r'<select name="board"[^>]*>\s*<option value=""', page) and " selected>Sandbox" not in page
    )


def test_a_threshold_is_part_of_the_submission(user, sandbox):
    benchmark = make_benchmark(images=60, words=12)
    make_board("secret", hidden=False, benchmark=benchmark, protocol_key="multilabel")
    scores = make_scores(benchmark)

    def upload(**fields):
        data = {"board": "secret", "method": "M", "file": SimpleUploadedFile("p.npy", npy(scores)), **fields}
        answer = api_of(user).post("/api/v1/submissions", data).json()
        work_off()
        return answer.get("error") or api_of(user).get(f"/api/v1/submissions/{answer['id']}").json()

    usual, own = upload(), upload(threshold="1.25")
    assert (usual["threshold"], own["threshold"], own["part"]) == (0, 1.25, "whole")
    assert own["metrics"] == scoring.score(benchmark, scores, "multilabel", threshold=1.25).metrics
    assert own["metrics"] != usual["metrics"]
    assert upload(threshold="1.250")["id"] == own["id"]
    assert "threshold is <strong>1.25" in browser_of(user).get(f"/submissions/{own['id']}/").text
    for fields in ({"threshold": "nan"}, {"threshold": "0,5"}, {"threshold": "0", "board": "sandbox"}):
        assert list(upload(**fields)["fields"]) == ["threshold"]


def test_an_upload_whose_account_is_deleted_meanwhile_is_refused_and_leaves_no_file(
    user, hidden, monkeypatch
):
    save, stored = default_storage.save, stored_names("uploads")
    monkeypatch.setattr(default_storage, "save", lambda *given: fresh(user).delete() and save(*given))
    with pytest.raises(Refusal, match="account has been deleted"):
        submissions.submit(user, hidden, as_upload(predictions(hidden)), "Late", None)
    assert stored_names("uploads") == stored


def test_my_submissions_shows_the_file_and_the_entrys_present_name(user, hidden):
    owners.publish(make_result(user, hidden, method="First name"), user, {"method": "Better name"})
    make_result(user, hidden)
    page = browser_of(user).get("/submissions/").text
    assert "Better name" in page and "First name" not in page
    assert "scores.npy" in page and "held-back part" in page and "feedback part" in page


def test_a_result_is_private(user, curator, sandbox, client):
    url = make_result(user, sandbox, method="Private").get_absolute_url()
    assert "would rank <strong>1 of 1" in browser_of(user).get(url).text
    assert "Private" in browser_of(user).get("/submissions/").text
    assert [c.get(url).status_code for c in (client, browser_of(make_user()))] == [302, 404]
