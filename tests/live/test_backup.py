import json
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from scoring.loading import write_benchmark
from scoring.synthetic import make_benchmark, make_scores
from tests.support.faults import Upload
from tests.support.faulty import FAULTY
from tests.support.live import Api, Site
from tests.support.making import npy
from tests.support.needs import ROOT
from tests.support.services import Redis

PAGES = ["/boards/sandbox.csv", "/boards/secret.csv", "/boards/corel5k.tex", "/api/v1/boards/sandbox"]
CLOSED_CHALLENGE = """
from django.test import Client
from leaderboard.services.truth.editions import use_labels
from tests.support.challenges import close, enter, make_challenge
from tests.support.making import make_user

board, users = make_challenge(), [make_user(), make_user()]
for seed, user in enumerate(users):
    enter(user, board, f"Method {seed}", seed=seed)
close(board)
truth = board.ready_editions[0].current
use_labels(truth, make_user(curator=True), "Again", hidden=True, seen=truth.pk)
Client(SERVER_NAME="localhost").post("/accounts/password/reset/", {"email": user.email})
"""


def contents(site):
    """Every row and stored file, read through the ordinary models and not the way that a backup reads."""
    command = [sys.executable, "-m", "tests.support.contents"]
    return json.loads(subprocess.run(command, cwd=ROOT, env=site.env, capture_output=True, check=True).stdout)


