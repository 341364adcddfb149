"""Ids or words anywhere in a file either name the scores or stop them: the order could be any."""

import json

import numpy as np

from tests.support.prediction_files import NAMED, SCORES, WORDS, assert_scores, each, frame_of, refusal, saved

FRAME = frame_of(NAMED)
IDS, COLUMNS, VALUES = list(FRAME.index), list(FRAME.columns), FRAME.to_numpy().tolist()


@each(
    {
        "metadata": lambda: {"meta": {"run": 3, "words": COLUMNS}, "ids": IDS, "scores": VALUES},
        "word to column": lambda: {
            "vocab": {word: COLUMNS.index(word) for word in WORDS},
            "ids": IDS,
            "scores": VALUES,
        },
        "column to word": lambda: {"id2label": dict(enumerate(COLUMNS)), "ids": IDS, "scores": VALUES},
        "columns and data": lambda: {"columns": COLUMNS, "ids": IDS, "data": VALUES},
        "rows by id": lambda: {"meta": {"words": COLUMNS}, "scores": dict(zip(IDS, VALUES, strict=True))},
        "needless": lambda: {"meta": {"words": WORDS}, "scores": FRAME.to_dict("index")},
    }
)
def test_names_anywhere_in_json_name_the_scores(path, write):
    path.write_text(json.dumps(write()))
    assert_scores(path, NAMED)


@each(
    {
        "one id short": lambda file: np.savez(file, scores=VALUES, ids=IDS[1:]),
        "for another matrix": lambda file: np.savez(
            file, some=SCORES[:, :20], words=WORDS[:20], y=SCORES > 2
        ),
        "beside text": lambda file: np.savez(file, scores=np.c_[IDS, VALUES], words=COLUMNS),
    }
)
def test_names_that_fit_no_side_are_refused(path, write):
    assert "unclear which side" in refusal(saved(path, write), NAMED)


def test_the_whole_vocabulary_may_stand_beside_a_narrower_matrix(path):
    saved(path, lambda file: np.savez(file, scores=SCORES[:, 1:], words=WORDS))
    assert_scores(path, NAMED, np.where(np.arange(26) > 0, SCORES, -np.inf))


def test_records_with_unknown_ids_are_not_taken_in_official_order(path):
    path.write_text(json.dumps([{"idx": at, "scores": SCORES[at].tolist()} for at in range(40)]))
    assert_scores(path, NAMED)
    path.write_text(json.dumps([{"idx": at, "scores": SCORES[at].tolist()} for at in range(39, -1, -1)]))
    assert "unknown images" in refusal(path, NAMED)


def test_a_commented_header_of_unknown_words_is_not_skipped(path):
    np.savetxt(
        path, VALUES, delimiter=",", header=",".join(f"p_{word}" for word in COLUMNS), encoding="utf-8"
    )
    assert "26 unknown words" in refusal(path, NAMED)
