"""What people stored with the first release is all there after the upgrade."""

import base64
import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.live import Api, Site, Visitor
from tests.support.needs import ROOT, missing, program
from tests.support.services import eventually

RELEASE = "b6b2139"
# Stored files are scored again by a new version of their protocol, and lists grow.
CHANGED = {"scorer_version", "scored_at", "count"}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    git = [program("git"), "archive", "--output", folder / "source.zip", RELEASE]
    if subprocess.run(git, cwd=ROOT, capture_output=True).returncode:
        missing(f"commit {RELEASE} is not here; run: git fetch --unshallow")
    with zipfile.ZipFile(folder / "source.zip") as archive:
        archive.extractall(folder)
    return folder


def filled(release, folder, **env):
    """A stopped site of the first release, with the `facts` that its API gave."""
    site = Site(folder, ANNOBOARD_URL="http://127.0.0.1:8000", PYTHONPATH=str(release), **env)
    site.cwd = release
    site.manage("prepare")
    # -P keeps the script's own folder, with today's helpers, off the path.
    script = [sys.executable, "-P", ROOT / "tests/support/first_release.py"]
    env = site.env | {"DJANGO_SETTINGS_MODULE": "leaderboard.settings"}
    done = subprocess.run(script, cwd=release, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    site.facts = json.loads(done.stdout.splitlines()[-1])
    return site


@pytest.fixture(scope="module")
def old(release, tmp_path_factory):
    return filled(release, tmp_path_factory.mktemp("old"))


def differences(old, new, place=""):
    """Where `new` lacks or changes something of `old`. It may have more fields, and more items in a list."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - CHANGED:
            yield from differences(old[key], new.get(key, "(missing)"), f"{place}.{key}")
    elif isinstance(old, list) and isinstance(new, list):
        for number, item in enumerate(old):
            found = [list(differences(item, other, f"{place}[{number}]")) for other in new]
            yield from min(found, key=len, default=[f"{place}[{number}] is missing"])
    elif old != (pytest.approx(new, abs=1e-12) if isinstance(new, float) else new):
        yield f"{place}: {old!r} became {new!r}"


def assert_all_is_there(site, facts):
    api = Api(site.url, facts["token"])
    assert api.result(facts["queued"])["status"] == "scored"
    eventually(lambda: not site.sql("SELECT 1 FROM leaderboard_edition WHERE scorer_version = 1"))
    found = []
    for path, old in facts["answers"].items():
        new = json.loads(api.get(path).raise_for_status().text.replace(site.url, "http://127.0.0.1:8000"))
        found += differences(old, new, path)
        if "entries" in old:
            # No row comes back, and none changes its place.
            known = [entry["id"] for entry in new["entries"] if entry["id"] <= facts["last_entry"]]
            assert known == [entry["id"] for entry in old["entries"]], path
    assert not found, "\n".join(found)
    assert "CRM" not in [entry["method"] for entry in api.get("/boards/corel5k").json()["entries"]]
    assert api.get("/boards/voc2007").json()["count"]
    assert site.get("/boards/secret/files/default/public.zip").status_code == 200
    for email, page in [("curator", "/admin/changes/"), ("ada", "/submissions/"), ("blank", "/account/")]:
        visitor = Visitor(site)
        visitor.submit("/accounts/login/", login=f"{email}@example.org", password="a long password")
        assert visitor.get(page).raise_for_status().url.path == page
    visitor.submit("/accounts/reauthenticate/", password="a long password")
    assert visitor.submit("/account/delete/", email="blank@example.org").url.path == "/"
    assert " ERROR " not in site.log


def test_a_backup_is_restored_on_postgresql(old, tmp_path, postgresql):
    old.manage("backup", tmp_path / "backup.zip")
    (site := Site(tmp_path, DATABASE_URL=postgresql.new_database())).manage(
        "restore", tmp_path / "backup.zip"
    )
    with site:
        assert_all_is_there(site, old.facts)


def test_a_data_folder_is_backed_up_and_upgraded_by_the_new_release(old, tmp_path):
    shutil.copytree(old.data, (site := Site(tmp_path)).data)
    site.manage("backup", tmp_path / "new.zip")
    old.manage("backup", tmp_path / "old.zip")
    assert members(tmp_path / "new.zip") == members(tmp_path / "old.zip")
    with site:
        assert_all_is_there(site, old.facts)


def test_what_curators_did_in_the_first_release_can_be_undone(old, tmp_path):
    shutil.copytree(old.data, (site := Site(tmp_path)).data)
    with site:
        curator = Visitor(site)
        curator.submit("/accounts/login/", login="curator@example.org", password="a long password")

        def entries(columns):
            return dict(site.sql(f"SELECT method, {columns} FROM leaderboard_entry ORDER BY id DESC"))

        for method in ("Twin", "Spam", "MBRM"):
            chosen = {"action": "undo_last", "_selected_action": entries("id")[method]}
            page = curator.submit("/admin/leaderboard/entry/", **chosen, confirmed="", why="A mistake")
            assert "Undone." in page.text
            # Each undid its own action, though all had one reason and followed within a second.
            assert bool(entries("note")["MBRM"]) == (method != "MBRM")
        assert {entries("state")[method] for method in ("Kept", "Twin", "Spam")} == {"listed"}
        assert "Merged" in curator.get("/admin/changes/").text
        rows = base64.b64encode(b"board,method,src,precision\npsu,Regretted import,li2003,0.1").decode()
        assert "Imported 1 of" in curator.submit("/admin/import/rows/", previewed=rows, why="Again").text


def members(backup):
    with zipfile.ZipFile(backup) as archive:
        return {item.filename: item.CRC for item in archive.infolist() if item.filename != "manifest.json"}


def test_a_postgresql_database_is_upgraded_in_place(release, tmp_path, postgresql):
    database = postgresql.new_database()
    facts = filled(release, tmp_path, DATABASE_URL=database).facts
    with Site(tmp_path, DATABASE_URL=database) as site:
        assert_all_is_there(site, facts)


def test_a_rescoring_that_was_half_done_is_finished_by_the_new_reader(old, tmp_path):
    shutil.copytree(old.data, (site := Site(tmp_path)).data)
    site.sql("UPDATE leaderboard_edition SET next_truth_id = truth_id")
    site.sql(
        "INSERT INTO leaderboard_job (submission_id, rescore_truth_id, due, tries, worker, error) "
        "SELECT upload.id, truth_id, created, 1, '1@elsewhere', iif(method = 'Kept', 'Not read then.', '') "
        "FROM leaderboard_submission AS upload "
        "JOIN leaderboard_edition AS edition ON edition.id = edition_id "
        "WHERE method IN ('Kept', 'Masked')"
    )
    with site:
        eventually(lambda: not site.sql("SELECT 1 FROM leaderboard_edition WHERE scorer_version = 1"))
        stale = site.sql("SELECT stale FROM leaderboard_entry WHERE method IN ('Kept', 'Masked')")
        assert stale == [(0,), (0,)]
