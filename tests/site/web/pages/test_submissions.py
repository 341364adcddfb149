import io
import zipfile
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from leaderboard.core.audit import change
from leaderboard.core.errors import Refusal
from leaderboard.core.truth_store import load_truth
from leaderboard.services import entries, submissions
from leaderboard.services.quota import allowances
from leaderboard.services.truth import import_truth
from scoring.synthetic import make_benchmark, make_scores
from tests.support.making import (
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
    entries.withdraw(entries.publish(make_result(user, hidden), user, {}), user)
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


def test_the_edition_is_asked_for_only_where_it_is_unclear(user, hidden):
    import_truth(hidden, "twin", load_truth(hidden.ready_editions[0].current), hidden=True, why="Test")
    assert 'name="edition"' not in browser_of(user).get("/submit/?board=secret").text
    unclear = make_result(user, hidden, content := predictions(hidden))
    page = browser_of(user).get(unclear.get_absolute_url()).text
    assert '<option value="twin">' in page and '<option value="" selected>' in page
    post(user, content, edition="twin")
    work_off()
    assert user.submissions.get(status="scored").edition.name == "twin"


def test_a_result_is_private(user, curator, sandbox, client):
    url = make_result(user, sandbox, method="Private").get_absolute_url()
    assert "would rank <strong>1 of 1" in browser_of(user).get(url).text
    assert "Private" in browser_of(user).get("/submissions/").text
    assert [c.get(url).status_code for c in (client, browser_of(make_user()))] == [302, 404]


@pytest.mark.parametrize(
    ("protocol", "sizes"),
    [
        ("annotation", {"images": 60, "words": 12, "train_images": 50}),
        ("annotation", {"images": 3170, "words": 950}),
        ("categorization", {"images": 60, "words": 30, "categories": 9}),
        ("categorization", {"images": 2000, "words": 300, "categories": 600}),
    ],
)
def test_the_example_file_is_valid(user, client, protocol, sizes):
    board = make_board(benchmark=make_benchmark(**sizes), protocol_key=protocol)
    assert (
        make_result(user, board, client.get("/boards/test/files/default/example.csv").content).status
        == "scored"
    )


def test_downloads_do_not_depend_on_hidden_labels(client):
    benchmark = make_benchmark(images=60, words=12, train_images=50)
    relabelled = replace(benchmark, test=replace(benchmark.test, words=np.asarray(11 - benchmark.test.words)))
    make_board("one", benchmark=benchmark, synthetic=True)
    make_board("two", benchmark=relabelled, synthetic=True)
    for name in ("example.csv", "test.csv", "words.txt", "train.csv"):
        one, two = (client.get(f"/boards/{slug}/files/default/{name}") for slug in ("one", "two"))
        assert (one.status_code, one.content) == (200, two.content)
    archive = zipfile.ZipFile(io.BytesIO(client.get("/boards/one/files/default/public.zip").content))
    assert archive.read("test.csv").decode().split() == list(benchmark.test.names)
