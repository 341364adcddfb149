"""The whole path, embedded and on PostgreSQL with Redis."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

import scoring
from leaderboard.services.literature.sandbox import sandbox_benchmark
from scoring.loading import write_benchmark
from scoring.synthetic import make_benchmark, make_scores
from tests.support.browsing import add_to_table, sign_up, upload
from tests.support.making import npy
from tests.support.needs import ROOT, SHARED, needs_shared

CMRM = """@inproceedings{cmrm, author={Jeon, J. and Lavrenko, V. and Manmatha, R.}, year=2003,
  booktitle={SIGIR},
  title={Automatic Image Annotation and Retrieval Using Cross-Media Relevance Models}}"""


def methods(page):
    return page.locator("table.board-table tbody .method > span > a").all_inner_texts()


@needs_shared
def test_a_new_user_joins_corel5k_between_crm_and_translation(site, page):
    site.manage("fetch_benchmarks", "--from", SHARED / "upstream")
    sign_up(page, site, "corel@example.org")
    upload(page, site, "corel5k", SHARED / "examples/corel5k-cmrm.csv.gz", "CMRM")
    expect(page.locator(".figures dd")).to_have_text(["0.099", "0.077", "0.087", "58", "0.128", "0.339"])
    expect(page.locator("#result")).to_contain_text("would rank 32 of 34, below CRM and above Translation")
    add_to_table(page, CMRM)
    row = page.locator("tr:target")
    expect(row).to_contain_text("eccv2002")
    assert methods(page)[-4:] == ["CRM", "CMRM", "Translation", "Co-occurrence"]
    row.locator(".cite a").click()
    expect(page.locator(".references li:target")).to_contain_text("Cross-Media Relevance Models")


def test_a_new_user_joins_the_sandbox_with_its_example_file(site, page, new_page, tmp_path):
    sign_up(page, site, "sandbox@example.org")
    page.goto(f"{site.url}/boards/sandbox/")
    with page.expect_download() as download:
        page.get_by_role("link", name="example file").click()
    download.value.save_as(example := tmp_path / "example.csv")
    upload(page, site, "sandbox", example, "Example")
    expected = scoring.score(sandbox_benchmark(), example).metrics
    expect(page.locator(".figures .main dd")).to_have_text(f"{expected['f1']:.3f}")
    visitor = new_page()
    visitor.goto(f"{site.url}/boards/sandbox/")
    assert "Example" not in methods(visitor)
    add_to_table(page, CMRM)
    expect(page.locator("tr:target")).to_contain_text("scored here")
    visitor.reload()
    assert "Example" in methods(visitor)
    expect(visitor.locator(".references")).to_contain_text("Cross-Media Relevance Models")


def test_a_bad_file_gets_its_cause_and_the_form_keeps_what_was_typed(site, page, tmp_path):
    example = site.get("/boards/sandbox/files/default/example.csv").text
    (path := tmp_path / "typo.csv").write_text(example.replace("water,", "watter,", 1))
    sign_up(page, site, "typo@example.org")
    upload(page, site, "sandbox", path, "Typed once")
    expect(page.locator("#result")).to_contain_text("watter")
    expect(page.get_by_label("Method name")).to_have_value("Typed once")
    expect(page.get_by_label("Board")).to_have_value("sandbox")
    dropped = page.evaluate_handle(
        "text => { const d = new DataTransfer(); d.items.add(new File([text], 'good.csv')); return d }",
        example,
    )
    page.dispatch_event("[data-drop]", "drop", {"dataTransfer": dropped})
    page.get_by_role("button", name="Upload and score").click()
    expect(page.locator("h1")).to_have_text("Typed once scored")


def test_uploading_works_without_javascript(site, new_page, tmp_path):
    (path := tmp_path / "scores.npy").write_bytes(npy(make_scores(sandbox_benchmark(), seed=5)))
    page = new_page(java_script_enabled=False)
    sign_up(page, site, "plain@example.org")
    upload(page, site, "sandbox", path, "Plain")
    expect(page.locator("h1")).to_have_text("Plain scored")


def test_the_same_path_works_through_the_api(site):
    api, scores = site.api(), make_scores(sandbox_benchmark(), seed=6)
    result = api.score("sandbox", npy(scores), "By API")
    assert result["metrics"] == scoring.score(sandbox_benchmark(), scores).metrics
    api.post(f"/submissions/{result['id']}/publish").raise_for_status()
    [entry] = [e for e in site.get("/api/v1/boards/sandbox").json()["entries"] if e["method"] == "By API"]
    assert (entry["origin"], entry["metrics"]) == ("scored", result["metrics"])


def test_annoscore_submit_prints_the_result(site, tmp_path):
    scores = make_scores(sandbox_benchmark(), seed=7)
    (path := tmp_path / "scores.npy").write_bytes(npy(scores))
    command = [sys.executable, "-m", "scoring", "submit", "sandbox", path, "--method", "By command", "--json"]
    env = {**site.env, "ANNOBOARD_URL": site.url, "ANNOBOARD_TOKEN": site.api().token}
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["metrics"] == scoring.score(sandbox_benchmark(), scores).metrics


def test_psu_categories_scores_a_file_of_its_real_size(site, tmp_path):
    benchmark = make_benchmark(images=35_817, words=442, categories=600, seed=2)
    write_benchmark(benchmark, tmp_path)
    site.manage("import_benchmark", "psu-categories", tmp_path)
    scores = make_scores(benchmark, "categorization").astype("float32")
    api = site.api("curator@example.org", "--curator")
    result = api.score("psu-categories", npy(scores), "Synthetic")
    exact = scoring.score(benchmark, scores, "categorization").metrics
    # Beside reported rows, hidden truth has no feedback part.
    assert (result["status"], result["metrics"]) == ("scored", None)
    api.post(f"/submissions/{result['id']}/publish").raise_for_status()
    assert api.result(result["id"])["metrics"] == {key: round(value, 3) for key, value in exact.items()}
    assert "Synthetic" in site.get("/boards/psu-categories/").text


def test_the_quota_is_exact_under_concurrent_uploads(site, tmp_path):
    benchmark = make_benchmark(images=50, words=10, seed=4)
    write_benchmark(benchmark, tmp_path)
    site.manage("import_benchmark", "race", tmp_path)
    racer, repeater = site.api("racer@example.org"), site.api("repeater@example.org")
    files = [npy(make_scores(benchmark, seed=seed)) for seed in range(16)]
    with ThreadPoolExecutor(16) as pool:
        codes = list(pool.map(lambda content: racer.upload("race", content).status_code, files))
        ids = set(pool.map(lambda _: repeater.upload("race", files[0]).json()["id"], range(16)))
    assert sorted(codes) == [202] * 5 + [429] * 11
    assert len(ids) == 1


def test_a_ready_score_is_shown_in_place_under_its_own_address(embedded_site, page, tmp_path):
    (path := tmp_path / "scores.npy").write_bytes(npy(make_scores(sandbox_benchmark(), seed=8)))
    sign_up(page, embedded_site, "quick@example.org")
    # The second upload's score is ready however slow the machine is.
    for _ in range(2):
        upload(page, embedded_site, "sandbox", path, "Quick")
        expect(page.locator("h1")).to_have_text("Quick scored")
    expect(page.locator("h1")).to_be_focused()
    expect(page.get_by_role("status")).to_contain_text("this very file before")
    expect(page.get_by_role("heading", name="Each of the 40 words")).to_be_visible()
    assert "/submissions/" in page.url
    page.go_back()
    expect(page.locator("h1")).to_have_text("Submit predictions")
    page.go_forward()
    expect(page.locator("h1")).to_have_text("Quick scored")


def test_a_file_that_was_mended_in_place_is_asked_for_again(embedded_site, page, tmp_path):
    (path := tmp_path / "scores.npy").write_bytes(b"a first try")
    sign_up(page, embedded_site, "mender@example.org")
    page.goto(f"{embedded_site.url}/submit/?board=sandbox")
    page.get_by_label("Predictions").set_input_files(path)
    page.get_by_label("Method name").fill(" ")
    page.get_by_role("button", name="Upload and score").click()
    expect(page.get_by_role("alert")).to_contain_text("Method name")
    page.get_by_label("Method name").fill("Mended")
    path.write_bytes(npy(make_scores(sandbox_benchmark(), seed=9)))
    os.utime(path, (1, 1))
    page.get_by_role("button", name="Upload and score").click()
    expect(page.get_by_role("alert")).to_contain_text("has changed or moved since you chose it")
    page.get_by_label("Predictions").set_input_files(path)
    page.get_by_role("button", name="Upload and score").click()
    expect(page.locator("h1")).to_have_text("Mended scored")


def test_the_form_shows_the_chosen_boards_quota_after_going_back_or_a_refusal(embedded_site, page, tmp_path):
    write_benchmark(make_benchmark(images=50, words=10, seed=4), tmp_path)
    embedded_site.manage("import_benchmark", "first", tmp_path)
    sign_up(page, embedded_site, "back@example.org")
    page.goto(f"{embedded_site.url}/submit/?board=first")
    page.get_by_label("Board").select_option("sandbox")
    page.get_by_role("link", name="Metrics").click()
    page.go_back()
    expect(page.get_by_label("Board")).to_have_value("sandbox")
    expect(page.locator(".offer:visible")).to_contain_text("Sandbox.")
    (path := tmp_path / "nonsense.csv").write_text("nonsense")
    upload(page, embedded_site, "first", path, "Refused")
    expect(page.locator("h1")).to_have_text("Refused rejected")
    expect(page.locator(".offer:visible")).to_contain_text("first.")
