"""Giving a board its truth, correcting it, and opening, closing and removing editions.

Labels are parsed, divided and stored by `prepare`, under no lock. `apply` then only writes a few rows.
"""

import secrets
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from django.core.files.storage import default_storage

from leaderboard.core.audit import change, recording, remove
from leaderboard.core.background import background
from leaderboard.core.errors import Refusal
from leaderboard.core.truth_store import StoredTruth, load_truth, store_truth
from leaderboard.models import Board, Edition, Entry, Submission, Task, TruthVersion, User
from leaderboard.services.queue import rescoring
from scoring.benchmarks.model import Benchmark

from .parts import divide, following, other_hidden, require_may_hold_back

CHANGED_MEANWHILE = (
    "The truth of this dataset has changed meanwhile, so nothing was done. Look at it, and start again."
)
CHALLENGE_RUNS = (
    "Its challenge is running, and some of its images would change their part. Set the share on its own "
    "Truth page, or once it has closed."
)


@dataclass(frozen=True)
class Prepared:
    """Truth that is stored, and not yet in effect."""

    edition_name: str
    hidden: bool
    stored: StoredTruth
    replaces: int | None
    """The id of the edition's latest version when this was prepared."""
    newly_held_back: int
    """How many images it takes out of the feedback part."""
    beside: list[int] | None = None
    """The ids of the dataset's other hidden truth, if its parts rely on these staying as they are."""


def find_edition(board: Board, name: str) -> Edition | None:
    return Edition.objects.with_truth().filter(board__slug=board.slug, name__iexact=name).first()


def prepare(
    board: Board,
    name: str,
    benchmark: Benchmark,
    *,
    hidden: bool,
    feedback: float | None = None,
    leads: bool = False,
) -> Prepared:
    """`feedback` is the share of the feedback part; None keeps the edition's parts, or takes the default.

    With `leads`, the parts are not bound by those of other editions, which the caller must bring into line.
    """
    board.protocol.catalog(benchmark)  # Refuses labels that the protocol cannot use.
    edition, moved, beside = find_edition(board, name), 0, None
    if hidden:
        others = other_hidden(board, edition)
        beside = [version.pk for version in others]
        benchmark, moved = divide(benchmark, board, edition, feedback, others, leads=leads)
        require_may_hold_back(edition, moved)
    elif feedback:
        raise Refusal("Public truth has no feedback part. Keep the truth hidden, or give no share.")
    else:
        benchmark = replace(benchmark, feedback=None)
    name, replaces = (edition.name, edition.latest.pk) if edition else (name, None)
    return Prepared(name, hidden, store_truth(benchmark), replaces, moved, beside)


def is_applied(board: Board, prepared: Prepared) -> bool:
    edition = find_edition(board, prepared.edition_name)
    wanted = prepared.stored.sha256, prepared.hidden
    return edition is not None and (edition.latest.sha256, edition.latest.hidden) == wanted


def turns_review_on(board: Board, prepared: Prepared) -> bool:
    """Listing is how held-back labels are asked about, so a board's first hidden truth brings review."""
    was_hidden = TruthVersion.objects.filter(edition__board=board, hidden=True).exists()
    return prepared.hidden and not was_hidden and not board.review


def apply(board: Board, prepared: Prepared, by: User | None, why: str) -> Edition:
    """Make it the edition's truth, once the stored files have been rescored. A repeat changes nothing."""
    fields, hidden = asdict(prepared.stored), prepared.hidden
    if not default_storage.exists(TruthVersion(**fields).path):
        raise Refusal("This preview has expired. Upload the labels again.")
    with recording("Changed the truth", by, why):
        # No upload is accepted while its board is locked.
        if not Board.objects.select_for_update(no_key=True).filter(pk=board.pk).first():
            raise Refusal("The board has been deleted.")
        edition = find_edition(board, prepared.edition_name)
        if edition and is_applied(board, prepared):
            return edition
        latest, beside = edition and edition.latest.pk, [each.pk for each in other_hidden(board, edition)]
        if latest != prepared.replaces or prepared.beside not in (None, beside):
            raise Refusal(CHANGED_MEANWHILE)
        require_may_hold_back(edition, prepared.newly_held_back)
        if turns_review_on(board, prepared):
            change(board, by, why, review=True)
        edition = edition or change(Edition(board=board, name=prepared.edition_name), by, why)
        fields["name"] = secrets.token_hex(6) if hidden else prepared.stored.sha256[:12]
        truth, _ = edition.versions.get_or_create(
            sha256=prepared.stored.sha256, hidden=hidden, defaults=fields
        )
        rescoring.start(truth, by, why)
    edition.refresh_from_db()
    return edition


def import_truth(
    board: Board,
    name: str,
    benchmark: Benchmark,
    *,
    hidden: bool,
    feedback: float | None = None,
    by: User | None = None,
    why: str,
) -> Edition:
    return apply(board, prepare(board, name, benchmark, hidden=hidden, feedback=feedback), by, why)


