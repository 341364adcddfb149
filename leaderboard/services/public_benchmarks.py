"""Opening the boards whose labels are public, from the command line or by the worker."""

from dataclasses import dataclass, replace
from pathlib import Path

from leaderboard.core.background import background
from leaderboard.core.errors import Refusal
from leaderboard.models import Board, Task, User
from leaderboard.models.boards import DEFAULT_EDITION
from scoring.benchmarks.public import PUBLIC_BENCHMARKS
from scoring.errors import DownloadError

from .literature.seed import published_board
from .truth import editions

# A benchmark that is not named here is the default edition of the board with its name.
EDITIONS = {
    "corel5k-eccv2002": ("corel5k", "eccv2002"),
    "corel5k-inria": ("corel5k", "inria"),
    "iaprtc12": ("iaprtc12", "inria"),
    "espgame": ("espgame", "inria"),
}


@dataclass(frozen=True)
class Place:
    """Where a public benchmark belongs on this site."""

    name: str
    board: Board | None
    """None if a curator has deleted it."""
    edition_name: str

    @property
    def is_filled(self) -> bool:
        return self.board is not None and editions.find_edition(self.board, self.edition_name) is not None

    @property
    def title(self) -> str:
        return f"Fetching {self.name}"

    @property
    def last_fetch(self) -> Task | None:
        return fetch_in_background.tasks().filter(title=self.title).first()


def place_of(name: str) -> Place:
    slug, edition_name = EDITIONS.get(name, (name, DEFAULT_EDITION))
    return Place(name, published_board(slug, PUBLIC_BENCHMARKS[name].protocol), edition_name)


def fetch(place: Place, folder: Path | None = None, origin: str | None = None, by: User | None = None) -> str:
    """Import the benchmark as public truth, and say what was done."""
    if not place.board:
        return f"{place.name}: this site has no board for it."
    # A curator may have corrected the labels since they were first fetched.
    if place.is_filled:
        return f"{place.board.slug}, edition {place.edition_name}: already here."
    benchmark, why = PUBLIC_BENCHMARKS[place.name].fetch(folder, origin), "Fetched from its public source"
    prepared = editions.prepare(place.board, place.edition_name, benchmark, hidden=False)
    # Nor do they replace labels that a curator has uploaded during the download.
    return editions.describe(editions.apply(place.board, replace(prepared, replaces=None), by, why))


@background()
def fetch_in_background(name: str, user_id: int) -> str:
    try:
        return fetch(place_of(name), by=User.objects.filter(pk=user_id).first())
    except DownloadError as error:
        raise Refusal(str(error)) from error


def start_fetching(place: Place, by: User) -> None:
    if place.board and not place.is_filled and not ((task := place.last_fetch) and task.is_pending):
        fetch_in_background.defer(place.title, by, name=place.name, user_id=by.pk)
