import re
import string
import unicodedata

import pytest

from leaderboard.core.audit import change
from leaderboard.models import Board, Entry, Reference
from leaderboard.reports.exports.bib_entries import reference_bibtex
from leaderboard.reports.exports.tex import tex
from leaderboard.services.literature.bibtex import parse_bibtex
from leaderboard.services.truth.editions import import_truth
from scoring.synthetic import make_benchmark
from tests.support.crowds import make_crowd
from tests.support.exporting import table_and_bibliography
from tests.support.making import browser_of, make_entry, make_result
from tests.support.tables import set_entry
from tests.support.typesetting import needed_packages, printed_letters, run, typeset

SPECIAL = r"50% A&B #1 $x$ a_b {c} }{ ~^ \input{/x} \\ <|> `" + '"'


STYLES = [("", "plain"), ("", "ieeetr"), (",natbib", "plainnat")]
every_article = pytest.mark.parametrize("options", ["", "twocolumn"])


def exported(client, slug, query=""):
    return table_and_bibliography(client, f"/boards/{slug}", query)


def test_the_table_has_grouped_headings_bold_bests_and_citations(client):
    table, bibliography = exported(
        client, "corel5k", "?year_to=2012&column=precision,recall,f1,nzr,map,map_nzr"
    )
    assert r"\multicolumn{4}{c}{Semantic Annotation} & \multicolumn{2}{c}{" in table
    assert r"{2PKNN-ML\textsuperscript{a}~\cite{verma2012}} & \textbf{0.44} & \textbf{0.46} &" in table
    assert "\n\\textsuperscript{a}As reported in~\\cite{moran2014}.\n" in table
    assert r"{SML~\cite{carneiro2007}} & 0.23 & 0.29 &" in table
    assert r"R{\"u}ger" in bibliography


@every_article
@pytest.mark.parametrize(("package", "style"), STYLES)
@pytest.mark.parametrize("slug", ["corel5k", "coco2014"])
def test_a_whole_board_fits_and_its_address_is_printed(client, tmp_path, slug, package, style, options):
    table, bibliography = exported(client, slug)
    typeset(tmp_path, table, bibliography, needed_packages(table) + package, style, options)
    assert printed_letters(tmp_path).count(table.splitlines()[0].removeprefix("% ")) == 1


@pytest.mark.parametrize("packages", ["booktabs,natbib", "booktabs,natbib,url", "booktabs,hyperref"])
def test_an_address_with_any_search_is_printed(client, tmp_path, packages):
    table, bibliography = exported(client, "corel5k", "?q=TagProp+σML&year_from=2000")
    typeset(tmp_path, table, bibliography, packages, "plainnat" if "natbib" in packages else "plain")
    assert "?q=TagProp+%CF%83ML&year_from=2000&as_of=" in printed_letters(tmp_path)


@every_article
@pytest.mark.parametrize("name", ["W" * 100, "Wide " * 20, "🚀" * 20, "i" * 100], ids=lambda it: ascii(it[0]))
def test_long_text_wraps_and_leaves_the_figures_on_the_page(client, tmp_path, name, options):
    entry = set_entry(
        Entry.objects.get(board__slug="psu"), None, "Test", method=name, features=name, note=name
    )
    change(entry.board, None, "Test", title="A long title " * 7)
    text = typeset(tmp_path, *exported(client, "psu"), "booktabs,natbib", "plainnat", options)
    assert all(figure in text for figure in entry.printed.values())


def test_author_and_year_stand_in_brackets_after_a_method(client, tmp_path):
    typeset(tmp_path, *exported(client, "corel5k", "?q=Carneiro+SML"), "booktabs,natbib", "plainnat")
    assert "SML[Carneiroetal.,2007]" in printed_letters(tmp_path)


def test_a_narrow_table_stays_in_its_column(client, tmp_path):
    table, bibliography = exported(client, "corel5k", "?q=TagProp&column=precision,recall,f1&scale=percent")
    assert r"\begin{table}" in table and "NZR" not in table
    assert re.search(r"33 +42 +37", typeset(tmp_path, table, bibliography, options="twocolumn"))


def test_an_own_row_has_its_name_and_figures_alone(user, sandbox):
    import_truth(sandbox, "second", make_benchmark(images=59, words=12), hidden=False, why="Test")
    table, _ = exported(browser_of(user), "sandbox", f"?entry={make_result(user, sandbox, method='Ours').pk}")
    assert "{Ours} & " in table and not re.search("scored|unlisted|default|private", table, re.IGNORECASE)


def test_a_later_export_keeps_the_label_that_the_paper_refers_to(client):
    def labels():
        return [re.search(r"label\{(.*?)\}", exported(client, "psu", it)[0])[1] for it in ("", "?q=SML")]

    before = labels()
    set_entry(Entry.objects.get(board__slug="psu"), None, "Test", method="SML 2")
    assert labels() == before and before[0] == "tab:psu" != before[1]


