"""A curator's whole path in the browser, with no shell."""

from dataclasses import replace

import numpy as np
from playwright.sync_api import expect

import scoring
from scoring.benchmarks.stored import pack
from scoring.synthetic import make_benchmark, make_scores
from tests.support.browsing import add_to_table, save, sign_in, sign_up, upload
from tests.support.making import npy
from tests.support.services import eventually


def upload_truth(page, path, benchmark):
    path.write_bytes(pack(benchmark))
    page.get_by_label("Labels", exact=True).set_input_files(path)
    page.get_by_label("Reason").fill("The labels as released")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("row", name="Test images").first).to_contain_text("80", timeout=30_000)
    page.get_by_role("button", name="Put into effect").click()


def test_from_an_empty_dataset_to_an_approved_entry_and_a_rescored_table(site, new_page, tmp_path):
    feedback = np.arange(80) < 24
    first, corrected = (
        replace(make_benchmark(images=80, words=15, seed=n), feedback=feedback) for n in (1, 2)
    )
    scores = make_scores(first, seed=1)
    listed = (scoring.score(truth, scores, part="held-back") for truth in (first, corrected))
    before, after = (f"{result.metrics['map']:.3f}" for result in listed)
    assert before != after
    curator, researcher, visitor = new_page(), new_page(), new_page()

    sign_in(curator, site, "curator@localhost", site.curator_password)
    curator.get_by_role("link", name="Curate").click()
    curator.get_by_role("link", name="A dataset").click()
    curator.get_by_label("Name").fill("Birds")
    save(curator, "A new benchmark")
    curator.get_by_label("Title").press_sequentially("Birds")
    save(curator, "Its first table")
    upload_truth(curator, tmp_path / "first.zip", first)
    expect(curator.get_by_role("heading", name="Edition default")).to_contain_text("hidden")

    (path := tmp_path / "scores.npy").write_bytes(npy(scores))
    sign_up(researcher, site, "birder@example.org")
    upload(researcher, site, "birds", path, "BirdNet")
    add_to_table(researcher)
    expect(researcher.locator("tr:target")).to_contain_text("BirdNet")
    visitor.goto(f"{site.url}/boards/birds/")
    table = visitor.locator("table.board-table")
    row = table.get_by_role("row", name="BirdNet")
    expect(table).to_contain_text("No entries yet")

    curator.get_by_role("link", name="Overview").click()
    curator.get_by_role("link", name="1 new entry to review").click()
    curator.get_by_role("region", name="BirdNet").get_by_role("button", name="Approve").click()
    expect(curator.get_by_text("Nothing is waiting for review")).to_be_visible()
    visitor.reload()
    expect(row.get_by_role("cell", name=before, exact=True).first).to_be_visible()

    curator.get_by_role("link", name="Overview").click()
    curator.get_by_role("row", name="Birds").get_by_role("link", name="default (hidden)").click()
    upload_truth(curator, tmp_path / "corrected.zip", corrected)
    eventually(lambda: "were rescored" in site.get("/boards/birds/feed.atom").text)
    visitor.reload()
    expect(row.get_by_role("cell", name=after, exact=True).first).to_be_visible()
    visitor.get_by_role("link", name="change history").click()
    expect(visitor.locator(".events li")).to_contain_text(["were rescored", "BirdNet joined", "was added"])

    curator.get_by_role("link", name="Entries").click()
    curator.get_by_role("link", name="BirdNet").click()
    curator.get_by_role("button", name="Hide").click()
    curator.get_by_label("Reason").fill("A trial")
    curator.get_by_role("button", name="Hide").click()
    expect(curator.get_by_role("row", name="BirdNet")).to_contain_text("hidden by a curator")


def test_no_page_of_the_admin_breaks_the_content_policy(site, page):
    sign_in(page, site, "curator@localhost", site.curator_password)
    lists = [
        f"leaderboard/{name}/" for name in ("entry", "reference", "board", "dataset", "submission", "user")
    ]
    forms = [f"leaderboard/{name}/1/change/" for name in ("entry", "reference", "board", "dataset", "user")]
    for path in [
        *lists,
        *forms,
        "changes/",
        "import/rows/",
        "import/bibtex/",
        "leaderboard/entry/add/?to=psu",
    ]:
        assert page.goto(f"{site.url}/admin/{path}").ok
        expect(page.get_by_role("navigation", name="Curation")).to_be_visible()


def test_a_double_click_hides_once_and_undo_brings_the_row_back(site, page):
    sign_in(page, site, "curator@localhost", site.curator_password)
    page.goto(f"{site.url}/admin/leaderboard/entry/?q=Co-occurrence")
    page.get_by_role("link", name="Co-occurrence").first.click()
    page.get_by_role("button", name="Hide").click()
    page.get_by_label("Reason").fill("Clicked twice")
    # The browser drops the first answer, as it does when a second click comes before it.
    page.evaluate("""() => {
        const form = document.querySelector(".sheet form"), button = form.querySelector("button");
        const body = new FormData(form, button);
        fetch(location.href, {method: "POST", body, redirect: "manual", keepalive: true});
        button.click();
    }""")
    expect(page.locator(".messagelist li")).to_have_text(["Done: hide 1 entry."])
    page.get_by_role("link", name="Changes").click()
    page.locator(".change", has_text="Clicked twice").get_by_role("link", name="Undo").click()
    expect(page.locator(".items ins").first).to_have_text("listed")
    page.get_by_label("Reason").fill("A mistake")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".change").first.get_by_role("link", name="Redo")).to_be_visible()
    assert "Co-occurrence" in site.get("/boards/corel5k/").text
