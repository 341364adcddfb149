"""The paper that an owner names is the paper that the entry cites."""

import pytest

from leaderboard.models import Entry, Reference
from leaderboard.services.literature.references import duplicated
from tests.support import forms
from tests.support.curating import fresh
from tests.support.making import api_of, browser_of, make_result, make_user

PAPER = (
    "@inproceedings{x, author={Garcia Marquez, Gabriel Jose and {Barnes and Noble} and Li, Na and 张伟},"
    "title={Notes}, booktitle={CVPR}, pages={1--9}, year=2020}"
)
TAGPROP = "TagProp{}: Discriminative Metric Learning in Nearest Neighbor Models for Image Auto-Annotation"


def publish(user, board, **fields):
    submission = make_result(user, board)
    address = f"/submissions/{submission.pk}/publish/"
    page = browser_of(user).post(address, {"method": "Mine", **fields}, follow=True)
    return Entry.objects.get(submission=submission), page.text


def open_form(entry):
    """A function that saves the edit form, as it is now, with some fields changed."""
    return forms.open_form(browser_of(entry.owner), f"/entries/{entry.pk}/edit/")


def paper_of(entry):
    return Reference.objects.get(key=fresh(entry).ref)


@pytest.mark.parametrize(
    ("title", "author", "year", "offered"),
    [
        ("Fast Image Tagging", "Lee, A.", 2007, False),
        ("FAST image tagging.", "Chen, M.", 2012, True),
        (TAGPROP.format("++"), "Guillaumin, M.", 2009, False),
        (TAGPROP.format(""), "Guillaumin, M.", 2010, True),
    ],
)
def test_a_paper_is_stored_as_typed_and_a_likely_duplicate_is_offered(
    user, sandbox, title, author, year, offered
):
    entry, page = publish(user, sandbox, paper_title=title, paper_authors=author, paper_year=year)
    paper = paper_of(entry)
    assert (paper.title, paper.authors, paper.year) == (title, author, year)
    assert ("cite that instead" in page) == offered


@pytest.mark.parametrize("typed", ["Ada Byron and Alan Turing", "A. Byron, A. Turing", "Byron, Ada"])
def test_authors_with_one_reading_get_no_remark(user, sandbox, typed):
    assert "read as" not in publish(user, sandbox, paper_title="T", paper_authors=typed, paper_year=2020)[1]


def test_an_owner_is_told_of_a_name_that_was_read_as_two_and_corrects_it(user, sandbox):
    typed = "García Márquez, Gabriel José"
    entry, page = publish(user, sandbox, paper_title="T", paper_authors=typed, paper_year=2020)
    assert "read as García Márquez and Gabriel José" in page and "{García Márquez}" in page
    open_form(entry)(paper_authors="{García Márquez}, Gabriel José")
    assert paper_of(entry).authors == typed


def test_an_owner_takes_the_offered_paper(user, sandbox):
    entry, _ = publish(
        user, sandbox, bibtex="@misc{a, author={M. Chen}, title={Fast image tagging}, year=2013}"
    )
    assert open_form(entry)(offered_paper="feng2004").status_code == 422
    open_form(entry)(offered_paper="chen2013")
    assert fresh(entry).ref == "chen2013"


def test_an_unseen_paper_is_neither_offered_nor_shared(user, sandbox):
    blind, _ = publish(user, sandbox, bibtex=PAPER, anonymous="on")
    other, page = publish(make_user(), sandbox, bibtex=PAPER)
    assert other.ref != blind.ref
    assert "cite that instead" not in page


def test_an_identical_paper_is_stored_once(user, sandbox):
    first, second = (publish(owner, sandbox, bibtex=PAPER)[0] for owner in (user, make_user()))
    assert first.ref == second.ref


def test_each_correction_holds_and_keeps_the_rest_of_the_paper(user, sandbox):
    entry, _ = publish(user, sandbox, bibtex=PAPER)
    first = paper_of(entry)
    for venue in ("ICCV", "ECCV", "", "CVPR"):
        open_form(entry)(paper_venue=venue)
        paper = paper_of(entry)
        assert (paper.venue, paper.authors, paper.pages, paper.kind) == (
            venue,
            first.authors,
            "1–9",
            first.kind,
        )
    assert paper == first
    assert duplicated() == []


def test_pasted_bibtex_replaces_the_paper_that_the_fields_show(user, sandbox):
    entry, _ = publish(user, sandbox, bibtex=PAPER)
    open_form(entry)(bibtex=PAPER.replace("Notes", "More"))
    assert paper_of(entry).title == "More"
    open_form(entry)(unpublished="on")
    assert fresh(entry).ref == ""


def test_a_tab_left_open_does_not_restore_the_older_paper(user, sandbox):
    entry, _ = publish(user, sandbox, bibtex=PAPER)
    old_tab = open_form(entry)
    open_form(entry)(paper_year=2021)
    old_tab(description="Later")
    assert paper_of(entry).year == 2021


def test_a_paper_named_through_the_api_takes_nothing_from_the_one_before(user, sandbox):
    entry, _ = publish(user, sandbox, bibtex=PAPER)
    other = {"paper_title": "Other", "paper_authors": "A. Lee", "paper_year": 2007}
    api_of(user).patch(f"/api/v1/entries/{entry.pk}", other, content_type="application/json")
    assert (paper_of(entry).short, paper_of(entry).source) == ("Lee (2007)", "2007")


@pytest.mark.parametrize(
    "rest", ["author={Lee, Ann}, year=2020, doi={10.1000/x},", ""], ids=["paper", "page"]
)
def test_correcting_a_title_keeps_the_link(user, sandbox, rest):
    entry, _ = publish(
        user, sandbox, bibtex=f"@misc{{k, title={{Nots}}, {rest} url={{https://example.org/n}}}}"
    )
    open_form(entry)(paper_title="Notes")
    assert (paper_of(entry).title, paper_of(entry).url) == ("Notes", "https://example.org/n")
