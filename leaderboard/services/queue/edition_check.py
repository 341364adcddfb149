"""Noticing that a file without image ids was meant for another edition, and has lost or gained a row."""

from collections.abc import Mapping

from leaderboard.core.truth_store import load_truth
from leaderboard.models import TruthVersion
from scoring.benchmarks.model import Catalog
from scoring.errors import UnclearEdition
from scoring.predictions import Predictions
from scoring.protocols import PROTOCOLS
from scoring.reading import nearly_fitting
from scoring.result import Result

# Editions that list their images alike differ by less than this factor.
CLEARLY_MORE = 1.1


def require_clear_edition(
    predictions: Predictions, result: Result, truths: Mapping[Catalog, TruthVersion]
) -> None:
    """Ask for the edition if the file nearly fits another, and its result speaks against the one it fits.

    Hidden labels have no say in this: the refusal would tell of them, and at no cost to the quota.
    """
    fitting = truths[predictions.catalog]
    nearly = [truths[catalog] for catalog in nearly_fitting(predictions, truths)]
    if fitting.hidden or not nearly:
        return
    # Orders that partly agree lift a strong model's file above chance, even on the wrong edition.
    enough = CLEARLY_MORE * _hits(result, fitting)
    if result.at_chance or any(_hits(result, other) > enough for other in nearly if not other.hidden):
        others = " or ".join(map(_described, nearly))
        raise UnclearEdition(
            f"The file has no image ids. Its shape fits edition {_described(fitting)}, where it scores at or "
            f"near chance, and nearly fits {others}. Has it lost or gained a row? Choose the edition and "
            "upload it again."
        )


def _described(truth: TruthVersion) -> str:
    return f"{truth.edition} ({truth.images:,} images)"


def _hits(result: Result, truth: TruthVersion) -> int:
    """How many true labels were assigned, with the first rows lined up or the last, whichever gives more."""
    protocol, benchmark = PROTOCOLS[result.protocol], load_truth(truth)
    labels, columns = protocol.truth_matrix(benchmark), protocol.catalog(benchmark).columns
    true = list(zip(labels.rows.tolist(), labels.words.tolist(), strict=True))
    assigned = dict(enumerate(result.assigned.values()))
    return max(
        sum(columns[column] in assigned.get(row + shift, ()) for row, column in true)
        for shift in {0, len(assigned) - truth.images}
    )
