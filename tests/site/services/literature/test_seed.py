"""The content that comes with the site, on a new site and on one that is upgraded."""

from collections import Counter

import pytest
from django.db.models import Q

from leaderboard.core.audit import change, remove
from leaderboard.models import Board, Dataset, Entry, Reference, Seeded
from leaderboard.services.lifecycle import Transition, apply
from leaderboard.services.literature.bibtex import problems_of
from leaderboard.services.literature.reported import import_rows
from leaderboard.services.literature.seed import published_board, seed
from tests.support.curating import fresh

ROWS = {
    "corel5k": 33,
    "corel30k": 1,
    "psu": 1,
    "psu-categories": 2,
    "iaprtc12": 25,
    "espgame": 22,
    "coco2014": 35,
    "voc2007": 16,
    "openimages-common": 8,
    "openimages-rare": 6,
    "nuswide": 10,
}


def forget(model, *conditions, **filters):
    """As if the site had never had these."""
    ids = list(model.objects.filter(*conditions, **filters).values_list("pk", flat=True))
    model.objects.filter(pk__in=ids).delete()
    model.history.filter(id__in=ids).delete()


@pytest.fixture
def first_release():
    """A site with the tables that end in 2014."""
    forget(Entry, Q(board__protocol_key="multilabel") | Q(src__in=["murthy2015", "li2015page"]))
    forget(Board, protocol_key="multilabel")
    forget(Dataset, boards=None)
    forget(Reference, Q(year__gt=2014) | Q(year=None) | Q(key__in=["murthy2014", "ballan2014"]))
    for boards in (Board.objects, Board.history):
        boards.update(group="", labels_url="")
    assert (Entry.objects.count(), Reference.objects.count()) == (52, 21)


def upgrade():
    Seeded.objects.filter(key__startswith="literature").delete()
    Seeded.objects.create(key="literature")
    seed()


def listed_rows():
    return Counter(Entry.objects.listed().values_list("board__slug", flat=True))


def test_a_new_site_has_every_published_row_and_valid_references():
    assert listed_rows() == ROWS
    assert sum(ROWS.values()) == 159
    assert [problem for paper in Reference.objects.all() for problem in problems_of(paper)] == []
    for board in Board.objects.all():
        board.full_clean()


def test_a_printed_f1_is_kept_and_a_missing_one_derived():
    asl = Entry.objects.get(board__slug="coco2014", method="ASL", features="TResNet-L")
    assert (asl.printed["of1"], asl.figures["of1"], asl.input_size) == ("81.8", 0.818, "448")
    figures = dict(Entry.objects.filter(board__slug="corel5k").values_list("method", "figures"))
    assert (figures["CNN-R"]["f1"], round(figures["SML"]["f1"], 3)) == (0.372, 0.257)


def test_a_row_from_a_web_page_has_its_methods_year():
    assert Entry.objects.get(src="gao2021repo").year == 2021


def test_starting_again_changes_nothing(django_assert_max_num_queries):
    with django_assert_max_num_queries(4):
        seed()
    records = [model.history.count() for model in (Entry, Board, Reference, Dataset)]
    upgrade()
    assert [model.history.count() for model in (Entry, Board, Reference, Dataset)] == records


def test_an_upgrade_adds_what_is_new_and_keeps_what_curators_did(first_release, curator):
    rows = Entry.objects.filter(board__slug="corel5k")
    [edited] = apply(
        Transition.EDIT, rows.filter(method="SML"), curator, "Typo", method="S", printed={"nzr": "1"}
    )
    [hidden] = apply(Transition.HIDE, rows.filter(method="CRM"), curator, "Doubtful")
    paper = change(Reference.objects.get(key="verma2012"), curator, "Shorter", title="2PKNN")
    board = change(Board.objects.get(slug="espgame"), curator, "Shorter", title="ESP", vocabulary_size=10)
    upgrade()
    assert listed_rows() == {**ROWS, "corel5k": ROWS["corel5k"] - 1}
    assert (fresh(edited).method, fresh(hidden).state, fresh(paper).title) == ("S", "hidden", "2PKNN")
    assert (fresh(board).title, fresh(board).group) == ("ESP", "Semantic image annotation")
    assert Reference.objects.count() == 58


def test_a_row_that_curators_added_themselves_is_not_added_again(first_release, curator):
    import_rows(b"board,method,src,P,R,NZR\ncorel5k,cca-knn,moran2014,0.42,0.52,201", curator, "Survey")
    upgrade()
    assert listed_rows() == ROWS


def test_a_key_that_curators_gave_to_another_paper_gets_no_credit(first_release, curator):
    change(Reference(key="wang2016", title="Another", authors="Wang, X.", year=2016), curator, "New")
    upgrade()
    cited = Reference.objects.get(key=Entry.objects.get(board__slug="voc2007", method="CNN-RNN").ref)
    assert cited.title.startswith("CNN-RNN")


def test_a_board_of_the_curators_keeps_its_slug(first_release, curator):
    own = change(Board(slug="voc2007", title="Ours", dataset=Dataset.objects.first()), curator, "New")
    upgrade()
    assert not own.entries.exists()
    assert published_board("voc2007", "multilabel").entries.count() == ROWS["voc2007"]


def test_a_deleted_board_and_a_cleared_setting_do_not_come_back(curator):
    forget(Entry, board__slug="nuswide")
    remove(Board.objects.get(slug="nuswide"), curator, "Not ours")
    board = change(Board.objects.get(slug="coco2014"), curator, "Too long", caveat="")
    upgrade()
    assert ("nuswide" not in listed_rows(), fresh(board).caveat) == (True, "")
