import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from scoring.errors import UnclearEdition
from scoring.loading import load_catalog
from scoring.reading import read_predictions
from tests.support.needs import ROOT, SHARED, needs_shared
from tests.support.prediction_files import (
    COUNTED,
    NAMED,
    NUMERIC,
    SCORES,
    SUBSETS,
    WORDS,
    assert_scores,
    catalog_of,
    each,
    every_catalog,
    frame_of,
    lines,
    refusal,
)

FULL = COUNTED
REDUCED = catalog_of(NUMERIC.images[:39], WORDS[2:24], ())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_float_array_in_order_is_not_copied(dtype):
    scores = SCORES.astype(dtype)
    assert read_predictions(scores, NAMED).scores is scores


@pytest.mark.parametrize(
    "scores", [SCORES.astype(np.float16), 2**62 + SCORES.argsort(), SCORES.argsort().astype("u1")]
)
def test_other_number_types_keep_their_order_and_ties(scores):
    read = read_predictions(scores, NAMED).scores
    np.testing.assert_array_equal(
        np.unique(read, return_inverse=True)[1], np.unique(scores, return_inverse=True)[1]
    )


@every_catalog
@each(
    {
        "frame": lambda frame: frame,
        "transposed": lambda frame: frame.T,
        "id column": lambda frame: frame.reset_index().iloc[::-1],
        "objects": lambda frame: frame.astype(object),
        "nullable": lambda frame: frame.convert_dtypes(),
        "stacked": lambda frame: frame.stack(),
        "dict": lambda frame: frame.to_dict("index"),
        "arrow": lambda frame: pa.Table.from_pandas(frame),
        "default names": lambda frame: pd.DataFrame(SCORES),
        "list": lambda frame: SCORES.tolist(),
    }
)
def test_objects_in_memory_are_read_like_files(write, catalog):
    assert_scores(write(frame_of(catalog)), catalog)


@pytest.mark.parametrize(("name", "columns"), SUBSETS)
def test_a_bare_matrix_may_have_a_subset_of_the_words(name, columns):
    expected = np.where(np.isin(np.arange(26), columns), SCORES, -np.inf)
    notices = assert_scores(SCORES[:, columns], NAMED, expected).notices
    assert f"{len(columns)} of the 26 words (the {name} ones)" in notices[1]


def test_a_wrong_shape_is_told_which_would_fit():
    assert "40 × 26 (all words) or 40 × 25 (the training words) or 40 × 22" in refusal(SCORES[:, :9], NAMED)


def test_a_square_file_needs_names_but_an_array_has_images_for_rows(path):
    catalog = catalog_of(range(26))
    np.savetxt(path, SCORES[:26])
    assert "square" in refusal(path, catalog)
    assert "square" in assert_scores(SCORES[:26], catalog, SCORES[:26]).notices[1]
    assert_scores(SCORES[:26].tolist(), catalog, SCORES[:26])
    frame_of(catalog, SCORES[:26]).T.to_csv(path)
    assert_scores(path, catalog, SCORES[:26])


def test_all_problems_come_at_once_with_their_places(path):
    frame = pd.DataFrame(SCORES, NAMED.images, WORDS).astype(object)
    frame.iloc[0, 0], frame.iloc[1, 1] = "", "high"
    frame = frame.rename({NAMED.images[2]: "other", NAMED.images[3]: NAMED.images[4]})
    frame.rename(columns={"sunset": "sunsett", "sun": "SKY"}).to_csv(path)
    message = refusal(path, NAMED)
    for part in (
        "1 unknown image: “other” (line 4)",
        "1 repeated image: “0000/img28” (line 5 and line 6)",
        "2 missing images of 40: “0000/img14”, “0000/img21”",
        "“sunsett” (column 7; did you mean “sunset”?)",
        "1 repeated word: “SKY” (column 2 and column 6)",
        "empty (line 2, column 2), “high” (line 3, column 3)",
    ):
        assert part in message


