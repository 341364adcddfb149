import io
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.management import CommandError, call_command

from leaderboard.core.truth_store import load_truth
from leaderboard.models import Board, Edition
from leaderboard.services.accounts import user_for
from leaderboard.services.upstream import SOURCES
from scoring.loading import load_benchmark, pack_benchmark, write_benchmark
from scoring.synthetic import make_benchmark
from tests.support.needs import SHARED, needs_shared
from tests.support.services import free_port


def run(*arguments):
    call_command(*map(str, arguments), stdout=(output := io.StringIO()))
    return output.getvalue()


@pytest.fixture
def folder(tmp_path):
    write_benchmark(make_benchmark(images=30, words=9), tmp_path)
    return tmp_path


@pytest.fixture
def mirror(tmp_path):
    """A loopback server laid out like the pinned addresses."""
    for source in SOURCES:
        shutil.copytree(
            SHARED / "upstream" / source.local_folder,
            tmp_path / source.remote_folder,
            copy_function=shutil.copyfile,
        )
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()


def test_create_token_makes_the_account_and_prints_only_the_token():
    [token] = run("create_token", "New@Example.org").splitlines()
    assert (user_for(token).email, user_for(token).is_staff) == ("new@example.org", False)
    curator = user_for(run("create_token", "new@example.org", "--curator").strip())
    assert (curator, curator.is_staff, curator.is_superuser) == (user_for(token), True, False)


def test_import_benchmark_makes_a_board_that_is_hidden_and_unreviewed(folder):
    assert "30 test images, 9 words, hidden truth" in run("import_benchmark", "fresh", folder)
    board = Board.objects.get(slug="fresh")
    assert (board.review, board.closed_reason, board.daily_quota) == (False, "", 5)


def test_import_benchmark_does_not_guess_which_edition_is_meant(folder):
    run("import_benchmark", "Corel30k", folder, "--edition", "first", "--truth", "public")
    assert Board.objects.get(slug="corel30k").daily_quota == 50
    with pytest.raises(CommandError, match="--edition"):
        run("import_benchmark", "corel30k", folder)


def test_import_benchmark_refuses_truth_that_the_board_cannot_use(folder):
    with pytest.raises(CommandError, match=r"needs categories\.csv"):
        run("import_benchmark", "psu-categories", folder)
    (folder / "words.txt").unlink()
    with pytest.raises(CommandError, match=r"words\.txt"):
        run("import_benchmark", "fresh", folder)
    assert not Board.objects.filter(slug="fresh").exists()


@needs_shared
@pytest.mark.parametrize("way", ["--mirror", "--from"])
def test_fetched_benchmarks_equal_the_reference_folders(way, request):
    run(
        "fetch_benchmarks",
        way,
        request.getfixturevalue("mirror") if way == "--mirror" else SHARED / "upstream",
    )
    for source in SOURCES:
        truth = Edition.objects.get(board__slug=source.board, name=source.edition).truth
        expected = load_benchmark(SHARED / "benchmarks" / source.local_folder)
        assert (truth.hidden, pack_benchmark(load_truth(truth))) == (False, pack_benchmark(expected))
    assert run("fetch_benchmarks", "--from", "nowhere").count("already here") == 4


def test_a_file_with_another_checksum_is_not_imported(tmp_path):
    (tmp_path / SOURCES[0].local_folder).mkdir()
    for name in SOURCES[0].checksums:
        (tmp_path / SOURCES[0].local_folder / name).write_text("changed")
    with pytest.raises(CommandError, match="pinned SHA-256"):
        run("fetch_benchmarks", "--from", tmp_path)
    assert not Edition.objects.filter(board__slug="corel5k").exists()


def test_offline_it_says_what_to_do():
    with pytest.raises(CommandError, match="--from DIR"):
        run("fetch_benchmarks", "--mirror", f"http://127.0.0.1:{free_port()}")
