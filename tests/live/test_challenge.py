"""A challenge from its host's CSV file to its final ranking in a paper."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import numpy as np
from playwright.sync_api import expect

import scoring
from scoring.benchmarks.stored import unpack
from scoring.loading import write_benchmark
from scoring.synthetic import make_benchmark, make_scores
from tests.support.browsing import save, sign_in, sign_up, upload
from tests.support.making import npy
from tests.support.services import eventually
from tests.support.typesetting import needed_packages, typeset

WORDS = ["crow", "duck", "finch", "gull", "hawk", "owl", "swan", "wren"]


def kaggle_csv(path):
    labels = np.random.default_rng(1).random((300, len(WORDS))) < 0.3
    tags = [" ".join(np.array(WORDS)[row]) or "owl" for row in labels]
    path.write_text("image_name,tags\n" + "".join(f"img{n},{text}\n" for n, text in enumerate(tags)))
    return path


def set_closing_time(page, closes):
    page.locator("#id_closes_0").fill(f"{closes:%Y-%m-%d}")
    page.locator("#id_closes_1").fill(f"{closes:%H:%M:%S}")


def stored_truth(site, slug):
    """Only the test can look here. It stands in for a participant who has probed the feedback labels."""
    [[sha256]] = site.sql(
        "SELECT sha256 FROM leaderboard_truthversion WHERE edition_id IN (SELECT e.id FROM "
        f"leaderboard_edition e JOIN leaderboard_board b ON b.id = e.board_id WHERE b.slug = '{slug}')"
    )
    return unpack(next(site.data.rglob(f"{sha256}.zip")).read_bytes())


def take_part(page, site, team, method, scores, path):
    sign_up(page, site, f"{method.lower()}@example.org")
    page.goto(f"{site.url}/boards/birds/")
    page.get_by_role("link", name="Read the rules").click()
    expect(page.get_by_role("link", name="the images")).to_have_attribute("href", "https://example.org/i.zip")
    page.get_by_label("Your name or team").fill(team)
    page.get_by_label("I accept these rules").check()
    page.get_by_role("button", name="Take part").click()
    path.write_bytes(npy(scores))
    upload(page, site, "birds", path, method)
    expect(page.get_by_text("This is your best upload")).to_be_visible(timeout=60_000)


def test_whoever_fitted_the_feedback_leads_until_the_challenge_closes_by_itself(site, new_page, tmp_path):
    curator, visitor = new_page(), new_page(timezone_id="Asia/Tokyo")
    sign_in(curator, site, "curator@localhost", site.curator_password)
    curator.get_by_role("link", name="Curate").click()
    curator.get_by_role("link", name="A dataset").click()
    curator.get_by_label("Name").fill("Birds")
    save(curator, "A new challenge")
    curator.get_by_label("Title").press_sequentially("Birds")
    curator.get_by_label("Protocol").select_option("multilabel")
    set_closing_time(curator, datetime(2100, 3, 1, 12, tzinfo=UTC))
    curator.get_by_label("Rules").fill("Train on [the images](https://example.org/i.zip) alone.")
    save(curator, "Its table")
    curator.locator("input[type=file]").set_input_files(kaggle_csv(tmp_path / "solution.csv"))
    curator.get_by_label("Reason").fill("The solution file")
    curator.get_by_role("button", name="Preview").click()
    curator.get_by_role("button", name="Put into effect").click(timeout=60_000)
    expect(curator.get_by_text("90 of the 300 test images")).to_be_visible(timeout=60_000)

    truth = stored_truth(site, "birds")
    honest, perfect, blind = (make_scores(truth, "multilabel", skill=skill, seed=1) for skill in (1.5, 20, 0))
    fitted = np.where(truth.feedback[:, None], perfect, blind)
    take_part(new_page(), site, "Team Ada", "Honest", honest, tmp_path / "honest.npy")
    take_part(new_page(), site, "Team Bob", "Fitted", fitted, tmp_path / "fitted.npy")
    eventually(lambda: "Fitted" in site.get("/boards/birds/").text)
    visitor.goto(f"{site.url}/boards/birds/")
    expect(visitor.locator("tbody th")).to_contain_text(["Fitted", "Honest"])
    expect(visitor.locator("tbody th").first).to_contain_text("feedback part")
    expect(visitor.locator("time").first).to_contain_text(
        "12:00 UTC on 1 March 2100 (your time: 1 March at 21:00"
    )

    curator.get_by_role("link", name="Settings").click()
    set_closing_time(curator, closes := datetime.now(UTC) + timedelta(seconds=5))
    save(curator, "Everybody is done")
    site.stop()
    time.sleep(max(0, (closes - datetime.now(UTC)).total_seconds()))
    site.start()
    eventually(lambda: "paired test" in site.get("/boards/birds/").text)
    visitor.reload()
    rows = visitor.get_by_role("region", name="Final ranking").locator("tbody tr")
    expect(rows).to_contain_text(["Honest", "Fitted"])
    expect(rows.locator("td.feedback")).to_have_text(["2", "1"])
    held_back = f"{scoring.score(truth, honest, 'multilabel', part='held-back').metrics['map']:.1%}"[:-1]
    expect(rows.first.locator("td").first).to_have_text(held_back)

    with visitor.expect_download() as download:
        visitor.get_by_role("link", name="LaTeX").click()
    table = download.value.path().read_text()
    text = typeset(tmp_path, table, site.get("/boards/birds/ranking.bib").text, needed_packages(table))
    assert text.index("Team Ada") < text.index(held_back) < text.index("Team Bob")


def test_every_upload_accepted_around_the_closing_time_is_ranked(site, tmp_path):
    write_benchmark(truth := make_benchmark(images=80, words=12), tmp_path / "rush")
    site.manage("import_benchmark", "rush", tmp_path / "rush", "--closes", "2100-01-01T00:00Z")
    apis = [site.api(f"rusher{number}@example.org") for number in range(4)]
    closes = datetime.now(UTC) + timedelta(seconds=3)
    zone = "+00" if "DATABASE_URL" in site.env else ""
    site.sql(
        f"UPDATE leaderboard_board SET quota = 999, closes = '{closes:%F %T.%f}{zone}' WHERE slug = 'rush'"
    )

    def upload_until_refused(api):
        for accepted in range(999):
            answer = api.upload("rush", npy(make_scores(truth, seed=accepted)))
            if answer.status_code != 202:
                assert answer.json()["error"]["code"] == "closed"
                return accepted
            time.sleep(0.1)
        raise AssertionError("The challenge never closed.")

    with ThreadPoolExecutor() as pool:
        accepted = list(pool.map(upload_until_refused, apis))
    assert all(accepted)
    ranking = eventually(lambda: site.get("/api/v1/boards/rush/ranking").json().get("entries"), 120)
    assert sorted(row["attempts"] for row in ranking) == sorted(accepted)
