from dataclasses import replace

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import escape

from leaderboard.core.storage import stored_names
from leaderboard.models import Board, Edition
from scoring.synthetic import make_benchmark
from tests.support.curating import fresh
from tests.support.making import make_entry, make_result, work_off

CORRECTED = make_benchmark(images=60, words=12, train_images=100, seed=4)


def edition_of(board):
    return Edition.objects.get(board=board)


def act(admin, board, action):
    admin.post(f"truth/{board.slug}/default/{action}/", confirmed="", why="Because")
    work_off()


def test_slug_and_protocol_stay_while_settings_change(admin, sandbox, client):
    admin.edit(sandbox, slug="moved", protocol_key="categorization", is_open=False, quota=2, review=True)
    board = fresh(sandbox)
    assert (board.slug, board.protocol_key, board.daily_quota, board.review) == (
        "sandbox",
        "annotation",
        2,
        True,
    )
    assert "The curators have closed it" in client.get("/boards/sandbox/").text
    assert admin.post(f"leaderboard/board/{board.pk}/delete/", confirmed="", why="x").status_code == 409


def test_truth_is_previewed_in_counts_and_hidden_by_default(admin):
    board, staged = Board.objects.get(slug="corel30k"), stored_names("staged")
    preview = admin.preview_truth(board, make_benchmark(images=77, words=["canary", "b", "c", "d", "e", "f"]))
    assert ("Test images", None, 77) in preview.context["counts"]
    assert "canary" not in preview.text
    assert not board.editions.exists()
    ticket = preview.context["ticket"]
    assert "Upload the zip again" in admin.post("truth/psu/", ticket=ticket).text
    admin.post("truth/corel30k/", ticket=ticket)
    assert (edition_of(board).truth.images, edition_of(board).truth.hidden) == (77, True)
    assert stored_names("staged") == staged
    assert "Upload the zip again" in admin.post("truth/corel30k/", ticket=ticket).text


def test_a_zip_that_does_not_fit_is_refused(admin):
    assert (
        "needs categories.csv"
        in admin.preview_truth(Board.objects.get(slug="psu-categories"), CORRECTED).text
    )
    response = admin.post("truth/psu/", file=SimpleUploadedFile("x.zip", b"text"), edition="default", why="x")
    assert "zip" in response.context["form"].errors["file"][0]


def test_a_correction_rescores_with_progress_and_can_be_taken_back(admin, user, hidden):
    entry, first = make_entry(user, hidden), edition_of(hidden).truth
    assert "0 of 1 files" in admin.upload_truth(hidden, CORRECTED).text
    assert "0 of 1</strong> files rescored" in admin.get("").text
    work_off()
    assert fresh(entry).figures != entry.figures
    act(admin, hidden, first.pk)
    assert (edition_of(hidden).truth, fresh(entry).figures) == (first, entry.figures)


def test_going_back_never_makes_hidden_truth_public(admin, user, hidden):
    entry = make_entry(user, hidden)
    act(admin, hidden, "publish")
    public = edition_of(hidden).truth
    assert not fresh(entry).evaluation.truth.hidden
    act(admin, hidden, "hide")
    admin.upload_truth(hidden, CORRECTED)
    act(admin, hidden, public.pk)
    assert (edition_of(hidden).truth.sha256, edition_of(hidden).truth.hidden) == (public.sha256, True)


def test_files_that_no_longer_fit_are_listed_and_can_be_tried_again(admin, user, hidden):
    make_entry(user, hidden, "Outgrown")
    larger = make_benchmark(images=61, words=12)
    assert "no longer fit will leave" in admin.preview_truth(hidden, larger).text
    admin.upload_truth(hidden, larger)
    work_off()
    assert "file no longer fits" in admin.get("truth/secret/").text
    assert "Outgrown" in admin.get("leaderboard/submission/?fit=no").text
    assert "0 of 1 files" in admin.post("truth/secret/default/rescore/", confirmed="", why="Again").text


def test_truth_in_another_order_is_refused_since_stored_files_would_be_misread(admin, user, hidden):
    make_entry(user, hidden)
    resorted = replace(CORRECTED, test=replace(CORRECTED.test, names=CORRECTED.test.names[::-1]))
    for benchmark in (resorted, replace(CORRECTED, words=CORRECTED.words[::-1])):
        assert "in another order" in admin.preview_truth(hidden, benchmark).text
    assert "ticket" in admin.preview_truth(hidden, resorted, edition="second").context
    assert (
        "ticket"
        in admin.preview_truth(hidden, replace(CORRECTED, words=("fixed", *CORRECTED.words[1:]))).context
    )


def test_entries_that_no_longer_fit_leave_the_to_do_list_once_hidden(admin, user, hidden):
    entry = make_entry(user, hidden)
    make_result(user, hidden)
    admin.upload_truth(hidden, make_benchmark(images=61, words=12))
    work_off()
    assert "<strong>1</strong> entry no longer fits" in admin.get("").text
    listed = admin.get("leaderboard/entry/?state__exact=listed&stale__exact=1").context["cl"].result_list
    assert list(listed) == [entry]
    assert (
        escape(fresh(entry.submission).rescore_error[:30])
        in admin.get(f"leaderboard/entry/{entry.pk}/change/").text
    )
    admin.act("hide", entry)
    assert "Nothing is waiting for you" in admin.get("").text


def test_the_preview_warns_of_missing_training_labels(admin, hidden):
    assert "no train.csv" in admin.preview_truth(hidden, replace(CORRECTED, train=None)).text
    assert "no train.csv" not in admin.preview_truth(hidden, CORRECTED).text


def test_a_slug_cannot_differ_from_another_in_letter_case_alone(admin, sandbox):
    board = {
        "dataset": sandbox.dataset_id,
        "title": "X",
        "protocol_key": "annotation",
        "position": 1,
        "why": "x",
    }
    assert "already exists" in admin.post("leaderboard/board/add/", slug="Corel5k", **board).text
