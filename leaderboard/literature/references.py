"""Adding and finding references."""

import itertools
import re
from collections.abc import Iterable, Mapping

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.utils.text import slugify

from ..changes import change, changing_tables
from ..models import Entry, Reference, User


def cited_publicly() -> QuerySet[Reference]:
    """The references that anybody may see: others could unmask an anonymous or unreviewed entry."""
    cited = Entry.objects.listed().filter(anonymous=False).values_list("ref", "src").distinct()
    return Reference.objects.filter(key__in={key for ref, src in cited for key in f"{ref} {src}".split()})


def by_key(keys: Iterable[str]) -> dict[str, Reference]:
    found = Reference.objects.filter(key__in=set(keys)).select_related("merged_into")
    return {reference.key: reference.merged_into or reference for reference in found}


def fingerprints(reference: Reference) -> set[str]:
    """Two references that share one of these are taken for the same paper."""
    return {re.sub(r"\W", "", slugify(reference.title, allow_unicode=True)), reference.doi.lower()} - {""}


def find_duplicate(reference: Reference, among: Iterable[Reference]) -> Reference | None:
    marks = fingerprints(reference)
    # Different DOIs are different publications, such as a conference paper and its journal version.
    same = (other for other in among if not (other.doi and reference.doi) or other.doi.lower() in marks)
    return next((other for other in same if marks & fingerprints(other)), None)


def free_key(reference: Reference) -> str:
    family = slugify(reference.authors.partition("\n")[0].partition(",")[0]).rpartition("-")[2].strip("_")
    stem = f"{family[:40] or 'paper'}{reference.year}"
    taken = {
        key.lower() for key in Reference.objects.filter(key__istartswith=stem).values_list("key", flat=True)
    }
    suffixes = itertools.chain(["", *"bcdefghijklmnopqrstuvwxyz"], (f"-{n}" for n in itertools.count(2)))
    return next(stem + suffix for suffix in suffixes if stem + suffix not in taken)


def add_reference(reference: Reference, by: User) -> Reference:
    """The stored reference for a paper that a researcher names: one they can see already, or a new one."""
    with changing_tables():
        known = Reference.objects.filter(Q(pk__in=cited_publicly()) | Q(added_by=by), merged_into=None)
        duplicate = find_duplicate(reference, known)
        return duplicate or change(reference, by, "Added with an entry", key=free_key(reference), added_by=by)


def known_keys() -> dict[str, Reference]:
    """Every key, in lower case, with the reference that it stands for today."""
    references = Reference.objects.select_related("merged_into").only("key", "merged_into__key")
    return {reference.key.lower(): reference.merged_into or reference for reference in references}


def resolve_keys(typed: str, known: Mapping[str, Reference]) -> str:
    """Typed keys as an entry stores them."""
    keys = re.findall(r"[^\s,;]+", typed)
    if unknown := [key for key in keys if key.lower() not in known]:
        raise ValidationError(
            f"No reference has the key {' or '.join(unknown)}. Add it under References first."
        )
    return " ".join(dict.fromkeys(known[key.lower()].key for key in keys))
