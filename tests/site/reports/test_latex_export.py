import string
import unicodedata

import pytest

from leaderboard.core.audit import change
from leaderboard.models import Board, Entry, Reference
from leaderboard.reports.exports.bib_entries import reference_bibtex
from leaderboard.reports.exports.tex import tex
from leaderboard.services.literature.bibtex import parse_bibtex
from tests.support.crowds import make_crowd
from tests.support.making import make_entry
from tests.support.typesetting import typeset

SPECIAL = r"50% A&B #1 $x$ a_b {c} }{ ~^ \input{/x} \\ <|> `" + '"'


def exported(client, slug, query=""):
    return [client.get(f"/boards/{slug}.{extension}{query}").text for extension in ("tex", "bib")]


def test_the_table_has_grouped_headings_bold_bests_and_citations(client):
    table, bibliography = exported(client, "corel5k")
    assert r"\multicolumn{4}{c}{Semantic Annotation} & \multicolumn{2}{c}{" in table
    assert r"2PKNN-ML~\cite{verma2012} & reported~\cite{moran2014} & \textbf{0.44} & \textbf{0.46} &" in table
    assert r"MBRM~\cite{feng2004} & reported~\cite{lavrenko2003,feng2004} & 0.24 & 0.25 &" in table
    assert r"R{\"u}ger" in bibliography


def test_corel5k_compiles_with_booktabs_alone_and_fits_the_page(client, tmp_path):
    text = unicodedata.normalize("NFC", typeset(tmp_path, *exported(client, "corel5k")))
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
        change(make_entry(user, sandbox, method), None, "Test", ref=paper.key, note=method)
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
        "NFC", typeset(tmp_path, "\n\n".join([*lines, r"\nocite{a}"]), "@misc{a, title={A}}")
    )


def test_a_long_table_breaks_over_pages(client, sandbox, tmp_path):
    make_crowd(sandbox, 120)
    table, bibliography = exported(client, "sandbox")
    assert r"\usepackage{booktabs,longtable}" in table
    text = typeset(tmp_path, table, bibliography, "booktabs,longtable")
    assert text.count("Semantic Annotation") > 1
    assert all(
        f"Method {n} " in text for n in range(120) if not Entry.objects.get(method=f"Method {n}").outside_data
    )


def test_an_empty_table_compiles(client, tmp_path):
    assert Board.objects.get(slug="sandbox").entries.count() == 0
    assert "Results on Sandbox" in typeset(tmp_path, *exported(client, "sandbox"))


def test_exported_references_read_back_as_they_were():
    fields = ("key", "kind", "title", "authors", "venue", "year", "volume", "number", "pages", "doi")
    for reference in Reference.objects.all():
        [again] = parse_bibtex(reference_bibtex(reference))
        assert [getattr(again, name) for name in fields] == [getattr(reference, name) for name in fields]
