"""What the worker does for a challenge: it keeps the running table up to date, and makes the final ranking.

Each participant has one entry in the board's ordinary table. While the challenge runs, that entry stands for
their best upload and shows its feedback figures. At closing it turns to their final upload and its held-back
figures, and a `Placing` fixes its place in the final ranking.
"""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from leaderboard.core.audit import change, changing_tables, recording
from leaderboard.core.disclosure import released_verdicts
from leaderboard.models import Board, Entry, Evaluation, Participant, Placing, Submission
from leaderboard.services.lifecycle import Transition, apply

from .participants import Choice, choices_of, entered_uploads

CLOSED = "The challenge has closed"


def catch_up() -> None:
    """Bring running tables up to date, close the challenges that are due, and test their leaders."""
    for board in Board.objects.challenges().filter(ranked=None):
        _update_table(board)
        if _is_due(board):
            _close(board)
    for board in Board.objects.filter(ranked__isnull=False):
        _test_leader(board)


def _behind(board: Board) -> list[Choice]:
    """The choices that the table does not show yet. An entry that a curator has set aside stays as it is."""
    participants = board.participants.filter(Q(entry=None) | Q(entry__state=Entry.State.LISTED))
    shown = dict(participants.values_list("pk", "entry__submission"))
    return [it for it in choices_of(board, participants) if shown.get(it.participant.pk) != it.best]


def _update_table(board: Board) -> None:
    # Asked without the lock first, since taking it outdates every cached page.
    if not _behind(board):
        return
    with changing_tables():
        board.refresh_from_db()
        behind = _behind(board) if board.is_running else []
        entries = _entries_for(behind, [choice.best for choice in behind])
        new, stored = [it for it in entries if not it.pk], [it for it in entries if it.pk]
        for alike in (new, stored):
            apply(Transition.ENTER, alike, None, "Its participant's best upload")
        for choice, entry in zip(behind, entries, strict=True):
            Participant.objects.filter(pk=choice.participant.pk).update(entry=entry)


def _entries_for(choices: list[Choice], submission_ids: list[UUID]) -> list[Entry]:
    """Each participant's entry, turned to the upload with that id but not saved."""
    stored = Entry.objects.select_related("submission").in_bulk([it.participant.entry_id for it in choices])
    submissions, entries = Submission.objects.in_bulk(submission_ids), []
    for choice, pk in zip(choices, submission_ids, strict=True):
        participant, submission = choice.participant, submissions[pk]
        entry = stored.get(participant.entry_id) or Entry(
            board_id=participant.board_id,
            origin=Entry.Origin.SCORED,
            owner_id=participant.user_id,
            authors=participant.name,
        )
        # It goes by its upload's name, unless somebody has given it another.
        if not entry.submission or entry.method == entry.submission.method:
            entry.method = submission.method
        entry.submission, entry.attempts = submission, choice.uploads
        entries.append(entry)
    return entries


def _is_scoring(board: Board) -> bool:
    """Whether an upload that was accepted in time still waits for its result under the latest truth."""
    # A job outlasts its score by the time that the paired test's statistics take.
    pending = entered_uploads(board).filter(Q(status__in=Submission.PENDING) | Q(job__isnull=False))
    return pending.exists() or board.editions.exclude(next_truth=None).exists()


def _is_due(board: Board) -> bool:
    return board.is_running and board.has_closed(timezone.now()) and not _is_scoring(board)


def _close(board: Board) -> None:
    with recording("Closed", None, CLOSED) as action:
        board = board.locked()
        if not _is_due(board):
            return
        _update_table(board)
        choices = choices_of(board, board.participants.exclude(entry=None))
        entries = _entries_for(choices, [choice.final for choice in choices])
        Placing.objects.bulk_create(_placings(board, entries))
        change(board, None, CLOSED, ranked=action.when)
        apply(Transition.LIST_FINAL, entries, None, CLOSED)
        # These get their place if a curator restores them.
        apply(
            Transition.RESCORE, [entry for entry in entries if entry.state in Entry.SET_ASIDE], None, CLOSED
        )
        others = Entry.objects.filter(board=board, placing=None)
        apply(Transition.LEAVE_OUT, others.filter(participant__isnull=False), None, "It has no valid upload")
        apply(Transition.RESCORE, others, None, CLOSED)


def _placings(board: Board, entries: list[Entry]) -> list[Placing]:
    """For entries that have their final upload, but still the figure that the running table showed."""
    finals = [entry.submission.listed_evaluation_id if entry.submission else None for entry in entries]
    ranked = Evaluation.objects.filter(pk__in=finals, short=False).values_list("pk", "exact_metrics")
    figures: dict[int | None, float | None] = {
        pk: metrics[board.protocol.main_metric] for pk, metrics in ranked
    }
    return [
        Placing(
            board=board,
            entry=entry,
            evaluation_id=final,
            figure=figures.get(final),
            feedback_figure=entry.main_figure,
        )
        for entry, final in zip(entries, finals, strict=True)
    ]


def _test_leader(board: Board) -> None:
    """Test the leader against each entry close behind it, once. A curator's verdict can bring new pairs."""
    standing = Entry.objects.filter(pk=OuterRef("entry_id"), state=Entry.State.LISTED)
    leaders = list(board.placings.filter(Exists(standing)).exclude(figure=None)[: Placing.LEADERS])
    if not leaders:
        return
    leader, *rivals = leaders
    untested = [rival for rival in rivals if str(rival.entry_id) not in leader.tests]
    if tests := {str(rival.entry_id): _tells_apart(board, leader, rival) for rival in untested}:
        with changing_tables():
            leader.refresh_from_db()
            leader.tests |= tests
            leader.save(update_fields=["tests"])


def _tells_apart(board: Board, *pair: Placing) -> bool | None:
    """None if the two cannot be tested, as when they are of different editions."""
    tested = released_verdicts(board.protocol_key, [it.evaluation for it in pair if it.evaluation])
    verdict = next(iter(tested.values()), {}).get(board.protocol.main_metric)
    return verdict.significant if verdict else None
