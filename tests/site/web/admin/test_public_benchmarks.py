from leaderboard.models import Board, Task
from tests.support.background import run_tasks
from tests.support.mirror import serving_labels
from tests.support.needs import needs_shared
from tests.support.services import free_port


@needs_shared
def test_the_worker_fetches_what_a_curator_asks_for_once(admin, monkeypatch, tmp_path):
    with serving_labels(tmp_path) as mirror:
        monkeypatch.setenv("ANNOSCORE_MIRROR", mirror)
        for _ in range(2):
            assert "Being fetched" in admin.post("public-benchmarks/", fetch="voc2007").text
        assert Task.objects.count() == 1
        run_tasks()
    board = Board.objects.get(slug="voc2007")
    assert (board.closed_reason, board.has_hidden_truth) == ("", False)
    assert 'value="voc2007"' not in admin.get("public-benchmarks/").text


def test_a_failed_download_says_why_and_can_be_tried_again(admin, monkeypatch):
    monkeypatch.setenv("ANNOSCORE_MIRROR", f"http://127.0.0.1:{free_port()}")
    admin.post("public-benchmarks/", fetch="all")
    run_tasks()
    page = admin.get("public-benchmarks/").text
    assert page.count("Could not download") == 8 and "Fetch all" in page
