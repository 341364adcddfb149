import csv

import numpy as np
import pandas as pd
import pytest

from tests.support.prediction_files import (
    COUNTED,
    NAMED,
    NUMERIC,
    SCORES,
    WORDS,
    assert_scores,
    catalog_of,
    each,
    every_catalog,
    frame_of,
    lines,
    refusal,
    saved,
)


def r_names(words):
    return [word.replace(" ", ".").replace("-", ".") for word in words]


def bare(header=None, index=None):
    return pd.DataFrame(SCORES, index, header)


R = {"quoting": csv.QUOTE_NONNUMERIC}
R_ROWS = [str(row) for row in range(1, 41)]
R_COLUMNS = [f"V{column}" for column in range(1, 27)]

NAMED_WRITERS = {
    "csv": lambda file, frame: frame.to_csv(),
    "unnamed index": lambda file, frame: frame.rename_axis(None).to_csv(),
    "ids under a word": lambda file, frame: frame.rename_axis("photo").to_csv(),
    "ids under any heading": lambda file, frame: frame.rename_axis("corel key").to_csv(),
    "row numbers and ids": lambda file, frame: frame.reset_index().to_csv(),
    "shuffled row numbers and ids": lambda file, frame: frame.reset_index().iloc[::-1].to_csv(),
    "ids beside numbered columns": lambda file, frame: (
        frame[list(WORDS)].set_axis(range(26), axis=1).reset_index().to_csv()
    ),
    "ids last": lambda file, frame: frame.assign(image=frame.index).to_csv(index=False),
    "transposed": lambda file, frame: frame.T.to_csv(),
    "transposed with a corner": lambda file, frame: frame.T.to_csv(index_label="word"),
    "tabs": lambda file, frame: frame.to_csv(sep="\t"),
    "bars": lambda file, frame: frame.to_csv(sep="|"),
    "spaces": lambda file, frame: frame.to_csv(sep=" "),
    "spaces without quotes": lambda file, frame: frame.to_csv().replace(",", "  "),
    "transposed with spaces": lambda file, frame: frame.T.to_csv().replace(",", " "),
    "padding": lambda file, frame: frame.to_csv().replace(",", " , "),
    "decimal commas": lambda file, frame: frame.to_csv(sep=";", decimal=","),
    "quoted decimal commas": lambda file, frame: frame.to_csv(decimal=","),
    "all quoted": lambda file, frame: frame.to_csv(quoting=csv.QUOTE_ALL),
    "bom and crlf": lambda file, frame: "\ufeff" + frame.to_csv(lineterminator="\r\n"),
    "cr": lambda file, frame: frame.to_csv(lineterminator="\r"),
    "csv module on windows": lambda file, frame: frame.to_csv(lineterminator="\r\r\n"),
    "powershell": lambda file, frame: frame.to_csv(lineterminator="\r\n").encode("utf-16"),
    "excel's code page": lambda file, frame: frame.to_csv().encode("cp1252"),
    "title": lambda file, frame: "sep=,\nMy run, 2024\n\n# seed 3\n" + frame.to_csv(),
    "padded title": lambda file, frame: "Scores" + "," * 26 + "\n" + frame.to_csv() + "," * 26 + "\n",
    "trailing separator": lambda file, frame: frame.to_csv().replace("\n", ",\n"),
    "no last line break": lambda file, frame: frame.to_csv().rstrip(),
    "upper case": lambda file, frame: frame.to_csv().upper(),
    "paths": lambda file, frame: frame.rename(lambda id: f"C:/data/{id}.JPG".replace("/", "\\")).to_csv(),
    "write.table": lambda file, frame: frame.rename(str).to_csv(sep=" ", index_label=False, **R),
    "write.csv": lambda file, frame: (
        frame.set_axis(r_names(frame), axis=1).rename(str).to_csv(index_label="", **R)
    ),
    "to_string": lambda file, frame: frame.to_string(float_format="{:.17g}".format) + "\n",
    "numpy scalars": lambda file, frame: frame.map(lambda score: repr(np.float64(score))).to_csv(),
}
ORDERED_WRITERS = {
    "savetxt": lambda file: np.savetxt(file, SCORES),
    "savetxt transposed": lambda file: np.savetxt(file, SCORES.T, delimiter=","),
    "savetxt with a comment": lambda file: np.savetxt(file, SCORES, header="sky model", footer="done"),
    "pandas": lambda file: bare().to_csv(),
    "pandas transposed": lambda file: bare().T.to_csv(),
    "pandas twice": lambda file: bare().reset_index(names="Unnamed: 0").to_csv(),
    "pandas header": lambda file: bare().to_csv(index=False),
    "pandas index": lambda file: bare().to_csv(header=False),
    "pandas index and words": lambda file: bare(WORDS).iloc[:, ::-1].to_csv(),
    "words alone": lambda file: bare(WORDS).iloc[:, ::-1].to_csv(index=False),
    "words down the side": lambda file: bare(WORDS).T.iloc[::-1].to_csv(header=False),
    "write.csv": lambda file: bare(R_COLUMNS, R_ROWS).to_csv(**R),
    "write.csv2": lambda file: bare(R_COLUMNS, R_ROWS).to_csv(sep=";", decimal=",", **R),
    "write.table": lambda file: bare(R_COLUMNS, R_ROWS).to_csv(sep=" ", index_label=False, **R),
    "writetable": lambda file: bare([f"Var{n}" for n in range(1, 27)]).to_csv(index=False),
    "save -ascii": lambda file: np.savetxt(file, SCORES, "%25.16e", delimiter="", newline="\t\r\n"),
    "octave": lambda file: (
        "# Created by Octave\n# name: S\n# type: matrix\n# rows: 40\n# columns: 26\n"
        + lines((["", *row] for row in SCORES), " ")
        + "\n\n"
    ),
    "shape on top": lambda file: "40 26\n" + lines(SCORES, " "),
}


