"""A stored file keeps the meaning that its rows and columns had when it was first read."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoring.errors import PredictionError
from scoring.reading import nearly_fitting, read_predictions
from tests.support.prediction_files import COUNTED, NAMED, SCORES, WORDS, catalog_of, each, frame_of, saved

REORDERED = catalog_of(NAMED.images[::-1], ("added", *WORDS[::-1]), ())
EXPECTED = np.c_[np.full(40, -np.inf), SCORES[::-1, ::-1]]


@each(
    {
        "bare": lambda file: np.save(file, SCORES),
        "transposed": lambda file: np.savetxt(file, SCORES.T),
        "default names": lambda file: pd.DataFrame(SCORES).to_csv(),
        "ids alone": lambda file: frame_of(NAMED)[list(WORDS)].to_csv(header=False),
        "words alone": lambda file: pd.DataFrame(SCORES, columns=WORDS).to_csv(index=False),
        "named": lambda file: frame_of(NAMED).to_csv(),
    }
)
def test_a_file_keeps_its_meaning_under_new_truth(path, write):
    predictions = read_predictions(saved(path, write), REORDERED, positions=NAMED)
    assert predictions.catalog is REORDERED
    np.testing.assert_array_equal(predictions.scores, EXPECTED)


def test_columns_of_the_evaluated_words_survive_hiding_the_truth():
    hidden = replace(NAMED, subsets=NAMED.subsets[:1])
    scores = read_predictions(SCORES[:, 2:24], hidden, positions=NAMED).scores
    np.testing.assert_array_equal(scores[:, 2:24], SCORES[:, 2:24])


def test_an_image_that_the_truth_dropped_is_left_out_and_a_new_one_is_missed():
    fewer = catalog_of(COUNTED.images[:-1])
    np.testing.assert_array_equal(read_predictions(SCORES, fewer, positions=COUNTED).scores, SCORES[:-1])
    with pytest.raises(PredictionError, match="1 missing image of 40: “40”"):
        read_predictions(SCORES[:-1], COUNTED, positions=fewer)


def test_a_matrix_without_ids_names_the_editions_that_it_nearly_fits():
    shorter, unlike = catalog_of(range(100, 139), WORDS[2:24], ()), catalog_of(range(200, 300))
    editions = [COUNTED, shorter, unlike]
    predictions = read_predictions(SCORES[:39, 2:24], *editions)
    assert (predictions.catalog, predictions.nameless_rows, predictions.nameless_columns) == (
        shorter,
        True,
        True,
    )
    assert nearly_fitting(predictions, editions) == [COUNTED]
    named = read_predictions(frame_of(shorter, SCORES[:39, 2:24]), *editions)
    assert not named.nameless_rows
    assert nearly_fitting(named, editions) == []


def test_an_edition_that_fits_exactly_beats_one_that_leaves_images_out():
    part = catalog_of(NAMED.images[:30])
    assert read_predictions(frame_of(NAMED), part, NAMED).catalog is NAMED
