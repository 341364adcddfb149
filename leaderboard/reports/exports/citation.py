"""How a paper cites a table: by an address that shows it as it stood on one day."""

from dataclasses import dataclass
from datetime import date
from urllib.parse import urlencode, urlsplit

from django.conf import settings

from leaderboard.models import Board
from leaderboard.reports.table_query import TableQuery

from .bib_entries import bib_entry
from .tex import tex


@dataclass(frozen=True)
class Citation:
    board: Board
    day: date
    url: str
    settled: bool
    """Whether the day is over, so that nothing more can join that day's table."""

    @property
    def key(self) -> str:
        return f"annoboard-{self.board.slug}-{self.day}"

    @property
    def day_in_words(self) -> str:
        return f"{self.day.day} {self.day:%B %Y}"

    @property
    def bibtex(self) -> str:
        fields = {
            "author": "{AnnoBoard}",
            "title": f"{{Results on {tex(self.board.title)}}}",
            "howpublished": tex(urlsplit(self.url).netloc),
            "note": f"Table as of {self.day_in_words}",
            "year": str(self.day.year),
            "url": self.url,
        }
        return bib_entry("misc", self.key, fields)


def cite_table(query: TableQuery, today: date) -> Citation:
    day = query.moment.date()
    address = query.board.get_absolute_url() + "?" + urlencode(query.dated_parameters, safe=":")
    return Citation(query.board, day, settings.SITE_URL + address, True)
