import csv

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.models import Entry
from leaderboard.services.literature.reported import TEXT, import_rows, plan, read_reported
from leaderboard.services.literature.seed import PUBLISHED
from tests.support.curating import last_change
from tests.support.making import make_board

HEADER = "board,method,ref,src,precision,recall,nzr\n"
CLEAN = HEADER + "corel5k,TagProp σ,feng2004 li2003,moran2014,0.30,0.4,150\n"


def problems(text):
    with pytest.raises(ValidationError) as caught:
        read_reported(text if isinstance(text, bytes) else text.encode())
    return caught.value.messages


def test_rows_are_previewed_then_imported_without_duplicates(admin, client):
    text = (
        CLEAN + CLEAN.removeprefix(HEADER) + "corel5k,crm,,feng2004,0.160,0.19,107\ncorel5k,SML,,li2003,0.1\n"
    )
    preview = admin.post("import/rows/", file=SimpleUploadedFile("rows.csv", text.encode()), why="Survey")
    outcomes = [(row.duplicate, row.namesake) for row in preview.context["planned"]]
    assert outcomes == [(False, False), (True, True), (True, True), (False, True)]
    assert "TagProp σ<" not in client.get("/boards/corel5k/").text
    for _ in range(2):
        admin.post("import/rows/", **dict(preview.context["carried"]))
    assert Entry.history.filter(history_change_reason="Survey").count() == 2
    assert "TagProp σ<" in client.get("/boards/corel5k/").text


@pytest.mark.parametrize("name", ["annotation.csv", "categorization.csv", "multilabel.csv"])
def test_the_first_tables_hold_their_files_figures(name):
    rows = list(csv.DictReader((PUBLISHED / name).read_text(encoding="utf-8").splitlines()))
    planned = plan((PUBLISHED / name).read_bytes())
    assert all(row.duplicate for row in planned)
    for row, read in zip(rows, planned, strict=True):
        assert read.entry.printed == {
            key: text for key, text in row.items() if text[:1].isdigit() and key not in TEXT
        }


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";").replace("0.", "0,")).encode(),
        ("Table 6,,\n\n" + CLEAN.replace("\n", ",,\r") + ",,,,\n").encode(),
        CLEAN.replace(HEADER, "Board, Method, Ref., Src., P, R, NZR\n").replace("0.30", "30%").encode(),
    ],
)
def test_files_as_spreadsheets_save_them_read_alike(content):
    [(_, entry)] = read_reported(content)
    assert (entry.method, entry.ref, entry.src) == ("TagProp σ", "feng2004 li2003", "moran2014")
    assert entry.printed == {"precision": "0.30", "recall": "0.4", "nzr": "150"}


def test_all_problems_are_named_at_once():
    found = problems(
        HEADER + "corel5k,A,,nobody,23,0.2,900\ncoral,B,,li2003,0.1\npsu-categories,,,li2003,0.1\n"
    )
    expected = [
        "2: src: No reference",
        "enter 0.23",
        "2: nzr: 900",
        "3: There is no board",
        "has no precision",
    ]
    for part in [*expected, "4: method"]:
        assert any(part in problem for problem in found), part


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("recall", "recal"), "Is it “recall”?"),
        (CLEAN.replace("recall", "precision"), "stands twice"),
        (CLEAN.replace("0.30", "0,30"), "more cells than the header"),
        (CLEAN.replace(",nzr", ",,nzr"), "no heading"),
        (CLEAN.replace("TagProp", '"TagProp') + CLEAN.removeprefix(HEADER), "not CSV"),
        (CLEAN.replace("σ", "é").encode("cp1252"), "CSV UTF-8"),
        (CLEAN.replace("TagProp", "\x1b[32mTagProp"), "Line 2 holds a control character"),
        (HEADER, "0 rows"),
        ("", "No row is a header"),
        (CLEAN * 20_000, "larger than 1 MB"),
    ],
    ids=range(10),
)
def test_an_unclear_file_is_refused_with_its_cause(content, cause):
    assert cause in " ".join(problems(content))


def test_rows_go_to_the_board_of_exactly_that_slug():
    make_board("pSU")
    rows = read_reported(b"board,method,src,precision\npsu,A,li2003,0.1\npSU,A,li2003,0.1\nPsu,A,li2003,0.1")
    assert [entry.board.slug for _, entry in rows] == ["psu", "pSU", "psu"]


def test_an_import_that_was_undone_can_be_imported_again(admin, curator):
    [entry] = import_rows(CLEAN.encode(), curator, "Survey")
    admin.undo(last_change(entry))
    assert len(import_rows(CLEAN.encode(), curator, "Survey")) == 1


def test_the_same_figures_with_another_backbone_are_another_result():
    rows = "board,method,src,mAP,features\n" + "".join(
        f"voc2007,ML-GCN,liu2021,94.0,{features}\n" for features in ("resnet-101", "", "Swin-L")
    )
    assert [row.duplicate for row in plan(rows.encode())] == [True, True, False]


def test_an_input_size_that_pandas_wrote_as_a_float_is_whole():
    [(_, entry)] = read_reported(b"board,method,src,map,input_size\nvoc2007,A,liu2021,94.0,448.0")
    assert entry.input_size == "448"


def test_headings_and_names_tell_a_metric_from_its_top_3_form():
    [(_, entry)] = read_reported(b"board,method,src,CF1,top-3 CF1\ncoco2014,A,liu2021,78.0,74.6")
    assert entry.printed == {"cf1": "78.0", "cf1_top3": "74.6"}
