"""Today's benchmarks, from their public labels to a row among the published ones."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from scoring.benchmarks.public import PUBLIC_BENCHMARKS
from scoring.synthetic import make_scores
from tests.support.browsing import add_to_table, sign_in, sign_up, upload
from tests.support.live import Site
from tests.support.making import npy
from tests.support.mirror import serving_labels
from tests.support.needs import SHARED, needs_shared

pytestmark = needs_shared


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with (
        serving_labels(tmp_path_factory.mktemp("mirror")) as mirror,
        Site(tmp_path_factory.mktemp("site"), ANNOSCORE_MIRROR=mirror, no_proxy="127.0.0.1") as site,
    ):
        site.manage("fetch_benchmarks", "coco2014", "corel5k-eccv2002", "corel5k-inria")
        yield site


def figure(page, heading):
    return page.locator(".figures div", has=page.get_by_text(heading, exact=True)).first.locator("dd")


def test_a_curator_opens_voc_2007_and_a_new_user_joins_its_published_rows(site, new_page):
    curator, page = new_page(), new_page()
    sign_in(curator, site, "curator@localhost", site.curator_password)
    curator.goto(f"{site.url}/admin/")
    curator.get_by_role("link", name="Public benchmarks").click()
    curator.get_by_role("button", name="Fetch voc2007").click()
    expect(curator.get_by_role("row", name="VOC 2007")).to_contain_text("Here", timeout=60_000)

    sign_up(page, site, "voc@example.org")
    upload(page, site, "voc2007", SHARED / "examples/voc2007-detector.csv.gz", "Detector")
    for heading, text in {"mAP": "81.6", "CF1": "65.1", "OF1": "69.6"}.items():
        expect(figure(page, heading)).to_have_text(text, timeout=30_000)
    add_to_table(page)
    row = page.locator("tr:target")
    expect(row).to_contain_text("Detector")
    expect(row).to_contain_text("81.6")
    expect(page.locator("table.board-table")).to_contain_text("ML-GCN")


def test_a_named_coco_file_with_all_40504_images_scores_as_the_40137_alone(site):
    coco, random = PUBLIC_BENCHMARKS["coco2014"].fetch(SHARED / "upstream"), np.random.default_rng(0)
    scores = make_scores(coco, "multilabel").astype("float32")
    unlabelled = [f"COCO_val2014_{number:012}.jpg" for number in range(900_000, 900_367)]
    everything = pd.DataFrame(
        np.vstack([scores, random.random((367, 80), "float32")]),
        pd.Index([*coco.test.names, *unlabelled], name="image"),
        coco.words,
    )
    shuffled = everything.sample(frac=1, random_state=1).sort_index(axis="columns")
    api = site.api()
    alone, named = (api.score("coco2014", content) for content in (npy(scores), shuffled.to_parquet()))
    assert (len(shuffled), named["status"]) == (40_504, "scored"), named["error"]
    assert named["metrics"] == alone["metrics"]
    assert any("367" in notice for notice in named["notices"])


def test_the_form_offers_an_edition_and_a_threshold_only_where_they_apply(site, page):
    sign_up(page, site, "form@example.org")
    page.goto(f"{site.url}/submit/?board=coco2014")
    page.get_by_label("Threshold").fill("0.7")
    expect(page.get_by_label("Edition")).to_be_hidden()
    page.get_by_label("Board").select_option("corel5k")
    expect(page.get_by_label("Threshold")).to_be_hidden()
    page.get_by_label("Edition").select_option("eccv2002")
    page.get_by_label("Predictions").set_input_files(SHARED / "examples/corel5k-cmrm.csv.gz")
    page.get_by_label("Method name").fill("CMRM")
    page.get_by_role("button", name="Upload and score").click()
    expect(page.locator("#result")).to_contain_text("The edition is eccv2002.", timeout=30_000)
