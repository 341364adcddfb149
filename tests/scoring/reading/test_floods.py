"""Files within the limit of bytes that would still take far more time or memory than any real one."""

import json
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from scoring.errors import PredictionError
from scoring.reading import read_predictions
from scoring.reading.limits import max_file_bytes
from tests.support.prediction_files import COUNTED, SCORES, catalog_of, each, lines, refusal, saved


@each(
    {
        "empty lines below a matrix": lambda file: lines(SCORES) + "\n" * 1_100_000,
        "empty lines below lists": lambda file: (
            lines([id, "sky"] for id in COUNTED.images) + "\n" * 1_100_000
        ),
        "records with different fields": lambda file: json.dumps([{at: 1, "a": "b"} for at in range(1_100)]),
        "one long row among short ones": lambda file: json.dumps([["a"] * 1_100] + [["a"]] * 1_100),
        "one endless list": lambda file: json.dumps({"1": ["sky"] * 1_100_000}),
        "one endless cell": lambda file: json.dumps({"1": "a " * 2_200_000}),
    }
)
def test_a_flood_is_refused_at_a_stated_limit(path, write):
    assert "limit of 1,002,080" in refusal(saved(path, write), COUNTED)


HUGE = catalog_of((f"i{row}" for row in range(125_000)), tuple(f"w{column}x" for column in range(20_000)), ())


@each(
    {
        "triples": lambda file: lines((f"i{row}", f"w{row % 20_000}x", 0.5) for row in range(125_000)),
        "lists": lambda file: lines((f"i{row}", f"w{row % 20_000}x") for row in range(125_000)),
        "sparse ones": lambda file: sparse.save_npz(
            file, sparse.csr_array((np.ones(125_000), (np.arange(125_000), np.arange(125_000) % 20_000)))
        ),
    }
)
def test_a_few_words_for_each_image_stay_sparse(path, write):
    pairs = read_predictions(saved(path, write), HUGE, memory=100_000_000).scores
    assert pairs.shape == (125_000, 20_000)
    np.testing.assert_array_equal(pairs.columns, pairs.rows % 20_000)
    assert len(pairs.values) == 125_000


@each(
    {
        "npy": lambda file: np.lib.format.write_array_header_1_0(
            file, {"descr": "<f4", "fortran_order": False, "shape": (125_000, 20_000)}
        ),
        "sparse scores that must be made dense": lambda file: sparse.save_npz(
            file, sparse.coo_array(([0.5], ([0], [0])), (125_000, 19_000))
        ),
        "the start of a csv": lambda file: lines([[0.5] * 20_000] * 40),
    }
)
def test_what_cannot_fit_into_memory_is_refused_at_once(path, write):
    with pytest.raises(PredictionError, match="above the limit of 4,000 MB"):
        read_predictions(saved(path, write), HUGE, memory=4_000_000_000)


def test_a_few_rows_do_not_claim_the_memory_of_a_whole_matrix(path):
    saved(path, lambda file: lines([[0.5] * 20_000] * 5))
    tracemalloc.start()
    message = refusal(path, HUGE)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "Rows are missing" in message
    assert peak < 1_000_000_000


def test_the_upload_limit_stays_within_the_memory():
    assert max_file_bytes(125_000, 20_000, memory=4_000_000_000) == 4_000_000_000