def describe(edition: Edition) -> str:
    truth = edition.latest
    parts = f" {truth.feedback_images:,} of the images give feedback." if truth.feedback_images else ""
    return (
        f"{edition.board.slug}, edition {edition.name}: {truth.images:,} test images, {truth.words:,} words, "
        f"{truth.visibility} truth, version {truth}.{parts}"
        + (" It takes effect once a worker has rescored the stored files." if edition.next_truth else "")
    )


def use_labels(
    version: TruthVersion, by: User, why: str, *, hidden: bool, feedback: float | None = None, seen: int
) -> Task:
    """Have a worker bring a stored version's labels back, with the edition's present parts.

    A new share for hidden truth also moves its images in the dataset's other hidden editions.
    `seen` is the id of the edition's latest version as the curator saw it.
    """
    title = f"Changing the truth of {version.edition.board}"
    choices = {"why": why, "hidden": hidden, "feedback": feedback, "seen": seen}
    return apply_stored.defer(title, by, version_id=version.pk, user_id=by.pk, **choices)


@background()
def apply_stored(
    version_id: int, user_id: int, why: str, hidden: bool, feedback: float | None, seen: int
) -> str:
    if not (version := TruthVersion.objects.filter(pk=version_id).first()):
        raise Refusal("The edition has been removed.")
    board, labels = version.edition.board, replace(load_truth(version), feedback=None)
    leads = hidden and version.hidden and feedback is not None
    prepared = prepare(board, version.edition.name, labels, hidden=hidden, feedback=feedback, leads=leads)
    steps = [(board, replace(prepared, replaces=seen))]
    if leads:
        steps += _followers(TruthVersion(edition=version.edition, hidden=True, **asdict(prepared.stored)))
    by = User.objects.filter(pk=user_id).first()
    with recording("Changed the truth", by, why):
        return " ".join(describe(apply(*step, by, why)) for step in steps)


def _followers(leader: TruthVersion) -> Iterator[tuple[Board, Prepared]]:
    """What gives the dataset's other hidden editions the leader's parts, for those that lack them."""
    for version in other_hidden(leader.edition.board, leader.edition):
        if not (labels := following(version, leader)):
            continue
        edition, board = version.edition, version.edition.board
        share = 0 if labels.feedback is None else None
        try:
            if board.is_running and board != leader.edition.board:
                raise Refusal(CHALLENGE_RUNS)
            prepared = prepare(board, edition.name, labels, hidden=True, feedback=share, leads=True)
        except Refusal as refusal:
            raise Refusal(f"{board}, edition {edition}: {refusal.message}") from refusal
        yield board, replace(prepared, replaces=version.pk, beside=None)


def is_being_hidden(edition: Edition) -> bool:
    """Whether a curator has asked for that, and a worker has yet to do it."""
    pending = apply_stored.tasks().filter(status=Task.Status.PENDING, arguments__hidden=True)
    return pending.filter(arguments__seen=edition.latest.pk).exists()


def hidden_on_return(version: TruthVersion) -> bool:
    """Going back makes nothing public: labels are hidden if they were when last used, or the edition is."""
    edition = version.edition
    # Every version is first recorded as the next one.
    uses = edition.history.filter(next_truth__labels_sha256=version.labels_sha256).order_by("-history_id")
    last_hidden = uses.values_list("next_truth__hidden", flat=True).first()
    return edition.latest.hidden or last_hidden is not False


def rescore(edition: Edition, by: User, why: str) -> None:
    """Try again every stored file that has no score under the latest truth."""
    with recording("Started rescoring", by, why):
        edition.refresh_from_db()
        rescoring.start(edition.latest, by, why)


def set_open(edition: Edition, by: User, why: str, *, is_open: bool) -> None:
    """A closed edition keeps its rows, and takes no uploads."""
    with recording("Opened" if is_open else "Closed", by, why):
        edition.refresh_from_db()
        if edition.is_open != is_open:
            change(edition, by, why, is_open=is_open)


def is_used(edition: Edition) -> bool:
    """Whether a result, a past table or an upload that waits to be scored depends on it."""
    return (
        edition.submissions.filter(status=Submission.Status.SCORED).exists()
        or rescoring.awaited_uploads(edition).exists()
        or Entry.history.filter(edition=edition).exists()
    )


def remove_edition(edition: Edition, by: User, why: str) -> None:
    with recording("Deleted", by, why):
        if not Edition.objects.select_for_update().filter(pk=edition.pk).first():
            return
        if is_used(edition):
            raise Refusal(
                "Files have been uploaded to this edition, so it cannot be removed. Close it instead."
            )
        edition.submissions.update(edition=None)
        change(edition, by, why, truth=None, next_truth=None)
        edition.versions.all().delete()
        remove(edition, by, why)
