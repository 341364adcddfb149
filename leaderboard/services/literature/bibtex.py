"""BibTeX and biblatex entries as references."""

import calendar
import re
from collections.abc import Mapping

from django.core.exceptions import ValidationError
from pybtex.database import Entry
from pybtex.database.input.bibtex import Parser, month_names
from pybtex.exceptions import PybtexError

from leaderboard.models import Reference

from .authors import author_lines
from .latex import plain

Kind = Reference.Kind
# Publishers' exports write `month=June` and `month=Sept`, which BibTeX itself does not define.
MACROS = {**month_names, **{name: name for name in [*calendar.month_name[1:], "Sept"]}}
OTHER_KINDS = {"conference": Kind.INPROCEEDINGS, "inbook": Kind.INCOLLECTION, "report": Kind.TECHREPORT}
VENUE_FIELDS = ("journal", "journaltitle", "booktitle", "school", "institution", "howpublished", "publisher")


def parse_bibtex(text: str) -> list[Reference]:
    """Unsaved references, which `problems_of` can check."""
    try:
        entries = Parser(macros=MACROS, person_fields=()).parse_string(_without_comments(text)).entries
    except PybtexError as error:
        raise ValidationError(f"This BibTeX cannot be read: {error}.") from error
    if not entries:
        raise ValidationError("This holds no BibTeX entry. One starts like @article{key, …")
    references, problems = [], []
    for key, entry in entries.items():
        try:
            references.append(_reference(key, entry))
        except ValidationError as error:
            problems += [f"{key}: {message}" for message in error.messages]
    if problems:
        raise ValidationError(problems)
    return references


def _without_comments(text: str) -> str:
    """BibTeX itself knows no comments. Inside a field's value, a % is text."""
    lines, depth, quoted = [], 0, False
    for line in text.splitlines():
        end = len(line)
        for sign in re.finditer(r'[{}"%]', line):
            if sign[0] == "%" and depth <= 1 and not quoted:
                end = sign.start()
                break
            depth += {"{": 1, "}": -1}.get(sign[0], 0)
            quoted ^= sign[0] == '"' and depth == 1
        lines.append(line[:end])
    return "\n".join(lines)


def _reference(key: str, entry: Entry) -> Reference:
    fields = entry.fields

    def first_of(*names: str) -> str:
        return next(filter(None, map(fields.get, names)), "")

    year = re.search(r"\d{4}", first_of("year", "date"))
    preprint = first_of("eprint") if first_of("archiveprefix", "eprinttype").lower() == "arxiv" else ""
    url = first_of("url")
    if linked := re.fullmatch(r"\\url\{.*\}", first_of("howpublished")):
        url = url or linked[0]
        del fields["howpublished"]
    # A note may say anything, so it counts only if it is one usable link.
    if linked := re.fullmatch(r"\\url\{https?://[^\s{}]+\}", first_of("note")):
        url = url or linked[0]
    return Reference(
        key=key,
        kind=_kind(entry.type, fields),
        title=": ".join(filter(None, [plain(first_of("title")), plain(first_of("subtitle"))])),
        authors=author_lines(first_of("author", "editor"), bibtex=True),
        year=int(year[0]) if year else None,
        venue=plain(first_of(*VENUE_FIELDS, "eventtitle")) or (preprint and f"arXiv:{preprint}"),
        volume=plain(first_of("volume")),
        number=plain(first_of("number", "issue")),
        pages=plain(first_of("pages")),
        address=plain(first_of("address", "location")),
        doi=bare_doi(_verbatim(first_of("doi"))),
        url=_verbatim(url) or (preprint and f"https://arxiv.org/abs/{preprint}"),
    )


def _kind(name: str, fields: Mapping[str, str]) -> str:
    if name == "thesis":
        degree = fields.get("type", "").lower()
        if re.search(r"ph\.? ?d|doctor|dissertation", degree):
            return Kind.PHDTHESIS
        return Kind.MASTERSTHESIS if re.search(r"master|mathesis|m\.?sc", degree) else Kind.THESIS
    return name if name in Kind.values else OTHER_KINDS.get(name, Kind.MISC)


def _verbatim(link: str) -> str:
    return re.sub(r"\\url|[\\{}]", "", re.sub(r"\\textunderscore\s*", "_", link))


def bare_doi(text: str) -> str:
    return re.sub(r"^(https?://(dx\.)?doi\.org/|doi:\s*)", "", text.strip(), flags=re.IGNORECASE)


def problems_of(reference: Reference) -> list[str]:
    """What keeps a paper from being stored. Its key does not matter: an unusable one is replaced."""
    try:
        reference.full_clean(exclude=["key", "added_by", "merged_into"])
    except ValidationError as error:
        return [
            f"The paper's {name}: {' '.join(text)}"
            if getattr(reference, name)
            else f"The paper has no {name}."
            for name, text in error.message_dict.items()
        ]
    return []
