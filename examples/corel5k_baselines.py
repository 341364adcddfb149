"""Trains two classic annotation models on Corel5k's blobs and writes their scores, ready to upload.

    python examples/corel5k_baselines.py ARFF_FOLDER [--out FOLDER]

ARFF_FOLDER holds Corel5k-train-sparse.arff and Corel5k-test-sparse.arff; docs/annoscore.md says
where to get them. To try a model of your own, add a function to MODELS.
"""

import argparse
import re
from pathlib import Path

import numpy as np
import pandas as pd

BLOBS = 499  # clusters of image regions; the attributes after them are the words
EM_ROUNDS = 20


def read_arff(path: Path) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Images × blobs and images × words, both 0/1, and the vocabulary."""
    header, data = path.read_text(encoding="utf-8").split("@data")
    names = re.findall(r"^@attribute (\S+)", header, re.MULTILINE)
    rows = re.findall(r"\{(.*)\}", data)
    present = np.zeros((len(rows), len(names)))
    for image, row in enumerate(rows):
        present[image, [int(attribute) for attribute in re.findall(r"(\d+) 1", row)]] = 1
    return present[:, :BLOBS], present[:, BLOBS:], names[BLOBS:]


def normalise(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)


def co_occurrence(blobs: np.ndarray, words: np.ndarray) -> np.ndarray:
    """P(word | blob), where each blob inherits all of its image's words (Mori et al., 1999)."""
    return normalise(blobs.T @ words)


def translation(blobs: np.ndarray, words: np.ndarray) -> np.ndarray:
    """P(word | blob), where EM finds the blob behind each word (Duygulu et al., 2002): IBM Model 1."""
    table = co_occurrence(blobs, words)
    for _ in range(EM_ROUNDS):
        explained = np.maximum(blobs @ table, 1e-300)
        table = normalise(table * (blobs.T @ (words / explained)))
    return table


MODELS = {"co-occurrence": co_occurrence, "translation": translation}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="ARFF_FOLDER")
    parser.add_argument("--out", type=Path, default=Path(), help="default: the current folder")
    options = parser.parse_args()
    try:
        blobs, words, vocabulary = read_arff(options.folder / "Corel5k-train-sparse.arff")
        test_blobs, _, _ = read_arff(options.folder / "Corel5k-test-sparse.arff")
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing; docs/annoscore.md says where to get it")
    # This edition of Corel5k has no image names: its ids are row numbers from 1.
    images = pd.RangeIndex(1, len(test_blobs) + 1, name="image")
    options.out.mkdir(parents=True, exist_ok=True)
    for name, train in MODELS.items():
        scores = normalise(test_blobs) @ train(blobs, words)  # the mean over an image's blobs
        path = options.out / f"corel5k-{name}.csv"
        pd.DataFrame(scores, index=images, columns=vocabulary).to_csv(path)
        print(path)


if __name__ == "__main__":
    main()
