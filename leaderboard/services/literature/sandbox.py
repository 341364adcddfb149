"""The made-up benchmark of the sandbox board."""

from scoring.benchmarks.model import Benchmark
from scoring.synthetic import make_benchmark

WORDS = (
    "sky,water,tree,people,grass,building,mountain,flower,snow,cloud,rock,street,sand,field,bird,boat,"
    "beach,bridge,garden,horse,sunset,statue,forest,train,leaf,car,house,ice,valley,harbour,tower,fox,"
    "reef,window,canyon,market,polar bear,lighthouse,waterfall,café"
)


def sandbox_benchmark() -> Benchmark:
    return make_benchmark(images=200, words=WORDS.split(","), train_images=1000, seed=1)
