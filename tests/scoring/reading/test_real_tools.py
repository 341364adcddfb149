"""Files that R and Octave write themselves, where they are installed."""

import subprocess

import numpy as np

from scoring.reading import read_predictions
from tests.support.needs import program
from tests.support.prediction_files import (
    NUMERIC,
    SCORES,
    WORDS,
    assert_lists,
    catalog_of,
    dense,
    frame_of,
    refusal,
)

CATALOG = catalog_of(NUMERIC.images, tuple(word.replace("é", "e") for word in WORDS))
R = """
named <- as.matrix(read.table("scores", sep=","))
dimnames(named) <- list(readLines("ids"), readLines("words"))
bare <- as.matrix(read.table("official", sep=",")); dimnames(bare) <- NULL
write.csv(named, "good-csv"); write.csv2(named, "good-csv2"); write.table(named, "good-table")
write.csv(data.frame(image=rownames(named), named), "good-frame"); write.csv(data.frame(t(named)), "good-t")
write.csv(bare, "good-bare"); write.table(bare, "good-bare-table")
write.csv(as.data.frame(as.table(named)), "good-long")
write.csv(t(apply(named, 1, function(row) names(sort(-row))[1:5])), "lists"); saveRDS(named, "rds")
"""
OCTAVE = """
named = load('scores'); bare = load('official'); history = struct('loss', {3, 2, 1});
ids = strsplit(strtrim(fileread('ids')), "\\n"); words = strsplit(strtrim(fileread('words')), "\\n");
save good-text bare; save -ascii good-ascii bare; save -hdf5 good-hdf5 bare; csvwrite('good-csv', bare);
save -v7 good-v7 named ids words history; run.scores = named; run.ids = ids; run.words = char(words);
save -v6 good-struct run; save bad-text named ids words; save -hdf5 bad-hdf5 named ids words;
"""


def run(folder, tool, *arguments):
    frame = frame_of(CATALOG)
    np.savetxt(folder / "official", SCORES, delimiter=",")
    np.savetxt(folder / "scores", frame, delimiter=",")
    np.savetxt(folder / "ids", frame.index, "%s")
    np.savetxt(folder / "words", frame.columns, "%s")
    subprocess.run([program(tool), *arguments], cwd=folder, check=True, capture_output=True)
    good = list(folder.glob("good-*"))
    for path in good:
        np.testing.assert_allclose(dense(read_predictions(path, CATALOG)), SCORES, 1e-7, err_msg=path.name)
    return len(good)


def test_what_r_writes(tmp_path):
    (tmp_path / "write.R").write_text(R)
    assert run(tmp_path, "Rscript", "write.R") == 8
    assert_lists(tmp_path / "lists", CATALOG)
    assert "write.csv" in refusal(tmp_path / "rds", CATALOG)


def test_what_octave_writes(tmp_path):
    assert run(tmp_path, "octave", "--eval", OCTAVE) == 6
    for name in ("bad-text", "bad-hdf5"):
        assert "save -v7" in refusal(tmp_path / name, CATALOG)
