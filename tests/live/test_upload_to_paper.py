"""From an upload, through a comparison, to a table in a paper."""

import json
import subprocess

import numpy as np
from playwright.sync_api import expect

import scoring
from leaderboard.services.literature.sandbox import sandbox_benchmark
from scoring.synthetic import make_scores
from tests.support.browsing import sign_up, upload
from tests.support.making import npy
from tests.support.needs import SHARED, needs_shared, outside_checkout
from tests.support.typesetting import needed_packages, printed_letters, typeset

PAPER = r"@article{r, author={R{\"u}ger, S.}, title={A Baseline}, journal={J}, year=2020}"


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_text(encoding="utf-8-sig")


def test_a_private_result_is_compared_with_a_listed_one_and_typeset(embedded_site, page, tmp_path):
    rival = embedded_site.api()
    listed = rival.score("sandbox", npy(make_scores(sandbox_benchmark(), skill=0.4)), "Rival σML")
    rival.post(f"/submissions/{listed['id']}/publish", json={"bibtex": PAPER}).raise_for_status()
    (path := tmp_path / "scores.npy").write_bytes(npy(make_scores(sandbox_benchmark(), skill=1.3)))
    sign_up(page, embedded_site, "author@example.org")
    upload(page, embedded_site, "sandbox", path, "Ours & 100% new")
    expect(page.locator("#result")).to_contain_text("95% interval")
    f1 = page.locator(".figures .main dd").inner_text()
    page.locator("#result").get_by_role("link", name="Compare").click()
    page.get_by_label("Rival σML").check()
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".pair")).to_contain_text("Ours & 100% new is significantly better in MAP (All).")
    table, bibliography = (
        downloaded(page, page.get_by_role("link", name=name)) for name in ("LaTeX", "BibTeX")
    )
    assert rf"\textbf{{{f1}}}" in table
    text = typeset(tmp_path, table, bibliography)
    assert all(part in text for part in ("Ours & 100% new", "Rival σML", f1, "A Baseline"))


def test_ticked_rows_are_exported_and_compared_without_javascript(embedded_site, new_page):
    page = new_page(java_script_enabled=False)
    page.goto(f"{embedded_site.url}/boards/corel5k/?q=TagProp&sort=method")
    assert downloaded(page, page.get_by_role("button", name="CSV")).count("TagProp") == 3
    page.get_by_label("Choose TagProp ML").check()
    page.get_by_label("Choose TagProp SD").check()
    assert downloaded(page, page.get_by_role("button", name="CSV")).count("TagProp") == 2
    page.get_by_role("button", name="Compare ticked rows").click()
    expect(page.locator(".pair")).to_contain_text("TagProp ML is ahead in R.")


def test_charts_follow_dark_mode_and_open_under_the_content_policy(embedded_site, new_page):
    page = new_page(color_scheme="dark")
    page.goto(f"{embedded_site.url}/boards/corel5k/")
    chart = page.locator(".charts img").last
    chart.scroll_into_view_if_needed()
    address = chart.evaluate("async image => { await image.decode(); return image.currentSrc }")
    assert address.endswith("precision-recall.svg?theme=dark")
    page.goto(address)
    fills = page.evaluate("[...document.querySelectorAll('use')].map(it => getComputedStyle(it).fill)")
    assert "rgb(86, 180, 233)" in fills


def test_a_table_across_datasets_is_made_by_ticking_without_javascript(embedded_site, new_page):
    page = new_page(java_script_enabled=False)
    page.goto(f"{embedded_site.url}/across/")
    for board in ("Corel5k", "ESP Game"):
        page.get_by_label(board, exact=True).check()
    page.get_by_role("button", name="Use these boards").first.click()
    page.get_by_label("Choose FastTag").check()
    page.get_by_label("Search").fill("Guillaumin")
    page.get_by_label("Search").press("Enter")
    page.get_by_label("Choose TagProp σML").check()
    page.get_by_text("Columns and scale").click()
    page.get_by_label("R", exact=True).check()
    page.get_by_label("Percentages").check()
    lines = downloaded(page, page.get_by_role("button", name="Markdown")).splitlines()
    assert lines[2].endswith("| Corel5k R | ESP Game R |")
    assert [line.split(" | ")[-2:] for line in lines[4:7]] == [["42", "**27** |"], ["**43**", "22 |"], [""]]


@needs_shared
def test_three_seeds_go_from_the_desk_into_a_two_column_paper(embedded_site, scorer_alone, tmp_path):
    def annoscore(*arguments):
        command = [scorer_alone / "annoscore", *arguments]
        options = {"cwd": tmp_path, "env": outside_checkout(), "text": True, "stdout": subprocess.PIPE}
        return subprocess.run(command, check=True, **options).stdout

    embedded_site.manage("fetch_benchmarks", "corel5k-inria", "--from", SHARED / "upstream")
    benchmark = scoring.load_benchmark(SHARED / "benchmarks/corel5k-inria")
    seeds = [f"seed{seed}.npy" for seed in range(3)]
    for seed, name in enumerate(seeds):
        np.save(tmp_path / name, make_scores(benchmark, seed=seed))
    annoscore("fetch", "corel5k-inria", "--from", SHARED / "upstream")
    scored = json.loads(annoscore("score", "corel5k-inria", *seeds, "--json"))
    assert len(scored["runs"]) == 3 and scored["sd"]["f1"] > 0

    author = embedded_site.api("desk@example.org")
    site = ("--url", embedded_site.url, "--token", author.token)
    result = json.loads(annoscore("submit", "corel5k", seeds[0], "--method", "Ours", "--json", *site))
    assert result["metrics"] == scored["runs"][0]["metrics"]

    boards = "corel5k,iaprtc12,espgame"
    published = embedded_site.get(f"/across.json?board={boards}&q=Guillaumin").json()["methods"]
    ids = [str(entry["id"]) for method in published for entry in method["entries"].values()]
    chosen = {"board": boards, "entry": [*ids, result["id"]]}
    table, bibliography = (
        author.get(f"{embedded_site.url}/across.{extension}", params=chosen).raise_for_status().text
        for extension in ("tex", "bib")
    )
    text = typeset(tmp_path, table, bibliography, needed_packages(table), "ieeetr", "twocolumn")
    lines = [" ".join(line.split()) for line in text.splitlines()]
    figures = " ".join(f"{result['metrics'][key]:.3f}" for key in ("precision", "recall", "f1"))
    assert "Corel5k IAPR TC-12 ESP Game" in lines
    assert f"Ours {figures} {result['metrics']['nzr']}{' –' * 8}" in lines
    assert "0.330.420.37†1600.460.350.40†2660.390.270.32†239" in printed_letters(tmp_path)
    assert "Ours" not in embedded_site.get(f"/across.tex?board={boards}").text
