"""Many entries at once, for counting queries and for benchmarks."""

import itertools
import random
import uuid

from simple_history.utils import bulk_create_with_history

from leaderboard.core.audit import change, changing_tables, recording
from leaderboard.core.derived import derive
from leaderboard.models import Entry, Evaluation, Participant, Placing, Reference, Submission, User
from leaderboard.services.challenges import standings

from .making import make_result, make_user

REAL_RESULTS = 3
ENTRIES_PER_OWNER = ENTRIES_PER_PAPER = 10
_crowds = itertools.count(1)


def make_crowd(board, count, state="listed"):
    """`count` entries with owners, papers and history. If the board has truth, every other one is scored.

    The scored ones are copies of a few real evaluations, and have no stored file.
    """
    tag, draw = f"crowd{next(_crowds)}", random.Random(count)
    skills = [0.5 + n / REAL_RESULTS for n in range(REAL_RESULTS) if board.ready_editions]
    real = [make_result(make_user(), board, skill=skill).evaluation for skill in skills]
    with changing_tables():
        owners = User.objects.bulk_create(
            User(email=f"{tag}-{n}@example.org") for n in range(count // ENTRIES_PER_OWNER + 1)
        )
        papers = bulk_create_with_history(
            [_paper(f"{tag}-{n}", draw) for n in range(count // ENTRIES_PER_PAPER + 1)], Reference
        )
        entries = [
            Entry(
                board=board,
                state=state,
                origin="reported",
                method=f"Method {n}",
                owner=draw.choice(owners),
                authors=f"Team {n % 97}",
                ref=draw.choice(papers).key,
                description="A made-up method with a description of the usual length. " * 3,
                features=draw.choice(["ResNet-101", "TResNet-L", "Swin-L"]),
                input_size=draw.choice(["448", "576"]),
                outside_data=draw.choice([True, False, None]),
            )
            for n in range(count)
        ]
        if real:
            _score(entries[::2], real)
        for entry in entries:
            if entry.origin == "reported":
                entry.src, entry.printed = entry.ref, _printed(board, draw)
        derive(entries)
        return bulk_create_with_history(entries, Entry, batch_size=500, default_change_reason="Test")


def make_ranked_crowd(board, count):
    """Turns the board into a closed challenge, whose final entries are the scored ones of a crowd."""
    finals = [entry for entry in make_crowd(board, count) if entry.submission]
    with recording("Closed", None, "Test") as action:
        Placing.objects.bulk_create(
            Placing(board=board, entry=it, evaluation=it.evaluation, figure=it.main_figure) for it in finals
        )
        board.entries.filter(placing=None).update(main_figure=None)
        change(board, None, "Test", closes=action.when, ranked=action.when)
        entries = board.entries.all()
        Entry.history.bulk_history_create(entries, batch_size=500, update=True, default_date=action.when)


def make_participants(board, count, uploads):
    """People who take part in a running challenge, each with so many copies of a real result."""
    tag, real = f"crowd{next(_crowds)}", make_result(make_user(), board).evaluation
    with changing_tables():
        users = User.objects.bulk_create(User(email=f"{tag}-{n}@example.org") for n in range(count))
        Participant.objects.bulk_create(Participant(board=board, user=user) for user in users)
        _copy_results([real], [(user, f"Method {n}") for user in users for n in range(uploads)])
    standings.catch_up()


def _paper(key, draw):
    return Reference(key=key, title=f"Paper {key}", authors="Doe, J.\nRoe, R.", year=draw.randint(2000, 2025))


def _printed(board, draw):
    return {
        metric.key: metric.format(draw.randint(1, 12) if metric.is_count else draw.triangular(0, 0.7))
        for metric in board.protocol.metrics
        if not metric.derive
    }


def _score(entries, real):
    copies = _copy_results(real, [(entry.owner, entry.method) for entry in entries])
    for entry, evaluation in zip(entries, copies, strict=True):
        entry.origin, entry.attempts = "scored", 1
        entry.submission, entry.evaluation = evaluation.submission, evaluation


def _copy_results(real, owners_and_methods):
    """For each owner and method, a new submission's evaluation, which is a copy of a real one."""
    copied = (
        "truth",
        "scorer_version",
        "part",
        "exact_metrics",
        "retrieval",
        "statistics",
        "notices",
        "short",
    )
    evaluations = []
    for (owner, method), model in zip(owners_and_methods, itertools.cycle(real)):
        submission = Submission(
            owner=owner,
            board=model.submission.board,
            edition_id=model.truth.edition_id,
            method=method,
            filename="scores.npy",
            size=1,
            sha256=uuid.uuid4().hex * 2,
            status="scored",
        )
        values = {name: getattr(model, name) for name in copied}
        evaluations.append(Evaluation(submission=submission, sha256=submission.sha256, **values))
    # Foreign keys are checked at commit, so the evaluations can come before their submissions.
    Evaluation.objects.bulk_create(evaluations, batch_size=500)
    for evaluation in evaluations:
        evaluation.submission.evaluation_id = evaluation.submission.listed_evaluation_id = evaluation.pk
    Submission.objects.bulk_create([evaluation.submission for evaluation in evaluations], batch_size=500)
    return evaluations
