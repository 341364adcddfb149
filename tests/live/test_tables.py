"""A board's table in a browser: on a phone and a laptop, and without JavaScript."""

import pytest
from playwright.sync_api import expect

# The figures of which a reader sees only some digits, be it at the table's edge or under another cell.
PARTLY_HIDDEN = """() => [...document.querySelectorAll("tr:nth-child(-n+5) td.figure")].filter(cell => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    const {left, right, top, height} = range.getBoundingClientRect();
    const shows = x => cell.contains(document.elementFromPoint(x, top + height / 2));
    return shows(left + 1) !== shows(right - 1);
}).map(cell => cell.textContent)"""


@pytest.mark.parametrize("slug", ["corel5k", "psu-categories", "coco2014"])
def test_no_swipe_on_a_phone_hides_a_digit_and_the_papers_are_in_reach(embedded_site, new_page, slug):
    page = new_page(viewport={"width": 390, "height": 1400})
    page.goto(f"{embedded_site.url}/boards/{slug}/")
    region = page.get_by_role("region", name="Results on")
    for distance in (0, 20, 70, 130, 333, 5000):
        region.evaluate("(box, distance) => box.scrollTo(distance, 0)", distance)
        assert page.evaluate(PARTLY_HIDDEN) == []
    first = page.locator(".board-table tbody tr").first
    for link in (first.locator("th a").first, *first.locator("td.cite a").all()):
        expect(link).to_be_in_viewport(ratio=1)
    first.locator("td.cite a").last.click()
    expect(page.locator(".references li:target")).to_be_in_viewport()


@pytest.mark.parametrize("slug", ["corel5k", "coco2014"])
def test_every_column_fits_a_laptop(embedded_site, new_page, slug):
    page = new_page(viewport={"width": 1280, "height": 800})
    page.goto(f"{embedded_site.url}/boards/{slug}/")
    for heading in page.get_by_role("columnheader").all():
        expect(heading).to_be_in_viewport(ratio=0.99)


def test_ticks_survive_a_search_and_a_sort_without_javascript(embedded_site, new_page):
    page = new_page(java_script_enabled=False)
    page.goto(f"{embedded_site.url}/boards/corel5k/")
    page.get_by_label("Choose SML", exact=True).check()
    page.get_by_role("searchbox").fill("Ruger")
    page.get_by_role("searchbox").press("Enter")
    page.get_by_label("Choose NPDE").check()
    page.get_by_role("button", name="Year").click()
    page.get_by_role("button", name="Clear").click()
    assert page.url.partition("?")[2].startswith("sort=-year&entry=")
    page.get_by_role("button", name="Compare ticked rows").click()
    chosen = page.get_by_role("region", name="The chosen results").get_by_role("link")
    assert sorted(chosen.all_inner_texts()) == ["NPDE", "SML"]
