import json

import numpy as np
import pandas as pd
import pytest

from scoring.reading import read_predictions
from tests.support.prediction_files import (
    BEST,
    COUNTED,
    NAMED,
    SCORES,
    WORDS,
    assert_lists,
    assert_scores,
    catalog_of,
    dense,
    each,
    every_catalog,
    frame_of,
    lines,
    lists_of,
    refusal,
    rows,
    saved,
    triples_of,
)


def table(lists):
    return pd.DataFrame({"image": lists.keys(), "words": lists.values()})


def trec(triples):
    by_word = triples.sort_values(["word", "score"], ascending=False)
    return lines(((word, "Q0", image, 1, score, "run") for image, word, score in by_word.to_numpy()), " ")


LIST_WRITERS = {
    "csv": lambda file, lists: lines(rows(lists)),
    "no last line break": lambda file, lists: lines(rows(lists)).rstrip(),
    "title and header": lambda file, lists: "My run\nimage,word,word,word,word,word\n" + lines(rows(lists)),
    "tabs": lambda file, lists: lines(rows(lists), "\t"),
    "spaces": lambda file, lists: lines(rows(lists), " "),
    "colon": lambda file, lists: lines(((image, ", ".join(words)) for image, words in lists.items()), ": "),
    "tab then commas": lambda file, lists: lines(
        ((image, ",".join(words)) for image, words in lists.items()), "\t"
    ),
    "one cell": lambda file, lists: lines((image, " ".join(words)) for image, words in lists.items()),
    "pandas": lambda file, lists: pd.DataFrame(lists).T.to_csv(),
    "pandas rows": lambda file, lists: pd.DataFrame(rows(lists)).to_csv(),
    "pandas column of lists": lambda file, lists: table(lists).to_csv(),
    "pandas column of tuples": lambda file, lists: pd.Series(lists).map(tuple).to_csv(),
    "filled up by R": lambda file, lists: lines([*row, "NA"] for row in rows(lists)),
    "xlsx": lambda file, lists: pd.DataFrame(lists).T.to_excel(file, engine="openpyxl"),
    "parquet": lambda file, lists: table(lists).to_parquet(file),
    "parquet columns": lambda file, lists: pd.DataFrame(lists).T.to_parquet(file),
    "npy": lambda file, lists: np.save(file, rows(lists)),
    "json": lambda file, lists: json.dumps(lists, indent=2),
    "json rows": lambda file, lists: json.dumps(rows(lists)),
    "to_json": lambda file, lists: table(lists).to_json(),
    "json lines": lambda file, lists: "\n".join(json.dumps({image: words}) for image, words in lists.items()),
    "json lines of records": lambda file, lists: (
        "# run 3\n" + table(lists).to_json(orient="records", lines=True)
    ),
}
TRIPLE_WRITERS = {
    "csv": lambda file, triples: triples.to_csv(index=False, header=False),
    "pandas": lambda file, triples: triples.to_csv(),
    "word first": lambda file, triples: triples[["word", "image", "score"]].to_csv(index=False, header=False),
    "score first": lambda file, triples: triples.iloc[:, ::-1].to_csv(index=False),
    "stack": lambda file, triples: triples.set_index(["image", "word"]).score.rename(None).to_csv(),
    "stack without names": lambda file, triples: ",,0\n" + triples.to_csv(index=False, header=False),
    "with a remark": lambda file, triples: triples.assign(status="checked").to_csv(index=False),
    "json records, score first": lambda file, triples: json.dumps(
        {image: group[["score", "word"]].to_dict("records") for image, group in triples.groupby("image")}
    ),
    "with ranks": lambda file, triples: triples.assign(rank=1).to_csv(index=False),
    "decimal commas": lambda file, triples: "Run 3\n" + triples.to_csv(sep=";", decimal=",", index=False),
    "trec": lambda file, triples: trec(triples),
    "trec with 0 for Q0": lambda file, triples: trec(triples).replace(" Q0 ", " 0 "),
    "parquet": lambda file, triples: triples.to_parquet(file),
    "parquet indexed": lambda file, triples: triples.set_index(["image", "word"]).to_parquet(file),
    "json records": lambda file, triples: json.dumps(triples.to_dict("records")),
    "json rows": lambda file, triples: json.dumps(triples.to_numpy().tolist()),
    "json dicts": lambda file, triples: json.dumps(
        {image: dict(zip(group.word, group.score, strict=True)) for image, group in triples.groupby("image")}
    ),
    "json scores as text": lambda file, triples: json.dumps(
        {
            image: dict(zip(group.word, map(repr, group.score), strict=True))
            for image, group in triples.groupby("image")
        }
    ),
    "json pairs": lambda file, triples: json.dumps(
        {image: group[["word", "score"]].to_numpy().tolist() for image, group in triples.groupby("image")}
    ),
}


@every_catalog
@each(LIST_WRITERS)
def test_word_lists_keep_their_order(path, write, catalog):
    assert_lists(saved(path, write, lists_of(catalog)), catalog)


@every_catalog
@each(TRIPLE_WRITERS)
def test_pairs_that_triples_leave_out_score_minus_infinity(path, write, catalog):
    triples = triples_of(catalog).query("score > 0")
    assert_scores(saved(path, write, triples), catalog, np.where(SCORES > 0, SCORES, -np.inf))


