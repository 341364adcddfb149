"""References as BibTeX."""

import re
from urllib.parse import quote, urlsplit

from leaderboard.models import Reference

from .tex import tex

VENUE_FIELDS = {
    "article": "journal",
    "inproceedings": "booktitle",
    "incollection": "booktitle",
    "book": "publisher",
    "phdthesis": "school",
    "mastersthesis": "school",
    "techreport": "institution",
}


def bib_entry(kind: str, key: str, fields: dict[str, str]) -> str:
    """The values are LaTeX already, which pybtex's writer would escape a second time."""
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{key},\n{lines}}}\n"


def _author(line: str) -> str:
    parts = [tex(part) for part in line.split(",")]
    # Braces keep whole what BibTeX would split: a team's name, an “and”, more commas than a name has.
    whole = (
        len(parts) not in (2, 3) or not all(parts) or re.search(r"\band\b", " ".join(parts), re.IGNORECASE)
    )
    return f"{{{tex(line)}}}" if whole and parts != ["others"] else ", ".join(parts)


def _verbatim(link: str) -> str:
    return quote(link, safe="%/:?#[]@!$&'()*+,;=<>")


def reference_bibtex(reference: Reference) -> str:
    host = (urlsplit(reference.url).hostname or "").removeprefix("www.")
    fields = {
        "author": " and ".join(_author(line) for line in reference.authors.splitlines() if tex(line)),
        # The inner braces keep the title's capitals.
        "title": f"{{{tex(reference.title)}}}",
        VENUE_FIELDS.get(reference.kind, "howpublished"): tex(reference.venue),
        "volume": tex(reference.volume),
        "number": tex(reference.number),
        "pages": "--".join(map(tex, re.split(r"\s*[-–]+\s*", reference.pages))),
        "address": tex(reference.address),
        "year": str(reference.year or ""),
        # BibTeX sorts and labels a work without authors by this, and some styles print it in their place.
        "key": "" if reference.authors else tex(host or reference.key),
        "doi": _verbatim(reference.doi),
        "url": _verbatim(reference.url),
    }
    is_web_page = reference.kind == Reference.Kind.MISC and not (reference.authors and reference.venue)
    if is_web_page and reference.url:
        # Only its link leads to it. Most styles leave out a url field, and the others would print both.
        fields["note" if reference.venue else "howpublished"] = rf"\url{{{fields.pop('url')}}}"
    return bib_entry(reference.kind, reference.key, fields)
