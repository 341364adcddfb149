"""A file with one possible reading is read, and one with two is refused. `inputs/` is for examples/tiny."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from scoring.errors import PredictionError
from scoring.loading import load_catalog
from scoring.predictions import Kind
from scoring.reading import read_predictions
from tests.support.needs import ROOT
from tests.support.prediction_files import (
    BEST,
    COUNTED,
    NAMED,
    NUMERIC,
    SCORES,
    WORDS,
    assert_lists,
    assert_scores,
    catalog_of,
    cells,
    dense,
    each,
    every_catalog,
    frame_of,
    lines,
    lists_of,
    refusal,
    rows,
    saved,
    tarred,
    triples_of,
    zipped,
)

INPUTS = Path(__file__).with_name("inputs")
TINY, _ = load_catalog(ROOT / "examples/tiny")
TINY_SCORES = pd.read_csv(ROOT / "examples/tiny-scores.csv", index_col=0).to_numpy()


@pytest.mark.parametrize(
    "name",
    [
        "nested-ids-v73.mat",
        "prob-pos.csv",
        "labels-and-scores.json",
        "word-colon-score.txt",
        "word-score-pairs.csv",
        "delta-encoded.parquet",
        "file-for-each-word.zip",
        "file-for-each-word.tgz",
        "extra-image.csv",
    ],
)
def test_these_files_hold_the_tiny_scores(name):
    assert_scores(INPUTS / name, TINY, TINY_SCORES)


def test_an_id_may_be_set_off_by_a_bar():
    read = dense(read_predictions(INPUTS / "bar-then-semicolons.txt", TINY))
    np.testing.assert_array_equal(*(np.argsort(-each, kind="stable")[:, :5] for each in (read, TINY_SCORES)))


@pytest.mark.parametrize(("name", "words"), [("last-image-shorter.csv.gz", 4), ("last-image-empty.jsonl", 0)])
def test_a_last_image_with_fewer_words_is_no_proof_of_a_cut(name, words):
    assert np.isfinite(dense(read_predictions(INPUTS / name, TINY))).sum(axis=1).tolist() == [5, 5, 5, words]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("two-number-columns.csv", "Either “posterior” or “prior_prob” could be the score"),
        ("ranks-by-word.csv", "ranks, where lower is better"),
        ("wrong-scores-beside-labels.npz", "“scores” is 9 × 8, which fits nothing"),
    ],
)
def test_these_files_are_refused(name, cause):
    assert cause in refusal(INPUTS / name, TINY)


@pytest.mark.parametrize("name", ["word-numbers.txt", "category-numbers.json"])
def test_numbers_for_words_get_one_message(name):
    with pytest.raises(PredictionError) as refused:
        read_predictions(INPUTS / name, TINY)
    (message,) = refused.value.problems
    assert "word numbers" in message


def best_first(catalog):
    return {
        image: list(row.sort_values(ascending=False)[:9].items())
        for image, row in frame_of(catalog).iterrows()
    }


def pair_lines(catalog, after_id, pair, between):
    return "".join(
        f"{image}{after_id}{between.join(pair.format(*each) for each in pairs)}\n"
        for image, pairs in best_first(catalog).items()
    )


def side_by_side(catalog):
    lists = best_first(catalog).items()
    return [
        {"id": image, "tags": [w for w, _ in pairs], "probs": [s for _, s in pairs]} for image, pairs in lists
    ]


@every_catalog
@each(
    {
        "colons and tabs": lambda file, catalog: pair_lines(catalog, "\t", "{}:{}", "\t"),
        "colons and spaces": lambda file, catalog: pair_lines(catalog, " ", "{}:{}", " "),
        "colons in one cell": lambda file, catalog: pair_lines(catalog, ",", "{}:{}", " "),
        "colons everywhere": lambda file, catalog: pair_lines(catalog, ": ", "{}: {}", ", "),
        "kaggle": lambda file, catalog: "Id,PredictionString\n" + pair_lines(catalog, ",", "{} {}", " "),
        "cells in turn": lambda file, catalog: pair_lines(catalog, ",", "{},{}", ","),
        "spaces alone": lambda file, catalog: pair_lines(catalog, " ", "{} {}", " "),
        "brackets": lambda file, catalog: pair_lines(catalog, ";", "{} ({})", ";"),
        "printed pairs": lambda file, catalog: pd.Series(best_first(catalog)).to_csv(),
        "printed dicts": lambda file, catalog: pd.Series(best_first(catalog)).map(dict).to_csv(),
        "json": lambda file, catalog: json.dumps(side_by_side(catalog)),
        "json by image": lambda file, catalog: json.dumps(
            {each.pop("id"): each for each in side_by_side(catalog)}
        ),
        "parquet": lambda file, catalog: pd.DataFrame(side_by_side(catalog)).to_parquet(file),
    }
)
def test_lists_may_have_a_score_beside_each_word(path, write, catalog):
    expected = np.where(np.sort(SCORES)[:, [-9]] <= SCORES, SCORES, -np.inf)
    assert_scores(saved(path, write, catalog), catalog, expected)


def test_a_word_without_its_score_is_placed(path):
    path.write_text("a sky:0.9 jet:0.2\nb sky:1 jet\nc sky:1\nd sky:1\n")
    assert refusal(path, TINY) == "Line 2: give every word one score behind it, or none."


def test_a_title_is_left_out_with_a_notice(path):
    path.write_text("My run\n" + frame_of(NAMED).to_csv())
    assert assert_scores(path, NAMED).notices[1:] == ("Left out as a title: line 1.",)


@every_catalog
@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("name", ["results/comp1_cls_test_{}.txt", "{}.csv", "{}_test.txt"])
def test_an_archive_may_have_a_file_for_each_word(path, catalog, pack, name):
    files = {
        name.format(word.replace(" ", "_")): lines(each.items(), " ")
        for word, each in frame_of(catalog).items()
    }
    assert_scores(saved(path, pack, files), catalog)
    assert "“notes”" in refusal(saved(path, pack, files | {"notes.txt": "1 2\n"}), catalog)


@pytest.mark.parametrize(
    "headings", [("posterior", "prior_prob"), ("logit", "prob"), ("a", "b"), ("score", "raw_score")]
)
def test_two_columns_that_could_be_the_score_are_both_named(path, headings):
    triples = triples_of(NAMED)
    triples.assign(**dict.fromkeys(headings, triples.pop("score"))).to_csv(path, index=False)
    assert f"Either “{headings[0]}” or “{headings[1]}”" in refusal(path, NAMED)


@pytest.mark.parametrize("mark", ["Q0", "0", "1"])
def test_the_second_column_of_a_trec_run_may_be_any_constant(path, mark):
    path.write_text(lines(((w, mark, i, 1, s, "run") for i, w, s in triples_of(COUNTED).to_numpy()), " "))
    assert_scores(path, COUNTED)


@pytest.mark.parametrize("within", ["image", "word"])
@pytest.mark.parametrize(("method", "first"), [("first", 1), ("first", 0), ("min", 1), ("average", 1)])
def test_ranks_are_refused_in_any_order_of_the_lines(path, within, method, first):
    triples = triples_of(NAMED).round(1).sample(frac=1, random_state=0)
    triples["top"] = triples.pop("score").groupby(triples[within]).rank(method, ascending=False) + first - 1
    triples.to_csv(path, index=False)
    assert "ranks, where lower is better" in refusal(path, NAMED)


def test_counts_of_votes_are_not_taken_for_ranks(path):
    votes = np.random.default_rng(0).integers(0, 6, SCORES.shape)
    frame_of(NAMED, votes).stack().to_csv(path, header=False)
    assert_scores(path, NAMED, votes)


@pytest.mark.parametrize("truth", [{"Y": SCORES > 1}, {"known": np.sign(SCORES)}, {"y_true": SCORES}])
@pytest.mark.parametrize("scores", [SCORES[:30], SCORES[:, :9]])
def test_labels_are_not_scored_in_place_of_scores_of_the_wrong_shape(path, truth, scores):
    assert "“out” is" in refusal(saved(path, lambda file: np.savez(file, out=scores, **truth)), NAMED)


def test_ids_in_cells_of_their_own_name_the_rows(path):
    frame, ids = frame_of(NAMED)[list(WORDS)], np.empty(40, object)
    ids[:] = [cells([image]) for image in frame.index]
    for nested in (ids, cells([None, None])[:1]):
        nested[0] = nested[0] if nested is ids else cells(frame.index)
        assert_scores(saved(path, savemat, {"S": frame.to_numpy(), "ids": nested}), NAMED)


@pytest.mark.parametrize("catalog", [NAMED, NUMERIC])
@each(
    {
        "matrix": lambda frame: frame.to_csv(),
        "transposed": lambda frame: frame.T.to_csv(),
        "triples": lambda frame: frame.stack().to_csv(),
        "json": lambda frame: json.dumps(frame.to_dict("index")),
    }
)
def test_other_images_beside_the_whole_test_set_are_left_out(path, catalog, write):
    others = pd.DataFrame(np.random.default_rng(3).random((90, 26)), range(5000, 5090), WORDS)
    frame = pd.concat([others, frame_of(catalog)]).rename_axis("image")
    path.write_text(write(frame))
    assert "90 images in the file are not test images" in " ".join(assert_scores(path, catalog).notices)
    path.write_text(write(frame[:-1]))
    assert "90 unknown images" in refusal(path, catalog)


def test_other_images_are_left_out_of_lists_and_sets(path):
    path.write_text(lines([["other", *WORDS[:9]], *rows(lists_of(NAMED))]))
    assert_lists(path, NAMED)
    ones = frame_of(NAMED, np.sort(SCORES)[:, [-5]] <= SCORES)
    ones.loc["other"] = True
    predictions = read_predictions(ones, NAMED)
    assert predictions.kind is Kind.SETS
    np.testing.assert_array_equal(
        predictions.scores.where(predictions.scores.rows == 0).columns.sum(), BEST[0].sum()
    )


@pytest.mark.parametrize("ids", [range(41), range(1, 42), [*range(1, 41), 4501]])
def test_row_numbers_never_pass_for_ids_with_some_to_spare(ids):
    frame = pd.DataFrame(SCORES[[*range(40), 0]], pd.Index(ids, name="image"), WORDS)
    assert "1 unknown image" in refusal(frame, COUNTED)


NUMBERED_WORDS = catalog_of(NUMERIC.images, tuple(map(str, range(26))), ())


def test_whole_rankings_of_words_that_are_numbers_could_be_scores(path):
    rankings = np.argsort(-SCORES)
    by_id = dict(zip(NUMERIC.images, rankings.tolist(), strict=True))
    for content in (rankings.tolist(), rankings.astype(str).tolist(), by_id):
        path.write_text(json.dumps(content))
        assert "could be scores, or a list of words" in refusal(path, NUMBERED_WORDS)


def test_kaggles_numbered_tags_behind_numbered_ids_are_no_decimal_commas(path):
    best = np.array([[0, 7], [3, 0], [0, 12], [0, 1]] * 10)
    tags = (" ".join(map(str, each)) for each in best)
    path.write_text("id,labels\n" + lines(zip(NUMERIC.images, tags, strict=True)))
    ranked = np.argsort(-dense(read_predictions(path, NUMBERED_WORDS)))
    assert ranked[:, :2].tolist() == best.tolist()


def test_a_word_may_hold_the_marks_that_set_off_scores(path):
    path.write_text("a|sky:0.5|tench, Tinca:0.9\nb|tench, Tinca:0.1|sky:0.2\n")
    assert_scores(path, catalog_of("ab", ("sky", "tench, Tinca"), ()), np.array([[0.5, 0.9], [0.2, 0.1]]))
    path.write_text("a,sky,f:2.8\nb,f:2.8,sky\n")
    assert dense(read_predictions(path, catalog_of("ab", ("sky", "f:2.8"), ()))).tolist() == [[2, 1], [1, 2]]


def test_a_header_alone_is_no_list(path):
    path.write_text("image,sky,jet,sun,sea\n")
    assert "no rows below it" in refusal(path, catalog_of("abc", ("sky", "jet", "sun", "sea"), ()))