def test_two_views_of_a_board_stand_in_one_paper(client, tmp_path):
    (first, one), (second, other) = (
        exported(client, "corel5k", f"?q={name}") for name in ("SML+2007", "FastTag")
    )
    assert typeset(tmp_path, first + second, one + other).count("AnnoBoard.") == 2


def test_corel5k_compiles_with_booktabs_alone_and_fits_the_page(client, tmp_path):
    text = unicodedata.normalize("NFC", typeset(tmp_path, *exported(client, "corel5k")))
    assert "Type 3" not in run(tmp_path, "pdffonts", "paper.pdf")
    assert "TagProp σML" in text and "Rüger" in text and "Results on Corel5k" in text
    assert "Overfull" not in (tmp_path / "paper.log").read_text(errors="replace")


def test_the_category_table_keeps_its_digits_and_its_note(client, tmp_path):
    text = typeset(tmp_path, *exported(client, "psu-categories"))
    assert "0.3420" in text and "Coverage" in text and "4,600 images" in text


@pytest.mark.parametrize(("packages", "style"), [("booktabs", "plain"), ("booktabs,url", "alpha")])
def test_any_name_compiles_as_text(client, user, sandbox, tmp_path, packages, style):
    paper = Reference(
        key="odd_one:2020",
        title=f"{SPECIAL} 图像 }}",
        authors=f"Smith and Sons, A.\nA, B, C, D\n{SPECIAL}\n李, 明\nWałęsa, L.\n,\nothers",
        venue=SPECIAL,
        year=2020,
        doi="10.1000/a_b{c",
        url="https://example.org/a%20b_c#{",
    )
    change(paper, None, "Test")
    for method in (SPECIAL, "[12pt] first", "*starred", "图像 🚀 Привет", "a--b", string.punctuation):
        set_entry(make_entry(user, sandbox, method), None, "Test", ref=paper.key, note=method)
    text = typeset(tmp_path, *exported(client, "sandbox"), packages, style)
    for expected in (
        "50% A&B #1 $x$",
        r"\input{/x}",
        "[12pt] first",
        "*starred",
        "TuXiang :rocket: Privet",
        "a--b",
    ):
        assert expected in text.replace("ﬁ", "fi")
    assert "Smith and Sons" in " ".join(text.split())


def test_every_character_compiles(tmp_path):
    characters = [
        chr(code) for code in [*range(0x2800), *range(0x2800, 0x1FB00, 97)] if not 0xD800 <= code < 0xE000
    ]
    lines = [tex(" ".join(characters[start : start + 40])) for start in range(0, len(characters), 40)]
    assert all(line.isascii() for line in lines)
    assert "Ω" in unicodedata.normalize(
        "NFC", typeset(tmp_path, "\n\n".join([r"\raggedright", *lines, r"\nocite{a}"]), "@misc{a, title={A}}")
    )


@every_article
def test_a_long_table_continues_over_pages(client, sandbox, tmp_path, options):
    make_crowd(sandbox, 500)
    text = typeset(tmp_path, *exported(client, "sandbox"), options=options)
    assert text.count("Semantic Annotation") == text.count("Table 1:") > 10
    assert sorted(map(int, re.findall(r"Method (\d+)", text))) == list(range(500))


def test_an_empty_table_compiles(client, tmp_path):
    assert Board.objects.get(slug="sandbox").entries.count() == 0
    assert "Results on Sandbox" in typeset(tmp_path, *exported(client, "sandbox"))


def test_exported_references_read_back_as_they_were():
    fields = ("key", "kind", "title", "authors", "venue", "year", "volume", "number", "pages", "doi")
    for reference in Reference.objects.all():
        [again] = parse_bibtex(reference_bibtex(reference))
        assert [getattr(again, name) for name in fields] == [getattr(reference, name) for name in fields]


@pytest.mark.parametrize(("packages", "style"), STYLES)
def test_a_web_page_prints_its_title_and_its_link_once(client, user, sandbox, tmp_path, packages, style):
    pages = {
        key: Reference(key=key, title=f"Page {key}", url=f"https://example.org/{key}_a%20b#c", **fields)
        for key, fields in {"x": {}, "y": {"venue": "Lab"}, "z": {"authors": "Lee, A.", "year": 2020}}.items()
    }
    for key, page in pages.items():
        set_entry(make_entry(user, sandbox), None, "Test", ref=change(page, None, "Test").key)
        [again] = parse_bibtex(reference_bibtex(page))
        assert (again.key, again.url, again.venue, again.authors) == (key, page.url, page.venue, page.authors)
    typeset(tmp_path, r"\nocite{x,y,z}", client.get("/references.bib").text, f"booktabs{packages}", style)
    letters = printed_letters(tmp_path)
    for key, page in pages.items():
        assert (letters.count(f"Page{key}"), letters.count(page.url)) == (1, 1), letters