@every_catalog
@each(NAMED_WRITERS)
def test_a_named_matrix_is_matched_by_name(path, write, catalog):
    assert_scores(saved(path, write, frame_of(catalog)), catalog)


@every_catalog
@each(ORDERED_WRITERS)
def test_a_matrix_without_ids_is_in_official_order(path, write, catalog):
    assert_scores(saved(path, write), catalog)


@every_catalog
@pytest.mark.parametrize("transposed", [False, True])
def test_ids_need_no_header(path, catalog, transposed):
    frame = frame_of(catalog)[list(WORDS)]
    frame.T.to_csv(path, index=False) if transposed else frame.to_csv(path, header=False)
    assert_scores(path, catalog)


@pytest.mark.parametrize("catalog", [COUNTED, NUMERIC])
def test_ids_stacked_onto_the_scores_are_ids_even_where_the_width_would_fit(path, catalog):
    np.savetxt(path, frame_of(catalog)[list(WORDS[1:])].reset_index())
    assert_scores(path, catalog, np.where(np.arange(26) > 0, SCORES, -np.inf))


@pytest.mark.parametrize("delimiter", [",", " "])
def test_a_header_that_savetxt_turned_into_a_comment_still_names_the_columns(path, delimiter):
    np.savetxt(path, SCORES[:, ::-1], delimiter=delimiter, header=",".join(WORDS[::-1]), encoding="utf-8")
    assert_scores(path, NAMED)


def test_ranks_as_scores_are_not_taken_for_ids(path):
    ranks = SCORES.argsort(axis=0).argsort(axis=0) + 1
    np.savetxt(path, ranks, "%d")
    assert_scores(path, COUNTED, ranks)


def test_ids_too_long_for_a_float_keep_their_digits(path):
    catalog = catalog_of(10**18 + row for row in range(40))
    frame_of(catalog)[list(WORDS)].to_csv(path, header=False)
    assert_scores(path, catalog)


def test_ids_whose_zeros_a_spreadsheet_dropped_still_match(path):
    catalog = catalog_of(f"{row * 3:06}" for row in range(40))
    frame_of(catalog).to_csv(path)
    assert_scores(path, catalog)


def test_every_number_is_rounded_correctly_across_many_blocks(path):
    scores = np.random.default_rng(1).random((4000, 26)) ** 40
    catalog = catalog_of(range(7, 4007))
    frame_of(catalog, scores).to_csv(path, lineterminator="\r\n")
    assert_scores(path, catalog, scores)


def test_a_bad_cell_far_down_is_placed_on_its_line(path):
    catalog = catalog_of(range(7, 4007))
    frame = frame_of(catalog, np.random.default_rng(1).random((4000, 26))).astype(object)
    frame.iloc[3900, 2] = "oops"
    path.write_text("Title\n\n" + frame.to_csv())
    assert "“oops” (line 3904, column 4)" in refusal(path, catalog)


def test_infinities_are_scores(path):
    scores = np.where(SCORES < -1, -np.inf, np.where(SCORES > 2, np.inf, SCORES))
    path.write_text(lines(scores).replace("inf", "Inf"))
    assert_scores(path, NAMED, scores)
