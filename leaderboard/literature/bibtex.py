"""BibTeX into references."""

import calendar
import re

from django.core.exceptions import ValidationError
from pybtex.database import Entry, Person
from pybtex.database.input.bibtex import Parser, month_names
from pybtex.exceptions import PybtexError
from pylatexenc.latex2text import LatexNodes2Text

from ..models import Reference

# Publishers' exports write `month=June` and `month=Sept`, which BibTeX itself does not define.
MACROS = {**month_names, **{name: name for name in [*calendar.month_name[1:], "Sept"]}}
VENUE_FIELDS = ("journal", "journaltitle", "booktitle", "school", "institution", "howpublished", "publisher")


def plain(latex: str) -> str:
    # People leave % and & unescaped; LaTeX would take them for a comment and a column break.
    escaped = re.sub(r"(?<!\\)([%&])", r"\\\1", latex)
    return " ".join(LatexNodes2Text().latex_to_text(escaped).split())


def bare_doi(text: str) -> str:
    return re.sub(r"^(https?://(dx\.)?doi\.org/|doi:\s*)", "", text.strip(), flags=re.IGNORECASE)


def _name(person: Person) -> str:
    parts = (person.prelast_names + person.last_names, person.lineage_names, person.bibtex_first_names)
    return ", ".join(plain(" ".join(part)) for part in parts if part)


def _reference(key: str, entry: Entry) -> Reference:
    fields = entry.fields
    kind = {"conference": "inproceedings"}.get(entry.type, entry.type)
    year = re.search(r"\d{4}", fields.get("year") or fields.get("date", ""))
    return Reference(
        key=key,
        kind=kind if kind in Reference.Kind.values else Reference.Kind.MISC,
        authors="\n".join(map(_name, entry.persons.get("author") or entry.persons.get("editor", []))),
        venue=next((plain(fields[name]) for name in VENUE_FIELDS if name in fields), ""),
        year=int(year[0]) if year else None,  # type: ignore[misc]  # Validation names what is missing.
        doi=bare_doi(fields.get("doi", "").replace("\\", "")),
        url=fields.get("url", "").replace("\\", ""),
        **{name: plain(fields.get(name, "")) for name in ("title", "volume", "number", "pages", "address")},
    )


def parse_bibtex(text: str) -> list[Reference]:
    """Unsaved, unvalidated references."""
    try:
        entries = Parser(macros=MACROS).parse_string(text).entries
        references = [_reference(key, entry) for key, entry in entries.items()]
    except (PybtexError, RecursionError) as error:
        raise ValidationError(f"This BibTeX cannot be read: {error}.") from error
    if not references:
        raise ValidationError("This holds no BibTeX entry. One starts like @article{key, …")
    return references
