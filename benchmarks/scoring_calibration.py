"""How often `multilabel` intervals cover the truth, and how often its test rejects two equal models.

python -m benchmarks.scoring_calibration [TEST SETS]
"""

import sys
from dataclasses import dataclass

import numpy as np

import scoring
from scoring.protocols import MULTILABEL
from scoring.uncertainty import paired_test

from .scoring_peers import Scores, Truth
from .timing import print_table

POPULATION_IMAGES = 1_000_000


@dataclass(frozen=True)
class World:
    """An endless supply of images. Some are crowded and some are hard, so their words are dependent."""

    images: int
    words: int
    words_per_image: float = 1.5

    def draw(self, random: np.random.Generator, images: int, models: int) -> tuple[Truth, list[Scores]]:
        """Labels, and the logits of equally good models that share half of their noise."""
        shape, frequency = (images, self.words), 1 / (np.arange(self.words) + 3)
        crowding = random.gamma(4, 1 / 4, (images, 1)) * self.words_per_image
        truth = random.random(shape, np.float32) < crowding * frequency / frequency.sum()
        clarity = random.normal(3, 0.7, (images, 1)).astype(np.float32)
        shared = truth * clarity - 2 + 0.7 * random.standard_normal(shape, np.float32)
        return truth, [shared + 0.7 * random.standard_normal(shape, np.float32) for _ in range(models)]


WORLDS = (World(1_000, 10), World(4_952, 20), World(10_000, 80, 2.9))


def simulate(world: World, test_sets: int) -> dict[str, tuple[float, float]]:
    """For each metric: how often its interval has the population's figure, and its test rejects."""
    random = np.random.default_rng(0)
    truth, [scores] = world.draw(random, POPULATION_IMAGES, models=1)
    population = scoring.score(truth, scores, MULTILABEL.key).metrics
    outcomes = []
    for _ in range(test_sets):
        truth, models = world.draw(random, world.images, models=2)
        a, b = (scoring.score(truth, scores, MULTILABEL.key) for scores in models)
        tests = paired_test(MULTILABEL.key, a.units, b.units)
        outcomes.append(
            [
                (low <= population[key] <= high, tests[key].significant)
                for key, (low, high) in a.intervals.items()
            ]
        )
    return dict(zip(population, map(tuple, np.mean(outcomes, axis=0).tolist()), strict=True))


def main(test_sets: int) -> None:
    found = [simulate(world, test_sets) for world in WORLDS]
    print_table(
        f"Intervals that cover, and tests that reject, in {test_sets:,} test sets",
        ["metric", *(f"{world.images:,} × {world.words}" for world in WORLDS)],
        ([it.name, *("{:.1%}, {:.1%}".format(*each[it.key]) for each in found)] for it in MULTILABEL.metrics),
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000)
