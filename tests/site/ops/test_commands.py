import io

import pytest
from django.core.management import CommandError, call_command

from leaderboard.core.truth_store import load_truth
from leaderboard.models import Board, Edition
from leaderboard.services.accounts import user_for
from leaderboard.services.public_benchmarks import place_of
from scoring.benchmarks.public import PUBLIC_BENCHMARKS
from scoring.benchmarks.stored import pack
from scoring.loading import load_benchmark, write_benchmark
from scoring.synthetic import make_benchmark
from tests.support.curating import fresh
from tests.support.mirror import serving_labels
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
    with serving_labels(tmp_path) as address:
        yield address


def test_create_token_makes_the_account_and_prints_only_the_token():
    [token] = run("create_token", "New@Example.org").splitlines()
    assert (user_for(token).email, user_for(token).is_staff) == ("new@example.org", False)
    curator = user_for(run("create_token", "new@example.org", "--curator").strip())
    assert (curator, curator.is_staff, curator.is_superuser) == (user_for(token), True, False)


def test_create_token_does_not_make_a_curator_of_a_suspended_account(admin, user):
    admin.act("suspend", user)
    with pytest.raises(CommandError, match="suspended"):
        run("create_token", user.email, "--curator")
    assert not fresh(user).is_staff


def test_import_benchmark_makes_a_board_that_is_hidden_and_reviewed(folder):
    assert "30 test images, 9 words, hidden truth" in run("import_benchmark", "fresh", folder)
    board = Board.objects.get(slug="fresh")
    assert (board.review, board.closed_reason, board.daily_quota) == (True, "", 5)
    assert board.ready_editions[0].truth.feedback_images == 9
    run("import_benchmark", "open", folder, "--truth", "public")
    assert not Board.objects.get(slug="open").review


def test_import_benchmark_gives_a_new_board_the_parts_of_its_dataset(folder):
    run("import_benchmark", "birds", folder, "--feedback", "0.2")
    Board.objects.filter(slug="birds").update(slug="birds-2026")
    run("import_benchmark", "birds", folder, "--feedback", "0.2")
    old, new = Edition.objects.filter(board__dataset__name="birds")
    assert (load_truth(old.current).feedback == load_truth(new.current).feedback).all()


@pytest.mark.parametrize(("share", "images"), [("0", 0), ("0.5", 15), ("20%", 6)])
def test_import_benchmark_takes_a_file_of_labels_a_protocol_and_a_share(tmp_path, share, images):
    lines = [f"img{n},{'sky water' if n % 2 else 'tree'}" for n in range(30)]
    (path := tmp_path / "solution.csv").write_text("\n".join(["image_name,tags", *lines]))
    said = run("import_benchmark", "fresh", path, "--protocol", "multilabel", "--feedback", share)
    assert "1.50 labels on average, and 3 words are evaluated" in said
    edition = Edition.objects.get(board__slug="fresh", board__protocol_key="multilabel")
    assert edition.truth.feedback_images == images


@pytest.mark.parametrize("share", ["30", "1", "-0.1", "nan"])
def test_import_benchmark_refuses_what_is_no_share(folder, share):
    with pytest.raises(CommandError, match="give a share"):
        run("import_benchmark", "fresh", folder, f"--feedback={share}")


def test_import_benchmark_does_not_guess_which_edition_is_meant(folder):
    run("import_benchmark", "Corel30k", folder, "--edition", "first", "--truth", "public")
    assert Board.objects.get(slug="corel30k").daily_quota == 50
    with pytest.raises(CommandError, match="--edition"):
        run("import_benchmark", "corel30k", folder)


def test_import_benchmark_refuses_truth_that_the_board_cannot_use(folder):
    with pytest.raises(CommandError, match=r"no categories\.csv"):
        run("import_benchmark", "psu-categories", folder)
    with pytest.raises(CommandError, match="cannot be changed"):
        run("import_benchmark", "psu", folder, "--protocol", "multilabel")
    with pytest.raises(CommandError, match="no feedback part"):
        run("import_benchmark", "fresh", folder, "--truth", "public", "--feedback", "0.3")
    (folder / "test.csv").unlink()
    with pytest.raises(CommandError, match=r"test\.csv"):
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
    for name in PUBLIC_BENCHMARKS:
        place = place_of(name)
        truth = place.board.editions.get(name=place.edition_name).truth
        assert (truth.hidden, place.board.closed_reason) == (False, "")
        if (reference := SHARED / "benchmarks" / name).exists():
            assert pack(load_truth(truth)) == pack(load_benchmark(reference))
    assert run("fetch_benchmarks", "--from", "nowhere").count("already here") == 8


@needs_shared
def test_a_folder_may_hold_only_some_of_the_benchmarks(tmp_path):
    (tmp_path / "corel5k-inria").symlink_to(SHARED / "upstream/corel5k-inria")
    assert run("fetch_benchmarks", "--from", tmp_path).count("left out") == 7
    assert Edition.objects.get(board__slug="corel5k").name == "inria"
    with pytest.raises(CommandError, match="is missing"):
        run("fetch_benchmarks", "voc2007", "--from", tmp_path)


def test_a_file_with_another_checksum_is_not_imported(tmp_path):
    (tmp_path / "corel5k-eccv2002").mkdir()
    for name in PUBLIC_BENCHMARKS["corel5k-eccv2002"].files:
        (tmp_path / "corel5k-eccv2002" / name).write_text("changed")
    with pytest.raises(CommandError, match="pinned SHA-256"):
        run("fetch_benchmarks", "--from", tmp_path)
    assert not Edition.objects.filter(board__slug="corel5k").exists()


def test_offline_it_says_what_to_do():
    with pytest.raises(CommandError, match="--from DIR"):
        run("fetch_benchmarks", "--mirror", f"http://127.0.0.1:{free_port()}")
