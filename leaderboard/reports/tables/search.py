"""Searching a table by method, submitter and set-up, and by its papers as people cite them."""

import re
from operator import attrgetter
from typing import Any

from anyascii import anyascii

from leaderboard.core.projection import public_entries
from leaderboard.models import Reference
from leaderboard.models.entries import SETUP, EntryQuerySet, cited_keys

from .snapshot import Snapshot

# A pasted title or citation brings its punctuation along, but a full stop within a word belongs to it.
WORD = re.compile(r'[^\s.,;:()\[\]"]+(?:\.[^\s.,;:()\[\]"]+)*')
# As in “Feng and Lavrenko”, “Guillaumin et al.” and “ResNet-101 at 448”.
LINKING_WORDS = {"and", "&", "et", "al", "at"}
# People know a venue by its initials, such as CVPR, which leave out “IEEE” and the small words.
INITIAL = re.compile(r"\b[A-Z](?=[a-z])")
_setup = attrgetter(*SETUP)


def matching_ids(entries: EntryQuerySet, search: str, snapshot: Snapshot) -> list[int]:
    """The entries whose public text has every word of the search, whatever its capitals and accents."""
    words = set(WORD.findall(_plain(search)))
    words = words - LINKING_WORDS or words
    # The databases cannot ignore accents without an extension, so the text is searched here.
    found = public_entries(entries, "description", "authors", "ref", "src", "year", *SETUP)
    papers = {key: _paper_text(paper) for key, paper in snapshot.references(cited_keys(found)).items()}
    texts = {entry.id: _entry_text(entry, papers) for entry in found}
    for word in words:
        texts = {pk: text for pk, text in texts.items() if word in text}
    # The database takes a sorted list in faster.
    return sorted(texts)


def _plain(text: str) -> str:
    return anyascii(text).lower()


def _paper_text(paper: Reference) -> str:
    venue = f"{paper.venue} {''.join(INITIAL.findall(paper.venue))}"
    return _plain(f"{paper.key} {paper.title} {paper.authors} {venue} {paper.year or ''}")


def _entry_text(entry: Any, papers: dict[str, str]) -> str:
    own = f"{entry.method} {entry.description} {entry.authors} {entry.year or ''} {' '.join(_setup(entry))}"
    return " ".join([_plain(own), *(papers.get(key, "") for key in cited_keys([entry]))])
