"""BibTeX into references."""

import calendar
import html
import re
import unicodedata

from django.core.exceptions import ValidationError
from pybtex.database import Entry, Person
from pybtex.database.input.bibtex import Parser, month_names
from pybtex.exceptions import PybtexError
from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

from leaderboard.models import Reference

# Publishers' exports write `month=June` and `month=Sept`, which BibTeX itself does not define.
MACROS = {**month_names, **{name: name for name in [*calendar.month_name[1:], "Sept"]}}
VENUE_FIELDS = ("journal", "journaltitle", "booktitle", "school", "institution", "howpublished", "publisher")
# Crossref's titles carry these.
HTML_TAG = re.compile(r"</?(i|b|em|strong|sub|sup|scp|tt|mml:\w+)( [^<>]*)?>")

# pylatexenc would drop these macros together with their text.
_context = get_default_latex_context_db()
_fonts = [MacroTextSpec(name, discard=False) for name in ("texttt", "textsf", "textup", "textmd", "mbox")]
_context.add_context_category("fonts", macros=_fonts, prepend=True)


def plain(latex: str) -> str:
    latex = re.sub(r"\\?(&#?\w+;)", lambda entity: html.unescape(entity[1]), HTML_TAG.sub("", latex))
    # People leave these unescaped; LaTeX would take them for a comment, a column break and a formula.
    special = "%&$" if len(re.findall(r"(?<!\\)\$", latex)) % 2 else "%&"
    escaped = re.sub(rf"(?<!\\)([{special}])", r"\\\1", latex)
    try:
        text = LatexNodes2Text(_context).latex_to_text(escaped)
    except Exception as error:  # A macro without its arguments fails in many ways.
        raise ValidationError(
            f"The LaTeX in “{latex[:60]}” cannot be read. Write it as plain text."
        ) from error
    return " ".join(unicodedata.normalize("NFC", text).split())


def bare_doi(text: str) -> str:
    return re.sub(r"^(https?://(dx\.)?doi\.org/|doi:\s*)", "", text.strip(), flags=re.IGNORECASE)


def _name(person: Person) -> str:
    parts = (person.prelast_names + person.last_names, person.lineage_names, person.bibtex_first_names)
    # A comma inside braces, as in an institution's name, must not read as the one before a given name.
    return ", ".join(plain(" ".join(part)).replace(",", "") for part in parts if part)


def _reference(key: str, entry: Entry) -> Reference:
    fields = entry.fields
    kind = {"conference": "inproceedings"}.get(entry.type, entry.type)
    year = re.search(r"\d{4}", fields.get("year") or fields.get("date", ""))
    archive = fields.get("archiveprefix") or fields.get("eprinttype", "")
    preprint = fields.get("eprint", "") if archive.lower() == "arxiv" else ""
    venues = (plain(fields[name]) for name in VENUE_FIELDS if fields.get(name))
    return Reference(
        key=key,
        kind=kind if kind in Reference.Kind.values else Reference.Kind.MISC,
        authors="\n".join(map(_name, entry.persons.get("author") or entry.persons.get("editor", []))),
        venue=next(venues, preprint and f"arXiv:{preprint}"),
        year=int(year[0]) if year else None,  # type: ignore[misc]  # Validation names what is missing.
        doi=bare_doi(re.sub(r"[\\{}]", "", fields.get("doi", ""))),
        url=re.sub(r"\\url|[\\{}]", "", fields.get("url", ""))
        or (preprint and f"https://arxiv.org/abs/{preprint}"),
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


def problems_of(reference: Reference) -> list[str]:
    """Its key does not matter: an unusable one is replaced."""
    try:
        reference.clean_fields(exclude=["key", "added_by", "merged_into"])
    except ValidationError as error:
        return [
            f"The paper's {name}: {' '.join(text)}"
            if getattr(reference, name)
            else f"The paper has no {name}."
            for name, text in error.message_dict.items()
        ]
    return []