def pages(site):
    return [site.get(path).raise_for_status().text.replace(site.url, "") for path in PAGES]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A stopped site with some of everything, a job in progress included, and its backup."""
    folder = tmp_path_factory.mktemp("original")
    with Site(folder, **FAULTY) as site:
        (truth := folder / "truth").mkdir()
        write_benchmark(benchmark := make_benchmark(images=50, words=10, seed=4), truth)
        site.manage("import_benchmark", "secret", truth)
        api = site.client = site.api("curator@example.org", "--curator")
        for result in (
            Upload(site, api).result(),
            api.score("secret", npy(make_scores(benchmark)), "σML “Rüger”"),
        ):
            api.post(f"/submissions/{result['id']}/publish").raise_for_status()
        assert api.score("sandbox", b"no scores")["status"] == "rejected"
        site.sql("UPDATE sqlite_sequence SET seq = 5000 WHERE name = 'leaderboard_entry'")
        site.pending = Upload(site, api, "hold")
        site.pending.holder()
        site.pages = pages(site)
    site.manage("backup", folder / "backup.zip")
    site.backup, site.contents = folder / "backup.zip", contents(site)
    return site


def test_a_site_moves_to_postgresql_and_s3_and_back_unchanged(original, tmp_path, postgresql, s3):
    with Redis() as broker:
        env = {"DATABASE_URL": postgresql.new_database(), "REDIS_URL": broker.url, **s3.env}
        moved, back = Site(tmp_path / "moved", **env), Site(tmp_path / "back")
        moved.manage("prepare")
        moved.manage("restore", original.backup)
        assert contents(moved) == original.contents
        piped = subprocess.Popen(
            [*moved.command, "backup", "-"], cwd=ROOT, env=moved.env, stdout=subprocess.PIPE
        )
        subprocess.run(
            [*back.command, "restore", "-"], cwd=ROOT, env=back.env, stdin=piped.stdout, check=True
        )
        assert piped.wait() == 0
        assert contents(back) == original.contents
        assert back.sql("SELECT seq FROM sqlite_sequence WHERE name = 'leaderboard_entry'") == [(5000,)]
        with moved:
            assert pages(moved) == original.pages
            pending = original.pending
            pending.site, pending.api = moved, Api(moved.url, original.client.token)
            pending.assert_scored_once()
            pending.api.post(f"/submissions/{pending.id}/publish").raise_for_status()
            assert moved.sql("SELECT max(id) FROM leaderboard_entry") == [(5001,)]
            elsewhere = Site(tmp_path / "elsewhere", **env)
            assert (
                "is running" in elsewhere.manage("restore", original.backup, "--replace", check=False).stderr
            )
        moved.manage("restore", original.backup, "--replace")
        assert contents(moved) == original.contents


def test_a_backup_made_under_load_is_whole_and_overwrites_no_running_site(site, tmp_path):
    api, backup = site.api("busy@example.org", "--curator"), tmp_path / "backup.zip"
    Upload(site, api).result()
    with ThreadPoolExecutor() as pool:
        backing_up = pool.submit(site.manage, "backup", backup)
        while not backing_up.done():
            Upload(site, api)
        backing_up.result()
    assert "running" in site.manage("restore", backup, "--replace", check=False).stderr
    (copy := Site(tmp_path / "copy")).manage("restore", backup)
    states = copy.sql(
        "SELECT status = 'scored', evaluation_id IS NOT NULL, job.id IS NULL FROM leaderboard_submission "
        "AS upload LEFT JOIN leaderboard_job AS job ON job.submission_id = upload.id"
    )
    assert {(1, 1, 1)} <= set(states) <= {(1, 1, 1), (0, 0, 0)}
    assert len(list((copy.data / "private/uploads").iterdir())) == len(states)


def rewritten(source, target, member, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return target


def test_a_restore_that_cannot_finish_changes_nothing(original, tmp_path):
    (site := Site(tmp_path)).manage("create_token", "someone@example.org")
    users = site.sql("SELECT * FROM leaderboard_user")

    def refusal(backup, *options):
        done = site.manage("restore", backup, *options, check=False)
        assert done.returncode
        assert site.sql("SELECT * FROM leaderboard_user") == users
        return done.stderr

    assert "add --replace" in refusal(original.backup)
    (cut := tmp_path / "cut.zip").write_bytes(original.backup.read_bytes()[:-100])
    assert "it is damaged" in refusal(cut, "--replace")
    later = rewritten(
        original.backup, tmp_path / "later.zip", "manifest.json", lambda it: it.replace(b"0001", b"9")
    )
    assert "A later release" in refusal(later, "--replace")
    refusal(rewritten(original.backup, cut, "tables/leaderboard.board.jsonl", lambda _: b""), "--replace")


def test_a_later_release_restores_todays_backup_and_migrates_it(original, tmp_path):
    (later := tmp_path / "later_migrations").mkdir()
    for path in (ROOT / "leaderboard/migrations").glob("*.py"):
        (later / path.name).write_text(path.read_text())
    (later / "9999_later.py").write_text(
        "from django.db import migrations, models\n"
        "class Migration(migrations.Migration):\n"
        f"    dependencies = [('leaderboard', '{max(later.glob('0*')).stem}')]\n"
        "    operations = [migrations.RenameField('submission', 'filename', 'called')]\n"
    )
    (tmp_path / "later.py").write_text(
        "from leaderboard.settings import *\nMIGRATION_MODULES = {'leaderboard': 'later_migrations'}\n"
    )
    site = Site(tmp_path, DJANGO_SETTINGS_MODULE="later", PYTHONPATH=str(tmp_path))
    site.manage("restore", original.backup)
    assert site.sql("SELECT called FROM leaderboard_submission") == [("upload",)] * 4


def test_a_backup_is_private_and_neither_overwrites_a_file_nor_saves_nothing(original, tmp_path):
    assert original.backup.stat().st_mode & 0o777 == 0o600
    assert "never overwrites" in original.manage("backup", original.backup, check=False).stderr
    assert "no site here" in Site(tmp_path).manage("backup", tmp_path / "none.zip", check=False).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_a_restore_leaves_another_programs_database_alone(original, tmp_path, postgresql):
    site = Site(tmp_path, DATABASE_URL=postgresql.new_database())
    site.sql("CREATE TABLE auth_user AS SELECT 7 AS id")
    assert "another program's tables" in site.manage("restore", original.backup, check=False).stderr
    assert site.sql("SELECT id FROM auth_user") == [(7,)]


def test_a_damaged_database_is_named_without_a_traceback(original, tmp_path):
    (site := Site(tmp_path)).data.mkdir()
    (site.data / "annoboard.sqlite3").write_bytes(b"damaged" * 1000)
    done = site.manage("restore", original.backup, "--replace", check=False)
    assert done.stderr == "CommandError: Cannot use the database: file is not a database\n"


def test_a_challenge_and_its_tasks_are_restored_but_no_letter(tmp_path):
    site, copy = Site(tmp_path / "site", EMAIL_URL="smtp://127.0.0.1:9"), Site(tmp_path / "copy")
    site.manage("prepare")
    site.manage("shell", "--command", CLOSED_CHALLENGE)
    site.manage("backup", tmp_path / "backup.zip")
    copy.manage("restore", tmp_path / "backup.zip")
    before, after = contents(site), contents(copy)
    assert len(after["leaderboard.Placing"]) == 2
    assert "/reset/key/" in str(before.pop("leaderboard.Task"))
    [task] = after.pop("leaderboard.Task")
    assert "Changing the truth of Cup" in task
    assert after == before
