"""Files within the limit of bytes that would still take far more time or memory than any real one."""

import json

from tests.scoring.reading.samples import COUNTED, SCORES, each, lines, refusal, saved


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
