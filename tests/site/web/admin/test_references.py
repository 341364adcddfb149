import pytest

from leaderboard.core.projection import cited_publicly
from leaderboard.models import Entry, Reference
from leaderboard.reports.tables.snapshot import PRESENT
from leaderboard.services.entries import owners
from tests.support.curating import fresh, last_change
from tests.support.making import make_entry

PASTED = """@article{new2020, author={Byron, Ada}, title={Notes on Tagging}, year=2020}
@article{DBLP:journals/x/Turing11, author={Alan Turing}, title={Taggable Images}, year=2011}
@article{FENG2004, author={Feng, X.}, title={Another Paper}, year=2004}
@article{again, author={Byron, A.}, title={NOTES on {T}agging.}, year=2020}
@article{sml, author={Carneiro, G.}, title={SML}, year=2007, doi={https://doi.org/10.1109/tpami.2007.61}}"""
FIELDS = {
    "kind": "misc",
    "title": "Notes",
    "authors": "Ada Byron\r\nTuring, Alan",
    "year": 2020,
    "why": "New",
}


@pytest.fixture
def double():
    """As a researcher who cannot see the first one would add it."""
    first = Reference.objects.get(key="mori1999")
    return Reference.objects.create(key="mori1998", title=first.title.upper(), authors="Mori", year=1998)


def test_pasted_papers_keep_usable_keys_and_are_not_added_twice(admin):
    results = admin.post("import/bibtex/", bibtex=PASTED, why="New").context["results"]
    assert [(result["stored"].key, result["is_new"]) for result in results] == [
        ("new2020", True),
        ("turing2011", True),
        ("feng2004b", True),
        ("new2020", False),
        ("carneiro2007", False),
    ]


def test_a_likely_duplicate_is_offered_and_added_if_it_is_another(admin):
    first = admin.post("import/bibtex/", bibtex=PASTED, why="New")
    assert 'name="anyway" value="again"' in first.text
    for _ in range(2):
        admin.post("import/bibtex/", **dict(first.context["carried"]), anyway="again")
    assert [paper.key for paper in Reference.objects.filter(authors__startswith="Byron")] == [
        "again",
        "new2020",
    ]


def test_a_shared_title_alone_makes_no_duplicate(admin):
    pasted = """@phdthesis{lee, author={Lee, A.}, title={Fast Image Tagging}, year=2007}
    @article{plus, author={Chen, M.}, title={Fast Image Tagging++}, year=2013}"""
    results = admin.post("import/bibtex/", bibtex=pasted, why="New").context["results"]
    assert all(result["is_new"] for result in results)


def test_one_bad_entry_stops_the_paste(admin):
    assert (
        "undated: The paper"
        in admin.post("import/bibtex/", bibtex=PASTED + "@misc{undated, title={X}}", why="x").text
    )
    assert not Reference.objects.filter(key="new2020")


def test_a_paper_is_typed_in_once(admin):
    admin.post("leaderboard/reference/add/", **FIELDS, doi="https://doi.org/10.1000/x")
    paper = Reference.objects.get(key="byron2020")
    assert (paper.authors, paper.doi) == ("Byron, Ada\nTuring, Alan", "10.1000/x")
    assert "here already, as byron2020" in admin.post("leaderboard/reference/add/", **FIELDS).text
    admin.post("leaderboard/reference/add/", **FIELDS, anyway="on")
    assert Reference.objects.filter(title="Notes").count() == 2


def test_the_key_stays_and_a_new_year_reaches_the_entries(admin):
    paper = Reference.objects.get(key="mori1999")
    admin.edit(paper, key="other", year=1997)
    assert fresh(paper).key == "mori1999"
    assert {entry.year for entry in Entry.objects.filter(ref="mori1999")} == {1997}


def test_merging_rewrites_entries_and_waiting_edits_and_can_be_reverted(admin, user, reviewed, double):
    kept = Reference.objects.get(key="mori1999")
    citing, editing = make_entry(user, reviewed, ref="mori1998"), make_entry(user, reviewed)
    admin.approve_all()
    owners.revise(editing, user, {"ref": "mori1998 mori1999"})
    assert set(admin.get("leaderboard/reference/?show=duplicates").context["cl"].result_list) == {
        kept,
        double,
    }
    admin.act("merge", kept, double, kept=kept.pk)
    assert (fresh(citing).ref, fresh(citing).year) == ("mori1999", 1999)
    assert fresh(editing).proposed == {"ref": "mori1999"}
    assert PRESENT.references(["mori1998"]) == {"mori1998": kept}
    assert len(admin.fingerprints()) == 1
    admin.undo(last_change(double))
    assert (fresh(citing).ref, fresh(double).merged_into) == ("mori1998", None)


def test_a_reference_that_a_past_table_cites_cannot_be_deleted(admin, user, sandbox, double):
    owners.revise(make_entry(user, sandbox, ref="mori1998"), user, {"ref": ""})
    assert (
        "past table" in admin.post(f"leaderboard/reference/{double.pk}/delete/", confirmed="", why="x").text
    )
    assert fresh(double)


def test_an_unused_reference_is_deleted_and_can_be_brought_back(admin, double):
    admin.post(f"leaderboard/reference/{double.pk}/delete/", confirmed="", why="Unused")
    assert not Reference.objects.filter(key="mori1998")
    assert "Unused" in admin.get("changes/?of=references").text
    admin.undo(last_change(double))
    assert fresh(double).title == double.title


def test_a_merge_of_several_references_is_undone_as_a_whole(admin, user, sandbox, double):
    kept = Reference.objects.get(key="mori1999")
    third = Reference.objects.create(key="mori1997", title="Another", authors="Mori", year=1997)
    entries = [make_entry(user, sandbox, ref=paper.key) for paper in (double, third)]
    admin.act("merge", kept, double, third, kept=kept.pk)
    admin.undo(last_change(third))
    assert [fresh(entry).ref for entry in entries] == ["mori1998", "mori1997"]


def test_a_merged_reference_stays_off_the_public_list_when_its_key_returns(admin, user, sandbox, double):
    kept = Reference.objects.create(key="mori1997", title="Another", authors="Mori", year=1997)
    entry = make_entry(user, sandbox, ref="mori1998")
    admin.edit(entry, ref="")
    edit = last_change(entry)
    admin.act("merge", kept, double, kept=kept.pk)
    admin.undo(edit)
    assert fresh(entry).ref == "mori1998"
    assert {kept, double} & set(cited_publicly()) == {kept}


@pytest.mark.parametrize(
    ("typed", "stored"),
    [("Van Gool, Luc Jan", "Van Gool, Luc Jan"), ("Ada Byron\r\net al.", "Byron, Ada\nothers")],
)
def test_authors_are_read_one_a_line(admin, typed, stored):
    admin.post("leaderboard/reference/add/", **{**FIELDS, "authors": typed})
    assert Reference.objects.get(title="Notes").authors == stored


@pytest.mark.parametrize("typed", ["Carneiro G, Chan AB", "Carneiro G."])
def test_initials_are_not_taken_for_a_family_name(admin, typed):
    assert "which part of" in admin.post("leaderboard/reference/add/", **{**FIELDS, "authors": typed}).text


def test_one_author_with_four_names_is_not_taken_for_two(admin):
    typed = {**FIELDS, "authors": "Byron, Ada\nGarcía Márquez, Gabriel José"}
    assert "one author or two" in admin.post("leaderboard/reference/add/", **typed).text
