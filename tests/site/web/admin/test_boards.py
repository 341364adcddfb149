import re
from dataclasses import replace

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import escape

from leaderboard.core.errors import Refusal
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Board, Edition
from leaderboard.services.truth import editions
from scoring.benchmarks.model import Labels
from scoring.synthetic import make_benchmark
from tests.support.background import run_tasks
from tests.support.curating import fresh
from tests.support.making import make_board, make_entry, make_result, work_off
from tests.support.needs import ROOT

LABELS = ROOT / "tests/scoring/reading/inputs/labels"
CORRECTED = make_benchmark(images=60, words=12, train_images=100, seed=4)


def edition_of(board):
    return Edition.objects.get(board=board)


def act(admin, board, action, **data):
    """The page that says how it ended."""
    waiting = admin.post(f"truth/{board.slug}/default/{action}/", confirmed="", why="Because", **data)
    run_tasks()
    work_off()
    return admin.browser.get(waiting.wsgi_request.path, follow=True).text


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
    board = Board.objects.get(slug="corel30k")
    preview = admin.preview_truth(board, make_benchmark(images=77, words=6))
    assert ["Test images", None, 77] in preview.context["counts"]
    assert not board.editions.exists()
    address = preview.wsgi_request.path
    assert admin.browser.post(address.replace("corel30k", "psu")).status_code == 404
    for _ in range(2):
        assert "Saved corel30k" in admin.browser.post(address, follow=True).text
    assert (edition_of(board).truth.images, edition_of(board).truth.hidden) == (77, True)
    assert edition_of(board).versions.count() == 1


def test_the_preview_does_not_tell_which_image_has_which_words(admin, hidden):
    test = CORRECTED.test
    shuffled = replace(CORRECTED, test=Labels(test.names, (59 - test.rows)[::-1], test.words[::-1]))
    one, two = (
        admin.preview_truth(hidden, each).text.partition('<form method="post">')[0]
        for each in (CORRECTED, shuffled)
    )
    assert "Labels per image" in one
    assert one.partition("This replaces")[2] == two.partition("This replaces")[2] != ""


def test_the_web_process_only_stores_the_labels_and_waits_for_the_worker(admin):
    page = admin.post("truth/psu/", file=SimpleUploadedFile("x.zip", b"PK"), edition="default", why="x")
    assert "A worker is reading the labels" in page.text
    assert "A worker is reading" in admin.browser.post(page.wsgi_request.path).text


def test_a_preview_is_not_put_into_effect_over_a_newer_change_or_once_expired(admin, hidden):
    earlier = admin.preview_truth(hidden, CORRECTED)
    admin.upload_truth(hidden, newer := make_benchmark(images=60, words=12, seed=5))
    assert "changed meanwhile" in admin.browser.post(earlier.wsgi_request.path).text
    expired = admin.preview_truth(hidden, replace(newer, words=newer.words[::-1]))
    default_storage.delete(f"truth/{expired.context['prepared']['stored']['sha256']}.zip")
    assert "Upload the labels again" in admin.browser.post(expired.wsgi_request.path).text


def test_labels_that_do_not_fit_are_refused(admin):
    assert "categories.csv" in admin.preview_truth(Board.objects.get(slug="psu-categories"), CORRECTED).text
    response = admin.preview_truth(Board.objects.get(slug="psu"), b"text")
    assert "cannot be used" in response.text and "Put into effect" not in response.text


@pytest.mark.parametrize(
    "name", ["tags-in-one-cell.csv", "pairs.csv", "one-hot.csv", "coco-instances.json", "voc-imagesets.zip"]
)
def test_labels_are_taken_as_hosts_have_them(admin, name):
    board = Board.objects.get(slug="nuswide")
    preview = admin.preview_truth(board, (LABELS / name).read_bytes(), feedback=0)
    counts = {heading: count for heading, _, count in preview.context["counts"]}
    assert (counts["Test images"], counts["Evaluated words"], counts["Labels per image, on average"]) == (
        4,
        4,
        1.5,
    )
    assert escape(preview.context["how_read"][0]) in preview.text
    admin.browser.post(preview.wsgi_request.path)
    assert set(load_truth(edition_of(board).truth).words) == {"sky", "snow", "tree", "water"}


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
    assert (edition_of(hidden).truth.labels_sha256, edition_of(hidden).truth.hidden) == (public.sha256, True)


def test_files_that_no_longer_fit_are_listed_and_can_be_tried_again(admin, user, hidden):
    make_entry(user, hidden, "Outgrown")
    larger = make_benchmark(images=61, words=12)
    assert "no longer fit will leave" in admin.preview_truth(hidden, larger).text
    admin.upload_truth(hidden, larger)
    work_off()
    assert "file no longer fits" in admin.get("truth/secret/").text
    assert "Outgrown" in admin.get("leaderboard/submission/?fit=no").text
    assert "0 of 1 files" in admin.post("truth/secret/default/rescore/", confirmed="", why="Again").text


