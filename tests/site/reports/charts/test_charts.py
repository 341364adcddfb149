import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from xml.etree import ElementTree

import pytest
from django.contrib.auth.models import AnonymousUser
from matplotlib.backends.backend_agg import FigureCanvasAgg

from leaderboard.core import memo
from leaderboard.models import Board, Entry
from leaderboard.reports.charts.data import OWN, Point, charts_of
from leaderboard.reports.charts.figures import THEMES, draw
from leaderboard.reports.charts.files import chart_file
from leaderboard.reports.tables.query import TableQuery
from leaderboard.web.pages.exports import DRAWN
from scoring.protocols import ANNOTATION, CATEGORIZATION
from tests.support.crowds import make_crowd
from tests.support.making import api_of, browser_of, make_entry, make_result, make_user
from tests.support.needs import ROOT
from tests.support.tables import set_entry
from tests.support.typesetting import run

CHARTS = charts_of(ANNOTATION)
every_chart = pytest.mark.parametrize("name", CHARTS)


def points_of(slug, name, **filters):
    return CHARTS[name].points(TableQuery(Board.objects.get(slug=slug), AnonymousUser(), filters))


def clear_labels(name, points):
    """The texts inside the plot, after checking their boxes as another renderer measures them."""
    figure = draw(CHARTS[name], points, THEMES["light"])
    figure.set_dpi(288)
    FigureCanvasAgg(figure).draw()
    [axes] = figure.axes
    boxes = [(text.get_text(), text.get_window_extent()) for text in axes.texts]
    assert not [(a, b) for (a, first), (b, second) in combinations(boxes, 2) if first.overlaps(second)]
    markers = axes.transData.transform([(point.x, point.y) for point in points])
    for text, box in boxes:
        assert not box.padded(8).count_contains(markers), text
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
    return [text for text, box in boxes if axes.bbox.contains(*box.max)]


@every_chart
@pytest.mark.parametrize("slug", ["corel5k", "iaprtc12", "espgame", "psu"])
def test_the_published_tables_are_labelled_without_collisions(slug, name):
    points = points_of(slug, name)
    labels = clear_labels(name, points)
    # No plot of this size has room for many more than twenty names.
    assert points[0].label in labels and len(labels) >= 0.75 * min(len(points), 22)


@pytest.mark.parametrize("seed", range(6))
def test_labels_of_any_length_in_any_cluster_never_collide(seed):
    draws = random.Random(seed)
    corners = [(0, 0), (1, 1), (0.3, 0.3), (0.3, 0.3)][seed % 3 :]
    points = []
    for _ in range(30):
        x, y = (min(1, abs(draws.gauss(centre, 0.01 * seed))) for centre in draws.choice(corners))
        points.append(Point(x, y, "scored", "".join(draws.choices("WiÅgσ_ 图", k=draws.randint(1, 100)))))
    assert clear_labels("precision-recall", tuple(points))


def test_each_year_shows_its_best_entry_of_the_current_view():
    best = {point.x: point.label for point in points_of("corel5k", "by-year", year_from=2009, year_to=2012)}
    assert best == {2009: "TagProp σML", 2010: "GS", 2011: "CCD (SVRMKL+KPCA)", 2012: "2PKNN-ML"}


def test_contours_join_points_of_equal_f1():
    [axes] = draw(CHARTS["precision-recall"], points_of("corel5k", "precision-recall"), THEMES["dark"]).axes
    curves = [line.get_xydata().T for line in axes.lines if len(line.get_xdata()) == 60]
    assert [set((2 * p * r / (p + r)).round(9)) for r, p in curves] == [{0.1}, {0.2}, {0.3}, {0.4}, {0.5}]


def test_a_crowd_is_thinned_but_its_leader_is_named(sandbox):
    make_crowd(sandbox, 1500)
    points = points_of("sandbox", "precision-recall")
    assert len(points) < 750
    assert sandbox.entries.order_by("-main_figure", "id")[0].method in clear_labels(
        "precision-recall", points
    )


@pytest.mark.parametrize(
    "path", ["sandbox/charts/by-year", "psu/charts/precision-recall", "psu-categories/charts/by-year"]
)
def test_an_svg_has_no_styles_for_the_content_policy_to_drop(client, path):
    light, dark = (client.get(f"/boards/{path}.svg?theme={theme}") for theme in THEMES)
    assert light["Content-Type"] == "image/svg+xml" and light.content != dark.content
    elements = list(ElementTree.fromstring(light.content).iter())
    assert not [it for it in elements if "style" in it.attrib or it.tag.endswith(("style", "script"))]


