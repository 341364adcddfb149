"""Files cut off or damaged anywhere."""

import contextlib
import random

import numpy as np
import pytest

from scoring.errors import PredictionError
from scoring.reading import read_predictions
from scoring.reading.table import Table
from tests.support.prediction_files import (
    COUNTED,
    NAMED_WRITERS,
    ORDERED_WRITERS,
    SCORES,
    dense,
    each,
    frame_of,
    lines,
    lists_of,
    rows,
    saved,
    triples_of,
)

WRITERS = {
    **ORDERED_WRITERS,
    **{
        f"named {name}": lambda file, write=write: write(file, frame_of(COUNTED))
        for name, write in NAMED_WRITERS.items()
    },
    "xlsx": lambda file: frame_of(COUNTED).to_excel(file, engine="openpyxl"),
    "savetxt": lambda file: np.savetxt(file, SCORES),
    "csv": lambda file: frame_of(COUNTED).to_csv(float_format="%.6f"),
    "utf-16": lambda file: frame_of(COUNTED).to_csv(float_format="%.6f").encode("utf-16"),
    "triples": lambda file: triples_of(COUNTED).to_csv(float_format="%.6f", index=False),
    "lists": lambda file: lines(rows(lists_of(COUNTED))),
}
PLAIN_TEXT = ("savetxt", "csv", "utf-16", "triples", "lists")


@each(WRITERS)
def test_a_file_cut_off_is_refused_unless_only_its_last_image_lost_something(path, write):
    content = saved(path, write).read_bytes()
    whole = dense(read_predictions(path, COUNTED))
    line_ends = [at + 1 for at, byte in enumerate(content) if byte == ord("\n")]
    refused = 0
    for end in {
        *range(len(content) - 30, len(content)),
        *range(0, len(content), len(content) // 9),
        *line_ends[-4:],
    }:
        path.write_bytes(content[:end])
        try:
            changed = (dense(read_predictions(path, COUNTED)) != whole).any(axis=1)
        except PredictionError:
            refused += 1
        else:  # plain text alone has no end mark
            assert changed.sum() <= (write in [WRITERS[name] for name in PLAIN_TEXT]), f"cut at {end}"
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
            scores = dense(read_predictions(path, COUNTED))
            assert scores.shape == SCORES.shape
            assert not np.isnan(scores).any()


@pytest.mark.parametrize("error", [ValueError, KeyError])
@each(WRITERS)
def test_a_crash_of_ours_is_not_blamed_on_the_file(path, write, error, monkeypatch):
    def crash(*arguments, **options):
        raise error

    monkeypatch.setattr(Table, "__init__", crash)
    with pytest.raises(error) as raised:
        read_predictions(saved(path, write), COUNTED)
    assert type(raised.value) is error