def test_going_back_keeps_labels_hidden_that_were_public_only_at_first(admin):
    board = make_board(hidden=False)
    first = edition_of(board).truth
    act(admin, board, "hide")
    parts = edition_of(board).truth.sha256
    admin.upload_truth(board, CORRECTED, public=True)
    [address] = re.findall(r'href="/admin/([^"]+)">Go back to this', admin.get("truth/test/").text)
    assert "They will be hidden" in admin.get(address).text
    admin.post(address, confirmed="", why="Because")
    run_tasks()
    now = edition_of(board).truth
    assert (now.labels_sha256, now.sha256, now.hidden) == (first.labels_sha256, parts, True)


def test_going_back_between_public_labels_leaves_them_public(admin, hidden):
    first = edition_of(hidden).truth
    act(admin, hidden, "publish")
    admin.upload_truth(hidden, CORRECTED, public=True)
    assert "They will be public" in admin.get(f"truth/secret/default/{first.pk}/").text
    act(admin, hidden, first.pk)
    assert not edition_of(hidden).truth.hidden


def test_a_page_that_was_opened_earlier_does_not_publish_newer_labels(admin, hidden):
    carried = dict(admin.get("truth/secret/default/publish/").context["carried"])
    admin.upload_truth(hidden, CORRECTED)
    assert "changed meanwhile" in act(admin, hidden, "publish", **carried)
    assert edition_of(hidden).latest.hidden


def test_hiding_is_left_to_the_worker_but_ends_the_download_at_once(admin, client, monkeypatch):
    board, address = make_board(hidden=False), "/boards/test/files/default/benchmark.zip"
    assert client.get(address).status_code == 200
    with monkeypatch.context() as patch:
        patch.setattr("leaderboard.services.truth.editions.load_truth", None)
        assert "A worker is reading" in admin.post("truth/test/default/hide/", confirmed="", why="x").text
    assert client.get(address).status_code == 404
    assert "Saved test, edition default" in act(admin, board, "hide")
    assert (edition_of(board).truth.hidden, edition_of(board).versions.count()) == (True, 2)


def test_a_share_can_be_set_later_and_moves_listed_rows_to_the_held_back_part(admin, user):
    entry = make_entry(user, board := make_board(feedback=0))
    assert entry.part == "whole"
    assert "15 of the images give feedback" in act(admin, board, "share", feedback=25)
    assert (edition_of(board).truth.feedback_images, fresh(entry).part) == (15, "held-back")


def test_a_mistaken_edition_can_be_removed_while_it_is_unused(admin, user, hidden):
    admin.upload_truth(hidden, CORRECTED, edition="defualt")
    assert make_result(user, hidden).needs_edition
    assert make_result(user, hidden, b"nonsense", edition=hidden.editions.last()).status == "rejected"
    admin.post("truth/secret/defualt/remove/", confirmed="", why="A typo")
    assert make_result(user, hidden).edition == edition_of(hidden)
    assert admin.get("changes/").status_code == 200
    assert "Remove edition" not in admin.get("truth/secret/").text
    assert "Close it instead" in admin.post("truth/secret/default/remove/", confirmed="", why="x").text


def test_a_closed_edition_keeps_its_rows_and_takes_no_uploads(admin, user, hidden):
    entry, first = make_entry(user, hidden), edition_of(hidden)
    admin.upload_truth(hidden, CORRECTED, edition="second")
    act(admin, hidden, "close")
    assert fresh(entry).is_listed
    assert make_result(user, hidden).edition.name == "second"
    with pytest.raises(Refusal, match="closed it"):
        make_result(user, hidden, edition=first)
    act(admin, hidden, "open")
    assert make_result(user, hidden).needs_edition


def test_a_correction_parses_nothing_while_it_holds_the_lock(user, hidden, monkeypatch):
    make_entry(user, hidden)
    prepared = editions.prepare(hidden, "default", CORRECTED, hidden=True)
    with monkeypatch.context() as patch:
        patch.setattr("leaderboard.core.truth_store.local_copy", None)
        patch.setattr("leaderboard.core.truth_store._in_effect", None)
        assert editions.apply(hidden, prepared, None, "Test").next_truth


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


def test_hidden_test_images_among_the_training_labels_are_refused(admin, hidden):
    leaking = replace(CORRECTED, train=CORRECTED.test)
    page = admin.preview_truth(hidden, leaking).text
    assert "has 60 of the test ids" in page and "Put into effect" not in page
    assert "Put into effect" in admin.preview_truth(hidden, leaking, public=True).text


def test_a_slug_cannot_differ_from_another_in_letter_case_alone(admin, sandbox):
    board = {
        "dataset": sandbox.dataset_id,
        "title": "X",
        "protocol_key": "annotation",
        "position": 1,
        "listing_quota": 4,
        "why": "x",
    }
    assert "already exists" in admin.post("leaderboard/board/add/", slug="Corel5k", **board).text
