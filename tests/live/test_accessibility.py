"""An automated check of the main pages: axe, and no sideways scrolling on a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from leaderboard.services.literature.sandbox import sandbox_benchmark
from scoring.synthetic import make_scores
from tests.support.browsing import sign_up
from tests.support.making import npy

EMAIL = "reader@example.org"
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1200, "height": 800}


@pytest.fixture(scope="module")
def reader(embedded_site, browser):
    """An account's cookies, and the addresses that are open to everybody and to that account."""
    with browser.new_context() as context:
        sign_up(context.new_page(), embedded_site, EMAIL)
        cookies = context.storage_state()
    api = embedded_site.api(EMAIL)
    files = [npy(make_scores(sandbox_benchmark(), skill=skill)) for skill in (0.5, 1, 1.1)]
    *listed, private = (api.score("sandbox", file, f"Method {n}")["id"] for n, file in enumerate(files))
    for result in listed:
        api.post(f"/submissions/{result}/publish").raise_for_status()
    a, b = (entry["id"] for entry in api.get("/boards/sandbox").json()["entries"])
    public = [
        *("/", "/metrics/", "/references/", "/how-to-submit/", "/api/v1/docs", "/compare/", "/nothing/"),
        *("/boards/corel5k/?origin=reported", "/boards/psu-categories/", "/boards/sandbox/"),
        *("/boards/coco2014/?input_size=448&entry=1", "/boards/sandbox/history/"),
        *("/entries/1/", f"/entries/{a}/", f"/compare/?entry={a}&entry={b}", "/compare/?entry=1&entry=2"),
        *("/accounts/login/", "/accounts/signup/"),
    ]
    own = [
        *("/submit/", "/submissions/", "/account/", "/boards/sandbox/", f"/entries/{a}/"),
        *(
            f"/submissions/{private}/",
            f"/submissions/{private}/publish/",
            f"/compare/?entry={private}&entry={a}",
        ),
        f"/submissions/{api.score('sandbox', b'nonsense')['id']}/",
    ]
    return cookies, public, own


@pytest.mark.parametrize("signed_in", [False, True], ids=["visitor", "owner"])
@pytest.mark.parametrize(("scheme", "viewport"), [("light", DESKTOP), ("dark", PHONE)], ids=["light", "dark"])
def test_the_main_pages_have_no_serious_fault(embedded_site, reader, new_page, scheme, viewport, signed_in):
    cookies, public, own = reader
    page = new_page(color_scheme=scheme, viewport=viewport, storage_state=cookies if signed_in else None)
    faults = []
    for address in own if signed_in else public:
        response = page.goto(embedded_site.url + address)
        assert (response.url, response.ok) == (embedded_site.url + address, address != "/nothing/")
        # Preloading serves only experimental rules, and takes time.
        found = (
            Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
        )
        faults += [
            f"{address} {fault['id']}: {fault['nodes'][0]['html'][:120]}"
            for fault in found
            if fault["impact"] in ("serious", "critical")
        ]
        if page.evaluate("document.documentElement.scrollWidth") > viewport["width"]:
            faults.append(f"{address} is wider than the screen")
    assert not faults, "\n".join(faults)
