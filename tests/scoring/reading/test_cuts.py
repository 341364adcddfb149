"""Text has no end mark: what a cut leaves behind, and whole files that merely look cut."""

import numpy as np
import pandas as pd
import pytest

from scoring.reading import read_predictions
from tests.scoring.reading.samples import (
    NAMED,
    SCORES,
    WORDS,
    assert_lists,
    assert_scores,
    catalog_of,
    each,
    lines,
    lists_of,
    refusal,
)

FRAME = pd.DataFrame(SCORES, pd.Index(NAMED.images, name="image"), pd.Index(WORDS, name="word"))
TRIPLES = FRAME.stack().rename("score").reset_index()


def trec(words):
    rows = ((word, "Q0", image, 1, score, "run") for word in words for image, score in FRAME[word].items())
    return lines(rows, " ")


@pytest.mark.parametrize("last", ["3", "3.", "3.12", "3.123456789012345", "3.123456789012345e-1"])
def test_a_last_number_that_lost_its_end_is_refused_though_lengths_vary(path, last):
    scores = np.where(SCORES < 0, 0.0, np.abs(SCORES / 5) ** 9)
    scores[-1, -1] = 3.123456789012345e-15
    whole = lines(scores).rstrip()
    path.write_text(whole)
    assert_scores(path, NAMED, scores)
    path.write_text(whole.removesuffix("3.123456789012345e-15") + last)
    assert "cut off" in refusal(path, NAMED)


@pytest.mark.parametrize("style", ["%r", "%g", "%.3f", "%.18e", "%8.4f"])
def test_whole_files_need_no_last_line_break(path, style):
    for seed in range(10):
        scores = np.random.default_rng(seed).normal(scale=9, size=SCORES.shape)
        scores[-1, -1] = [scores[-1, -1], 99.123456789012345, -np.inf][seed % 3]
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
def test_a_cut_between_words_shows_where_they_stand_in_order(path, write):
    for words in (list(WORDS[:20]), sorted(WORDS)[:25], list(WORDS[2:20])):
        path.write_text(write(words))
        assert f"stops after “{words[-1]}”" in refusal(path, NAMED)
    for words in (list(WORDS[2:24]), list(WORDS[::2])):  # the evaluated words, and a choice of one's own
        path.write_text(write(words))
        given = np.isfinite(read_predictions(path, NAMED).scores).all(axis=0)
        assert np.array(WORDS)[given].tolist() == words


def test_scores_for_the_first_words_alone_are_whole_where_rows_are_images(path):
    path.write_text(FRAME.iloc[:, :20].stack().to_csv())
    assert_scores(path, NAMED, np.where(np.arange(26) < 20, SCORES, -np.inf))


def test_a_trec_run_cut_within_its_tag_is_refused(path):
    path.write_text(trec(WORDS[::-1]).rstrip())
    assert_scores(path, NAMED)
    path.write_text(trec(WORDS[:3:-1])[:-2])
    assert "cut off" in refusal(path, NAMED)


@each(
    {
        "csv": lambda triples: triples.to_csv(index=False),
        "json lines": lambda triples: triples.to_json(orient="records", lines=True),
    }
)
def test_triples_cut_within_the_last_image_are_refused(path, write):
    uneven = TRIPLES.query("score > -0.5")
    path.write_text(write(uneven))
    assert np.isfinite(read_predictions(path, NAMED).scores).sum() == len(uneven)
    for cut in (TRIPLES[:-1], uneven[: (uneven.image != NAMED.images[-1]).sum() + 4]):
        path.write_text(write(cut))
        assert "except the last" in refusal(path, NAMED)


@pytest.mark.parametrize("line", ['{},"{}"', "{},{},", "{} ['{}']"])
def test_a_last_list_without_its_closing_mark_is_refused(path, line):
    inner = line.format("|", "|").split("|")
    glue = {',"': '","', ",": ",", " ['": "', '"}[inner[1]]
    whole = "\n".join(line.format(image, glue.join(words)) for image, words in lists_of(NAMED).items())
    path.write_text(whole)
    assert_lists(path, NAMED)
    path.write_text(whole.removesuffix(inner[2]))
    assert "cut off" in refusal(path, NAMED)


def test_a_last_word_that_may_be_cut_short_gets_a_notice(path):
    path.write_text(lines([image, "sky", "sunset"] for image in NAMED.images).removesuffix("set\n"))
    assert "was not cut off" in read_predictions(path, NAMED).notices[-1]


def test_a_bare_matrix_that_could_be_a_taller_edition_cut_short_says_so(path):
    shorter = catalog_of(range(100, 139))
    np.savetxt(path, SCORES[:39])
    assert "it has lost 1 row" in read_predictions(path, NAMED, shorter).notices[-1]
    assert len(read_predictions(path, shorter).notices) == 1


def test_a_row_that_starts_with_a_spreadsheet_error_is_no_comment(path):
    path.write_text(lines(SCORES).replace(repr(float(SCORES[9, 0])), "#DIV/0!"))
    assert "“#DIV/0!” (line 10, column 1)" in refusal(path, NAMED, catalog_of(range(100, 139)))
