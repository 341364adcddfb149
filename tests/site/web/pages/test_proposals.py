import pytest

from leaderboard.models import Board, Entry, Reference
from leaderboard.web.forms.proposals import ProposalForm
from tests.support.curating import fresh
from tests.support.forms import open_form
from tests.support.making import browser_of

PAPER = "@article{x, author={Byron, Ada}, title={Notes on Tagging}, year=2020}"
OTHER = "@article{y, author={Turing, Alan}, title={On Taggable Images}, year=2011}"
ROW = {"method": "Tagger", "bibtex": PAPER, "precision": "0.30", "recall": "0.2", "nzr": "20"}


def form_for(slug, **data):
    return ProposalForm(Board.objects.get(slug=slug), {"method": "Tagger", "bibtex": PAPER, **data})


def test_a_proposal_waits_for_review_with_its_printed_digits(user, client):
    assert "/boards/corel5k/propose/" in client.get("/boards/corel5k/").text
    browser_of(user).post("/boards/corel5k/propose/", ROW)
    entry = Entry.objects.get(method="Tagger")
    assert (entry.state, entry.ref[:-3], entry.src, entry.year) == ("waiting", "byron2020", entry.ref, 2020)
    assert entry.printed == {"precision": "0.30", "recall": "0.2", "nzr": "20"}
    assert "Tagger" not in client.get("/boards/corel5k/").text


def test_the_same_result_cannot_be_proposed_twice(user):
    browser_of(user).post("/boards/corel5k/propose/", ROW)
    again = browser_of(user).post("/boards/corel5k/propose/", {**ROW, "precision": "0.3"})
    assert "with these figures already" in again.text
    assert Entry.objects.filter(method="Tagger").count() == 1


@pytest.mark.parametrize(
    ("typed", "kept"),
    [("0.300", "0.300"), (".23", "0.23"), ("0,23", "0.23"), ("23.0 %", "0.230"), ("2.3E-01", "0.23")],
)
def test_a_share_keeps_its_digits_however_it_is_typed(typed, kept):
    form = form_for("corel5k", precision=typed, recall="–", nzr="137.0")
    assert form.is_valid()
    assert form.details()["printed"] == {"precision": kept, "nzr": "137"}


@pytest.mark.parametrize(
    ("slug", "data", "cure"),
    [
        ("corel5k", {"precision": "23"}, "enter 0.23"),
        ("corel5k", {"precision": "-0.2"}, "from 0 to 1"),
        ("corel5k", {"precision": "inf"}, "from 0 to 1"),
        ("corel5k", {"nzr": "4000"}, "words that this board has"),
        ("corel5k", {"nzr": "0.45"}, "whole number"),
        ("corel5k", {}, "at least one figure"),
        ("corel5k", {"recall": "0.2", "bibtex": ""}, "Name the paper"),
        ("corel5k", {"recall": "0.2", "ref_bibtex": "Turing 2011"}, "no BibTeX entry"),
        ("psu-categories", {"accuracy_r1": "0.3", "accuracy_r3": "0.2"}, "below the 0.3 of accuracy r=1"),
        ("voc2007", {"map": "0.816"}, "enter 81.6"),
        ("voc2007", {"map": "816"}, "percentage from 0 to 100"),
    ],
)
def test_the_impossible_is_refused_with_its_cure(slug, data, cure):
    assert cure in form_for(slug, **data).errors.as_text()


def test_an_owner_corrects_figures_and_the_row_keeps_its_papers(user):
    owner = browser_of(user)
    owner.post("/boards/sandbox/propose/", {**ROW, "ref_bibtex": OTHER})
    entry = Entry.objects.get(method="Tagger")
    assert 'value="0.30"' in owner.get(f"/entries/{entry.pk}/edit/").text
    owner.post(f"/entries/{entry.pk}/edit/", {**ROW, "bibtex": "", "precision": "0.31", "unpublished": "on"})
    entry.refresh_from_db()
    assert (entry.figures["precision"], entry.ref[:-3], entry.src[:-3]) == (0.31, "turing2011", "byron2020")
    assert Reference.objects.filter(added_by=user).count() == 2


def test_percentages_and_a_printed_f1_are_kept_as_printed(user):
    typed = {"map": "81.0", "cp": "80 %", "cr": "60,0", "cf1": "70.1", "op": "0.5%", "or": "0.5%"}
    browser_of(user).post("/boards/voc2007/propose/", {"method": "Tagger", "bibtex": PAPER, **typed})
    entry = Entry.objects.get(method="Tagger")
    assert entry.printed == {"map": "81.0", "cp": "80", "cr": "60.0", "cf1": "70.1", "op": "0.5", "or": "0.5"}
    assert [entry.figures[key] for key in ("map", "cf1", "of1")] == [0.81, 0.701, 0.005]
    assert ProposalForm(entry.board, ProposalForm(entry.board, entry=entry).initial, entry).is_valid()


def test_a_tab_left_open_changes_only_the_figures_changed_in_it(admin, user):
    (owner := browser_of(user)).post("/boards/sandbox/propose/", ROW)
    entry = Entry.objects.get(method="Tagger")
    save = open_form(owner, f"/entries/{entry.pk}/edit/")
    admin.edit(entry, precision="0.31")
    save(recall="0.25", nzr="")
    assert fresh(entry).printed == {"precision": "0.31", "recall": "0.25"}