def test_messages_stay_short_however_much_is_wrong():
    frame = pd.DataFrame(
        np.nan, [f"{row}x" * 999 for row in range(400)], [f"{at}y" * 999 for at in range(260)]
    )
    assert len(refusal(frame, NAMED)) < 2000


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (SCORES > 0, "more than five ones"),
        (np.where(SCORES[3, 4] == SCORES, np.nan, SCORES), "“NaN” (row 4, column 5)"),
        (np.ma.masked_less(SCORES, 0), "masked"),
        (pd.DataFrame(SCORES).rename_axis("image"), "start at 1, not 0"),
        (pd.DataFrame(SCORES).iloc[::-1], "unknown image: “0”"),
        (pd.DataFrame(SCORES, columns=range(100, 126)), "word numbers"),
        (frame_of(COUNTED).rename({1: "1.23457E+11"}), "spreadsheet"),
    ],
)
def test_doubtful_input_is_refused(source, cause):
    assert cause in refusal(source, COUNTED)


def test_row_numbers_that_could_be_ids_in_another_order_are_refused(path):
    catalog = catalog_of(reversed(range(40)))
    pd.DataFrame(SCORES).to_csv(path)
    assert "could be running numbers" in refusal(path, catalog)
    pd.DataFrame(SCORES).to_csv(path, index_label="image")
    assert_scores(path, catalog, SCORES[::-1])


def test_a_short_id_matches_only_where_it_is_unique():
    catalog = catalog_of(["a/1.jpg", "b/1.jpg", "b/2.jpg"])
    assert_scores(pd.DataFrame(SCORES[:3], ["2", "x/b/1.png", "A\\1"]), catalog, SCORES[2::-1])
    assert "Ambiguous" in refusal(pd.DataFrame(SCORES[:3], ["2", "b/1", "1"]), catalog)


def test_thousands_separators_are_not_taken_for_decimal_commas(path):
    path.write_text(lines(([f"{int(abs(score) * 900):,}" for score in row] for row in SCORES), "\t"))
    assert "without a number" in refusal(path, NAMED)


def test_the_edition_is_the_one_that_fits(path):
    assert read_predictions(SCORES[:, 2:24], REDUCED, FULL).catalog is FULL
    pd.DataFrame(SCORES[:39, 2:24]).to_csv(path, index=False)  # with its header, as tall as the other edition
    assert read_predictions(path, FULL, REDUCED).catalog is REDUCED


def test_a_file_that_fits_several_editions_is_unclear():
    with pytest.raises(UnclearEdition):
        read_predictions(SCORES, NAMED, COUNTED)


def test_one_edition_cut_short_does_not_pass_for_a_smaller_one(path):
    pd.DataFrame(SCORES[:39, 2:24], range(1, 40)).to_csv(path, header=False)
    with pytest.raises(UnclearEdition):
        read_predictions(path, FULL, REDUCED)


def test_a_file_that_fits_no_edition_gets_the_nearest_ones_problems():
    frame = frame_of(REDUCED, SCORES[:39, 2:24]).iloc[1:]
    assert refusal(frame, FULL, REDUCED).startswith("1 missing image of 39")


def test_the_limits_need_no_heavy_library():
    code = (
        "import sys, scoring.reading.limits; print({'pandas', 'pyarrow', 'scipy', 'h5py'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


@needs_shared
@pytest.mark.parametrize(
    ("file", "edition"), [("cmrm.csv.gz", 0), ("cmrm-words.csv", 0), ("colour-vote.mat", 1)]
)
def test_each_corel5k_example_finds_its_edition(file, edition):
    catalogs = [load_catalog(SHARED / f"benchmarks/corel5k-{name}")[0] for name in ("eccv2002", "inria")]
    assert read_predictions(SHARED / f"examples/corel5k-{file}", *catalogs).catalog is catalogs[edition]
