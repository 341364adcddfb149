"""A list of authors, typed or from BibTeX, as a reference stores it: one a line, as “Family, Given”."""

import re

from django.core.exceptions import ValidationError
from pybtex.bibtex.utils import split_tex_string
from pybtex.database import Person
from pybtex.exceptions import PybtexError

from .latex import plain

BETWEEN_PEOPLE = r"\s+(?:(?i:and)|\\?&)\s+|[;；、]"
# The semicolon in “M&uuml;ller” parts nobody.
ENTITY = re.compile(r"\\?&#?\w+;")
INITIALS = re.compile(r"([^\W\d_](\.|\b)[ -]*)+")
STARTS_WITH_INITIAL = re.compile(r"[^\W\d_]\.")
# “Chan AB” and “Chan A.B.” end in initials, while “Wei LI” and “Andrew NG” end in a family name.
ENDS_IN_INITIALS = re.compile(r".+ (([^\W\d_]\.-?)+|[A-Z](\.[A-Z])?|(?!NG|AN|OH)[A-Z][B-DF-HJ-NP-TW-Z]\.?)")
PARTICLE = re.compile(r"(Van|Von|De|Del|Della|Di|Da|Du|Le|La) ")
SUFFIX = re.compile(r"[JS]r\.?|II|III|IV")
# A Chinese or Korean name is written without a space.
EAST_ASIAN_NAME = re.compile(r"[\u3400-\u9fff\uac00-\ud7af]{2,}")
BIBLATEX_PART = re.compile(r"([a-z-]+)\s*=\s*(.*)")


def author_lines(text: str, *, bibtex: bool = False) -> str:
    """Raises ValidationError where the text has two readings.

    People who type put commas between authors, but in `bibtex` a lone comma follows a family name.
    """
    text = ENTITY.sub(lambda entity: plain(entity[0]), text).replace("，", ",")
    text = re.sub(r",?(^| )et al\.?$", " and others", " ".join(text.split()))
    try:
        groups = [parts for piece in _split(text, BETWEEN_PEOPLE) if (parts := _split(piece, ","))]
        family_first = sum(len(parts) == 2 for parts in groups) > 1
        people = [person for parts in groups for person in _people(parts, family_first, bibtex)]
        return "\n".join(filter(None, map(_line, people)))
    except (PybtexError, RecursionError) as error:
        raise ValidationError("The authors cannot be read. Check their braces.") from error


def authors_as_typed(lines: str) -> str:
    """Stored authors on one line, which `author_lines` reads back as they are."""

    def whole(line: str) -> str:
        family, comma, given = line.partition(",")
        return f"{{{family}}}{comma}{given}" if " " in family or EAST_ASIAN_NAME.fullmatch(family) else line

    return "; ".join(map(whole, lines.splitlines()))


def _split(text: str, separator: str) -> list[str]:
    """Braces keep a name whole."""
    return [part for part in split_tex_string(text, separator) if part]


def _people(parts: list[str], family_first: bool, bibtex: bool) -> list[Person]:
    """The people between two “and”. `family_first` says that the list has several names with one comma."""
    if all(BIBLATEX_PART.fullmatch(part) for part in parts):
        return [_biblatex_person(parts)]
    if len(parts) == 1:
        return [_given_first(parts[0])]
    if len(parts) == 3 and (suffix := next(filter(SUFFIX.fullmatch, parts[1:]), None)):
        parts.remove(suffix)
        return [Person(f"{parts[0]}, {suffix}, {parts[1]}")]
    if len(parts) == 2 and SUFFIX.fullmatch(parts[1]):
        return [_given_first(" ".join(parts))]
    if len(parts) % 2 == 0 and all(INITIALS.fullmatch(given) for given in parts[1::2]):
        return [Person(f"{family}, {given}") for family, given in zip(parts[::2], parts[1::2], strict=True)]
    # In “Smith J., Jones B.”, what stands before the comma is no family name.
    if all(map(ENDS_IN_INITIALS.fullmatch, parts)):
        raise _unclear_family_name(parts[0])
    if len(parts) == 2 and not _are_two_people(parts, family_first, bibtex):
        return [Person(", ".join(parts))]
    if not all(map(_could_be_whole_name, parts)):
        raise ValidationError(
            f"It is unclear how many authors “{', '.join(parts)}” names. Put “and” between them."
        )
    return [_given_first(part) for part in parts]


def _could_be_whole_name(text: str) -> bool:
    words = _split(text, r"[\s~]+")
    return bool(EAST_ASIAN_NAME.fullmatch(text)) or (len(words) > 1 and not text.endswith("."))


def _are_two_people(parts: list[str], family_first: bool, bibtex: bool) -> bool:
    """“Ada Byron, Alan Turing” is two people; “Byron, Ada” and “van Gool, Luc Jan” are one."""
    first = parts[0]
    if not all(map(_could_be_whole_name, parts)) or first[0].islower() or PARTICLE.match(first):
        return False
    if STARTS_WITH_INITIAL.match(first):
        return True
    if bibtex and not family_first and not EAST_ASIAN_NAME.fullmatch(first):
        raise ValidationError(
            f"“{', '.join(parts)}” could be one author or two. Put “and” between two, "
            f"or write the family name of one as {{{first}}}."
        )
    return not family_first


def _given_first(name: str) -> Person:
    """As in BibTeX, the family name starts at the first word in lower case, or else is the last word."""
    rest, _, last = name.rpartition(" ")
    if rest and SUFFIX.fullmatch(last):
        person = _given_first(rest)
        person.lineage_names = [last]
        return person
    if ENDS_IN_INITIALS.fullmatch(name):
        raise _unclear_family_name(name)
    return Person(name)


def _unclear_family_name(name: str) -> ValidationError:
    return ValidationError(
        f"It is unclear which part of “{name}” is the family name. Write each author as “Family, Given”."
    )


def _biblatex_person(parts: list[str]) -> Person:
    """From “family=Maaten, given=Laurens, prefix=van der”."""
    named = {key.strip(): value for key, _, value in (part.partition("=") for part in parts)}
    return Person(
        first=named.get("given") or named.get("given-i", ""),
        prelast=named.get("prefix", ""),
        last=named.get("family", ""),
        lineage=named.get("suffix", ""),
    )


def _line(person: Person) -> str:
    parts = (person.prelast_names + person.last_names, person.lineage_names, person.bibtex_first_names)
    # A comma inside braces, as in an institution's name, must not read as the one before a given name.
    return ", ".join(plain(" ".join(part)).replace(",", "") for part in parts if part)
