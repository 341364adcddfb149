"""Files cut off or damaged anywhere."""

import contextlib
import random

import numpy as np

from scoring.errors import PredictionError
from scoring.reading import read_predictions
from tests.scoring.reading import test_containers as containers
from tests.scoring.reading import test_lists_and_triples as others
from tests.scoring.reading.samples import (
    COUNTED,
    SCORES,
    each,
    frame_of,
    lines,
    lists_of,
    saved,
    triples_of,
)

WRITERS = {
    **containers.ORDERED_WRITERS,
    **{
        f"named {name}": lambda file, write=write: write(file, frame_of(COUNTED))
        for name, write in containers.NAMED_WRITERS.items()
    },
    "xlsx": lambda file: frame_of(COUNTED).to_excel(file, engine="openpyxl"),
    "savetxt": lambda file: np.savetxt(file, SCORES),
    "csv": lambda file: frame_of(COUNTED).to_csv(float_format="%.6f"),
    "utf-16": lambda file: frame_of(COUNTED).to_csv(float_format="%.6f").encode("utf-16"),
    "triples": lambda file: triples_of(COUNTED).to_csv(float_format="%.6f", index=False),
    "lists": lambda file: lines(others.rows(lists_of(COUNTED))),
}


@each(WRITERS)
def test_a_file_cut_off_is_refused_unless_it_lost_no_score(path, write):
    content = saved(path, write).read_bytes()
    whole = read_predictions(path, COUNTED).scores
    line_ends = [at + 1 for at, byte in enumerate(content) if byte == ord("\n")]
    refused = 0
    for end in {
        *range(len(content) - 30, len(content)),
        *range(0, len(content), len(content) // 9),
        *line_ends[-4:],
    }:
        path.write_bytes(content[:end])
        try:
            np.testing.assert_array_equal(read_predictions(path, COUNTED).scores, whole, f"cut at {end}")
        except PredictionError:
            refused += 1
    assert refused > 8


def damage(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 3, 10])):
        at = rng.randrange(rng.choice([len(content), min(400, len(content))])) * rng.choice([1, 1, -1])
        piece = rng.choice([b"\xff", b"\0", b"\n", b",", b'"', b"\x7f", rng.randbytes(1)])
        content[at : at + rng.choice([1, 1, 1, 0, 9])] = piece
    return content


@each(WRITERS)
def test_a_damaged_file_gives_valid_predictions_or_a_refusal(path, write):
    content = saved(path, write).read_bytes()
    rng = random.Random(0)
    for _ in range(15):
        path.write_bytes(damage(content, rng))
        with contextlib.suppress(PredictionError):
            scores = read_predictions(path, COUNTED).scores
            assert scores.shape == SCORES.shape
            assert not np.isnan(scores).any()
