"""The site's initial content: boards, published results and their references."""

import tomllib
from pathlib import Path

from leaderboard.core.audit import add_entries, change, changing_tables, first_time
from leaderboard.models import Board, Dataset
from leaderboard.services.truth import DEFAULT_EDITION, import_truth
from scoring.benchmarks.model import Benchmark
from scoring.synthetic import make_benchmark

from .bibtex import parse_bibtex
from .reported import read_reported

PUBLISHED = Path(__file__).parent / "published"
WHY = "Initial content"
WORDS = (
    "sky,water,tree,people,grass,building,mountain,flower,snow,cloud,rock,street,sand,field,bird,boat,"
    "beach,bridge,garden,horse,sunset,statue,forest,train,leaf,car,house,ice,valley,harbour,tower,fox,"
    "reef,window,canyon,market,polar bear,lighthouse,waterfall,café"
)


def _read(name: str) -> str:
    return (PUBLISHED / name).read_text(encoding="utf-8")


def seed() -> None:
    """Load it once. What curators later edit, rename or hide stays as they left it."""
    with changing_tables():
        if not first_time("literature"):
            return
        content = tomllib.loads(_read("boards.toml"))
        datasets = {
            name: change(Dataset(name=name, **values), None, WHY)
            for name, values in content["datasets"].items()
        }
        boards = {}
        for position, (slug, values) in enumerate(content["boards"].items(), 1):
            values = {"position": position, **values, "dataset": datasets[values["dataset"]]}
            boards[slug] = change(Board(slug=slug, **values), None, WHY)
        for reference in parse_bibtex(_read("references.bib")):
            change(reference, None, WHY)
        for name in ("annotation.csv", "categorization.csv"):
            add_entries([entry for _, entry in read_reported((PUBLISHED / name).read_bytes())], None, WHY)
        import_truth(boards["sandbox"], DEFAULT_EDITION, sandbox_benchmark(), hidden=False, why=WHY)


def sandbox_benchmark() -> Benchmark:
    return make_benchmark(images=200, words=WORDS.split(","), train_images=1000, seed=1)
