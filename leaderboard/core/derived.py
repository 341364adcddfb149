"""An entry's sortable fields, from its printed figures or its evaluation."""

from collections.abc import Sequence

from django.db.models import prefetch_related_objects

from leaderboard.models import Entry, Evaluation, Reference
from scoring.protocols import Protocol

from .disclosure import released_metrics

DERIVED = ("figures", "main_figure", "year", "edition", "short", "stale")


def reported_figures(protocol: Protocol, printed: dict[str, str]) -> dict[str, float]:
    figures = {
        m.key: (int if m.is_count else float)(printed[m.key]) for m in protocol.metrics if m.key in printed
    }
    for metric in protocol.metrics:
        if metric.derive and (value := metric.derive(figures)) is not None:
            # Rounding noise must not decide a tie, as between 0.20 / 0.30 and 0.24 / 0.24.
            figures[metric.key] = round(value, 12)
    return figures


def derive(entries: Sequence[Entry]) -> None:
    prefetch_related_objects(entries, "board")
    years = dict(Reference.objects.values_list("key", "year"))
    evaluations = (
        Evaluation.objects.select_related("truth__edition")
        .defer("statistics", "retrieval")
        .in_bulk([entry.evaluation_id for entry in entries if entry.evaluation_id])
    )
    for entry in entries:
        if entry.evaluation_id:
            evaluation = evaluations[entry.evaluation_id]
            edition = entry.edition = evaluation.truth.edition
            entry.figures = {
                key: value for key, value in released_metrics(evaluation).items() if value is not None
            }
            entry.short = evaluation.short
            entry.stale = (evaluation.truth_id, evaluation.scorer_version) != (
                edition.truth_id,
                edition.scorer_version,
            )
        else:
            entry.figures = reported_figures(entry.board.protocol, entry.printed)
        entry.main_figure = entry.figures.get(entry.board.protocol.main_metric)
        keys = [] if entry.anonymous else (entry.ref or entry.src).split()
        entry.year = min((years[key] for key in keys if key in years), default=entry.created.year)
