"""How a paper cites a table: by an address that shows it as it stood at one time."""

from dataclasses import dataclass
from datetime import date, datetime
from hashlib import blake2b
from urllib.parse import urlencode

from django.conf import settings

from leaderboard.core.times import day_in_words
from leaderboard.reports.tables.query import TableQuery

from .bib_entries import bib_entry
from .tex import tex


def short_hash(text: str) -> str:
    return blake2b(text.encode(), digest_size=3).hexdigest()


@dataclass(frozen=True)
class Citation:
    name: str
    """A slug, for the BibTeX key."""
    title: str
    moment: datetime
    url: str

    @property
    def day(self) -> date:
        return self.moment.date()

    @property
    def day_in_words(self) -> str:
        return day_in_words(self.day)

    @property
    def key(self) -> str:
        """Different views need different keys, so a hash stands for whatever the name and day leave out."""
        key, parameters = f"annoboard-{self.name}-{self.day}", self.url.partition("?")[2]
        return key if parameters == f"as_of={self.day}" else f"{key}-{short_hash(parameters)}"

    @property
    def bibtex(self) -> str:
        fields = {
            "author": "{AnnoBoard}",
            "title": f"{{{tex(self.title)}}}",
            # Most styles leave out a url field, and every style prints this one.
            "howpublished": rf"\url{{{self.url}}}",
            "note": f"Table as of {self.day_in_words}",
            "year": str(self.day.year),
        }
        return bib_entry("misc", self.key, fields)


def cite_view(
    name: str, title: str, path: str, query: TableQuery, *, filtered: bool, **more: str
) -> Citation:
    """Rows that were ticked may lie outside the view's filters, so their citation is not `filtered`."""
    dated = query.dated_parameters
    parameters = {key: value for key, value in more.items() if value}
    parameters |= dated if filtered else {"as_of": dated["as_of"]}
    return Citation(
        name, title, query.moment, f"{settings.SITE_URL}{path}?{urlencode(parameters, safe=':,')}"
    )


def cite_table(query: TableQuery, *, filtered: bool = True) -> Citation:
    board = query.board
    return cite_view(
        board.slug, f"Results on {query.title}", board.get_absolute_url(), query, filtered=filtered
    )
