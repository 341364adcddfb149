"""Ways in which a benchmark's public files would give its hidden labels away."""

import math
import re
from dataclasses import replace

import numpy as np

from leaderboard.core.errors import Refusal
from scoring.benchmarks.model import Benchmark, Indices, Mask
from scoring.reading.names import fold, image_spellings, without_extension

# Images are taken to be sorted by label if a random order would look so less often than this.
LUCK = 1e-6


def require_no_leak(benchmark: Benchmark) -> None:
    if benchmark.train and len(shared := np.flatnonzero(_test_images_in_train(benchmark))):
        raise Refusal(
            f"train.csv, which anybody can download, has {len(shared):,} of the test ids, such as "
            f"“{benchmark.train.names[shared[0]][:60]}”. Take those lines out of it or, if they are other "
            "images, give them ids of their own, such as train/1 beside test/1."
        )
    if _is_grouped(_label_sets(benchmark)) and not ids_follow_labels(benchmark):
        raise Refusal(
            "The test images are sorted by their labels, and their order is public. Sort the file by image "
            "id, or shuffle its lines."
        )


def ids_follow_labels(benchmark: Benchmark) -> bool:
    """Whether sorting the test images by id sorts them by label, so that no order can hide the labels."""
    padded = [re.sub(r"\d+", lambda number: number[0].zfill(20), name) for name in benchmark.test.names]
    return _is_grouped(_label_sets(benchmark)[sorted(range(len(padded)), key=padded.__getitem__)])


def without_test_images_in_train(benchmark: Benchmark) -> Benchmark:
    """For truth that was stored before it was checked, or while it was public."""
    return replace(
        benchmark, train=benchmark.train and benchmark.train.select(~_test_images_in_train(benchmark))
    )


def _test_images_in_train(benchmark: Benchmark) -> Mask:
    """For each training image, whether it is a test image: `val/1.jpg` is `1`, but is not `train/1.jpg`."""

    def whole(name: str) -> str:
        return without_extension(fold(name)).replace("\\", "/")

    test, train = benchmark.test.names, benchmark.train.names if benchmark.train else ()
    ids, spellings = set(map(whole, test)), {each for name in test for each in image_spellings(name)}
    return np.array(
        [whole(name) in spellings or not ids.isdisjoint(image_spellings(name)) for name in train], bool
    )


def _label_sets(benchmark: Benchmark) -> Indices:
    """For each test image, a number that it shares with those that have the same category or words."""
    if benchmark.test_categories is not None:
        return benchmark.test_categories
    # Different sets of large random numbers have different sums.
    of_words = np.random.default_rng(0).integers(2**50, size=len(benchmark.words))
    sums = np.zeros(len(benchmark.test.names), np.intp)
    np.add.at(sums, benchmark.test.rows, of_words[benchmark.test.words])
    return sums


def _is_grouped(values: Indices) -> bool:
    """Whether equal values all stand together, and too many of them for luck."""
    _, sizes = np.unique(values, return_counts=True)
    if np.count_nonzero(np.diff(values)) >= len(sizes):
        return False
    grouped_orders = sum(math.lgamma(size + 1) for size in [len(sizes), *sizes.tolist()])
    return grouped_orders - math.lgamma(len(values) + 1) < math.log(LUCK)
