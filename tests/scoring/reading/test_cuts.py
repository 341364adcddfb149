"""Text has no end mark. It is refused as cut off on proof alone: missing images, or a broken row."""

import numpy as np
import pandas as pd
import pytest

from scoring.reading import read_predictions
from tests.support.prediction_files import (
    NAMED,
    SCORES,
    WORDS,
    assert_lists,
    assert_scores,
    catalog_of,
    dense,
    each,
    lines,
    lists_of,
    refusal,
)

FRAME = pd.DataFrame(SCORES, pd.Index(NAMED.images, name="image"), pd.Index(WORDS, name="word"))


def trec(words):
    rows = ((word, "Q0", image, 1, score, "run") for word in words for image, score in FRAME[word].items())
    return lines(rows, " ")


@pytest.mark.parametrize("style", ["%r", "%g", "%.3f", "%.18e", "%8.4f"])
def test_whole_files_need_no_last_line_break(path, style):
    for seed in range(10):
        scores = np.random.default_rng(seed).normal(scale=9, size=SCORES.shape)
        scores[-1, -1] = [scores[-1, -1], 99.123456789012345, -np.inf, 3][seed % 4]
        cells = [[style % score for score in row] for row in scores.tolist()]
        path.write_text(lines(cells).rstrip())
        assert_scores(path, NAMED, np.array(cells, dtype=float))


@each(
    {
        "trec": trec,
        "triples": lambda words: FRAME[words].unstack().to_csv(),
        "transposed matrix": lambda words: FRAME[words].T.to_csv(),
        "json lines": lambda words: FRAME[words].T.reset_index().to_json(orient="records", lines=True),
    }
)
def test_a_file_that_stops_after_some_words_is_read_with_a_notice(path, write):
    for words in (list(WORDS[:20]), list(WORDS[2:24]), list(WORDS[::2])):
        path.write_text(write(words))
        predictions = read_predictions(path, NAMED)
        assert np.array(WORDS)[np.isfinite(dense(predictions)).all(axis=0)].tolist() == words
        assert f"scores {len(words)} of the 26 words" in predictions.notices[1]


@each({"matrix": FRAME.to_csv, "triples": FRAME.stack().to_csv, "trec": lambda: trec(WORDS)})
def test_a_broken_last_row_is_refused(path, write):
    text = write()
    path.write_text(text[: max(map(text.rfind, ", "))])
    assert "cut off" in refusal(path, NAMED)


def test_missing_last_images_are_refused(path):
    path.write_text(FRAME[:-2].to_csv())
    assert "These are the last ones: was the file cut off?" in refusal(path, NAMED)


@pytest.mark.parametrize(("line", "glue", "end"), [('{},"{}"', '","', '"'), ("{} ['{}']", "', '", "']")])
def test_a_last_list_that_is_left_open_is_refused(path, line, glue, end):
    whole = "\n".join(line.format(image, glue.join(words)) for image, words in lists_of(NAMED).items())
    path.write_text(whole)
    assert_lists(path, NAMED)
    path.write_text(whole.removesuffix(end))
    assert "cut off" in refusal(path, NAMED)


def test_a_row_that_starts_with_a_spreadsheet_error_is_no_comment(path):
    path.write_text(lines(SCORES).replace(repr(float(SCORES[9, 0])), "#DIV/0!"))
    assert "“#DIV/0!” (line 10, column 1)" in refusal(path, NAMED, catalog_of(range(100, 139)))
