"""From an upload, through a comparison, to a table in a paper."""

from playwright.sync_api import expect

from leaderboard.services.literature.seed import sandbox_benchmark
from scoring.synthetic import make_scores
from tests.support.browsing import sign_up, upload
from tests.support.making import npy
from tests.support.typesetting import typeset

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