def test_a_name_is_drawn_as_typed(client, tmp_path):
    set_entry(Entry.objects.get(board__slug="psu"), None, "Test", method=r"$\frac{$ --> <b>图")
    assert ElementTree.fromstring(client.get("/boards/psu/charts/by-year.svg").content) is not None
    (tmp_path / "chart.pdf").write_bytes(client.get("/boards/psu/charts/by-year.pdf").content)
    assert r"$\frac{$ --> <b>Tu" in run(tmp_path, "pdftotext", "chart.pdf", "-")


def test_a_chart_shows_a_change_at_once_and_never_a_waiting_row(client, user, reviewed):
    address = "/boards/reviewed/charts/by-year.svg"
    empty, entry = client.get(address).content, make_entry(user, reviewed)
    assert browser_of(user).get(address).content == client.get(address).content == empty
    set_entry(entry, None, "Test", state="listed")
    assert client.get(address).content != empty


def test_charts_that_a_board_lacks_are_not_found(client):
    for path in ("psu-categories/charts/precision-recall.svg", "psu/charts/by-year.png"):
        assert client.get(f"/boards/{path}").status_code == 404


def test_threads_draw_what_one_thread_draws():
    jobs = [
        (CHARTS[name], points_of("espgame", name), "light", kind)
        for name in CHARTS
        for kind in ("svg", "pdf")
    ]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda job: DRAWN.get([repr(job).encode()], lambda: chart_file(*job)), jobs))
    assert together == [chart_file(*job) for job in jobs]


def test_the_site_starts_without_matplotlib():
    script = (
        "import sys, django; django.setup(); import leaderboard.urls, leaderboard.web.tags.comparison; "
        "sys.exit('matplotlib' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def pdf_text(client, address, folder):
    (folder / "chart.pdf").write_bytes(client.get(address).content)
    return run(folder, "pdftotext", "chart.pdf", "-")


def test_charts_take_their_metrics_and_scale_from_the_protocol(client, tmp_path):
    by_year = pdf_text(client, "/boards/coco2014/charts/by-year.pdf", tmp_path)
    assert "mAP (%)" in by_year and "80" in by_year.split() and "0.8" not in by_year
    scatter = pdf_text(client, "/boards/coco2014/charts/precision-recall.pdf", tmp_path)
    assert "CP (%)" in scatter and "CR (%)" in scatter and "0." not in scatter
    assert charts_of(CATEGORIZATION)["by-year"].y_title == "accuracy r=1"


@every_chart
def test_a_private_result_is_drawn_for_its_owner_alone(client, user, sandbox, name, tmp_path):
    make_entry(make_user(), sandbox, "Rival", skill=2)
    address = f"/boards/sandbox/charts/{name}.pdf?entry={make_result(user, sandbox, method='Secret').pk}"
    for owner in (browser_of(user), api_of(user)):
        assert {"Rival", "Secret", "ours"} <= set(pdf_text(owner, address, tmp_path).split())
    assert client.get(address).status_code == browser_of(make_user()).get(address).status_code == 404


def test_an_own_result_sets_no_record_and_chosen_entries_restrict_the_chart(user, sandbox):
    chosen, _ = make_entry(user, sandbox, "Chosen", 0.3), make_entry(user, sandbox, "Other", 1)
    ids = [chosen.pk, make_result(user, sandbox, method="Own", skill=3).pk]
    points = CHARTS["by-year"].points(TableQuery(sandbox, user), ids)
    assert [(point.label, point.origin) for point in points] == [("Own", OWN), ("Chosen", "scored")]
    [axes] = draw(CHARTS["by-year"], points, THEMES["light"]).axes
    [record] = [line for line in axes.lines if line.get_label() == "best so far"]
    assert list(record.get_ydata()) == [chosen.main_figure]


def test_a_page_leaves_out_a_chart_that_no_row_fills(client):
    shown = [
        set(re.findall(r"/charts/([\w-]+)", client.get(f"/boards/{it}/").text))
        for it in ("voc2007", "coco2014")
    ]
    assert shown == [{"by-year"}, {"by-year", "precision-recall"}]


def test_a_long_queue_is_refused_while_drawn_charts_are_still_served(client, monkeypatch):
    monkeypatch.setattr(memo, "LONGEST_WAIT", 0)
    DRAWN.values.clear()
    drawn = client.get("/boards/psu/charts/by-year.svg").content
    with DRAWN.turn:
        assert client.get("/boards/psu/charts/by-year.svg?sort=method").content == drawn
        assert client.get("/boards/psu/charts/by-year.pdf").status_code == 503


def test_following_links_finds_few_chart_addresses(client):
    links = re.findall(r'href="(/boards/corel5k/\?[^"]+)"', client.get("/references/").text)
    views = ["/boards/corel5k/", "/boards/corel5k/?as_of=2100-01-01", *links]
    pages = "".join(client.get(view).text for view in views)
    assert len(views) > 20
    assert 4 <= len(set(re.findall(r'(?:href|src|srcset)="([^"]+/charts/[^"]+)"', pages))) <= 16