@pytest.mark.parametrize("order", [["image", "word", "score"], ["word", "image", "score"]])
def test_a_first_triple_with_an_unusual_id_is_no_header(path, order):
    catalog = catalog_of(["odd", *range(500, 539)])
    triples = triples_of(catalog).sort_values("image", key=lambda ids: ids != "odd", kind="stable")
    triples[order].drop(triples.index[1:26]).to_csv(path, index=False, header=False)
    assert np.isfinite(dense(read_predictions(path, catalog))).sum() == 39 * 26 + 1


def test_only_the_first_five_words_count(path):
    order = np.argsort(-SCORES, axis=1)
    path.write_text(
        lines([image, *np.array(WORDS)[row]] for image, row in zip(NAMED.images, order, strict=True))
    )
    assert_lists(path, NAMED)


def test_lists_of_two_words_or_none_are_not_triples(path):
    path.write_text(
        lines([image, "sky", "sun"][: 1 if row % 9 == 0 else 3] for row, image in enumerate(COUNTED.images))
    )
    predictions = read_predictions(path, COUNTED)
    assert not predictions.ranked
    assert np.isfinite(dense(predictions)).sum(axis=1).tolist() == [2 * (row % 9 > 0) for row in range(40)]


def test_categories_may_be_called_by_numbers(path):
    catalog = catalog_of(NAMED.images, tuple(str(100 + column) for column in range(26)), ())
    path.write_text(lines([image, *best + 100] for image, best in zip(catalog.images, BEST, strict=True)))
    assert_lists(path, catalog)
    frame_of(catalog).to_csv(path)
    assert_scores(path, catalog)
    triples_of(catalog).to_csv(path, index=False)
    assert_scores(path, catalog)


@each(
    {
        "booleans": lambda file, ones: np.save(file, ones),
        "digits": lambda file, ones: np.savetxt(file, ones, "%d"),
        "words": lambda file, ones: frame_of(NAMED, ones).to_csv(),
    }
)
def test_a_zero_one_matrix_is_word_lists(path, write):
    ones = np.sort(SCORES)[:, [-4]] <= SCORES
    predictions = read_predictions(saved(path, write, ones), NAMED)
    assert not predictions.ranked
    np.testing.assert_array_equal(np.isfinite(dense(predictions)), ones)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text + text.splitlines()[1] + "\n", "1 repeated pair"),
        (lambda text: text.replace("score", "rank"), "lower were better"),
        (lambda text: text.replace("score", "cosine_distances"), "lower were better"),
        (lambda text: text + "#N/A,sky,0.5\n", "unknown image: “#N/A”"),
        (lambda text: text.replace(",sunset,", ",sunsett,"), "did you mean “sunset”?"),
        (lambda text: text.replace(repr(float(SCORES[3, 3])), "n/a"), "“n/a” (line"),
    ],
)
def test_faulty_triples_are_refused(path, edit, cause):
    path.write_text(edit(triples_of(NAMED).to_csv(index=False)))
    assert cause in refusal(path, NAMED)


@each(
    {
        "csv": lambda file, numbers: lines([image, *row] for image, row in numbers.items()),
        "uneven": lambda file, numbers: lines([id, *row[: 2 + int(id) % 4]] for id, row in numbers.items()),
        "triples": lambda file, numbers: lines([id, n, 0.5] for id, row in numbers.items() for n in row),
        "json": lambda file, numbers: json.dumps(numbers),
        "npy": lambda file, numbers: np.save(file, BEST),
    }
)
def test_word_numbers_are_refused(path, write):
    numbers = dict(zip(COUNTED.images, BEST.tolist(), strict=True))
    assert "word numbers" in refusal(saved(path, write, numbers), COUNTED)


RANKS = {image: [(word, at) for at, word in enumerate(words, 1)] for image, words in lists_of(NAMED).items()}


@each(
    {
        "csv": lambda file: lines((image, *pair) for image, pairs in RANKS.items() for pair in pairs),
        "json pairs": lambda file: json.dumps(RANKS),
        "json dicts": lambda file: json.dumps({image: dict(pairs) for image, pairs in RANKS.items()}),
        "json records": lambda file: json.dumps(
            {image: [{"label": w, "rank": at} for w, at in pairs[::-1]] for image, pairs in RANKS.items()}
        ),
    }
)
def test_ranks_are_not_scored_upside_down(path, write):
    assert "higher is better" in refusal(saved(path, write), NAMED)


def test_values_that_count_up_are_scores_under_that_heading(path):
    path.write_text(
        "image,word,score\n" + lines((id, *pair) for id, pairs in RANKS.items() for pair in pairs)
    )
    scores = dense(read_predictions(path, NAMED))
    np.testing.assert_array_equal(np.take_along_axis(scores, BEST, 1), [[1, 2, 3, 4, 5]] * 40)


def test_lists_in_columns_are_told_to_be_transposed(path):
    pd.DataFrame(lists_of(COUNTED)).rename(lambda row: row + 1).to_csv(path)  # as R's apply leaves them
    assert "Transpose" in refusal(path, COUNTED)


def test_a_phrase_that_could_be_two_words_is_refused_where_spaces_separate(path):
    catalog = catalog_of("ab", ("polar", "bear", "polar bear", "sky"), ())
    path.write_text("a sky polar bear\nb sky\n")
    assert "could be one word or several" in refusal(path, catalog)
