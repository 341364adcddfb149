"""The fields of an entry that follow from the others, stored so that the database can sort and filter."""

from collections.abc import Sequence
from typing import Any

from django.db.models import prefetch_related_objects

from leaderboard.models import Entry, Evaluation, Placing, Reference, Submission
from scoring.protocols import Protocol

from .disclosure import released_metrics, row_evaluation_id
from .projection import dating_keys

DERIVED = ("evaluation", "figures", "main_figure", "year", "edition", "part", "short", "stale")


def reported_figures(protocol: Protocol, printed: dict[str, str]) -> dict[str, float]:
    """A paper's figures as counts and shares, and those that follow from them where it printed none."""
    # Rounding noise must not decide a tie, as between the F1 of 0.20 and 0.30 and that of 0.24 and 0.24.
    figures = {
        metric.key: int(text) if metric.is_count else round(float(text) / metric.scale, 12)
        for metric in protocol.metrics
        if (text := printed.get(metric.key))
    }
    for metric in protocol.metrics:
        if metric.derive and metric.key not in figures and (value := metric.derive(figures)) is not None:
            figures[metric.key] = round(value, 12)
    return figures


def derive(entries: Sequence[Entry]) -> None:
    """Set the `DERIVED` fields, in a constant number of queries."""
    prefetch_related_objects(entries, "board")
    years = {key: year for key, year in Reference.objects.values_list("key", "year") if year}
    evaluations = _derive_scores([entry for entry in entries if entry.submission_id])
    placed = set(
        Placing.objects.filter(board__in={it.board_id for it in entries}).values_list("entry", flat=True)
    )
    for entry in entries:
        protocol = entry.board.protocol
        if not entry.submission_id:
            entry.figures = reported_figures(protocol, entry.printed)
        # The main figure is what ranks a row, and one that withholds words gets no rank.
        entry.main_figure = None if entry.short else entry.figures.get(protocol.main_metric)
        if entry.pk in placed and entry.main_figure is not None:
            # A challenge's final entries are ranked by their unrounded figures, which no table shows.
            entry.main_figure = evaluations[entry.evaluation_id].exact_metrics[protocol.main_metric]
        elif entry.board.ranked:
            entry.main_figure = None  # Baselines, and earlier and later entries, stand apart from them.
        keys = dating_keys(entry)
        entry.year = min((years[key] for key in keys if key in years), default=entry.created.year)


def _derive_scores(entries: Sequence[Entry]) -> dict[Any, Evaluation]:
    """Returns the evaluations that it has read, by id."""
    submissions = Submission.objects.select_related("board").in_bulk(
        [entry.submission_id for entry in entries]
    )
    ids = {row_evaluation_id(it, listed=listed) for it in submissions.values() for listed in (True, False)}
    light = Evaluation.objects.select_related("truth__edition").defer("statistics", "retrieval", "notices")
    evaluations = light.in_bulk(ids - {None})
    for entry in entries:
        submission = submissions[entry.submission_id]
        once_listed = evaluations[row_evaluation_id(submission, listed=True)]
        entry.edition, entry.short = once_listed.truth.edition, once_listed.short
        entry.stale = not once_listed.is_current
        # Until a challenge has closed, its table shows no more than the owners see in private.
        is_public = entry.is_listed and not submission.board.is_running
        entry.evaluation_id = row_evaluation_id(submission, listed=is_public)
        entry.part, entry.figures = "", {}
        if shown := evaluations.get(entry.evaluation_id):
            entry.part = shown.part
            entry.figures = {
                key: value for key, value in released_metrics(shown).items() if value is not None
            }
    return evaluations
