"""Adding and finding references."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils.crypto import get_random_string
from django.utils.text import slugify

from ..changes import change, changing_tables
from ..models import Entry, Reference, User

CORRECTABLE = ("title", "authors", "year", "venue", "volume", "number", "pages", "address", "doi", "url")


def cited_keys(values: Mapping[str, Any]) -> Iterator[str]:
    """The keys among an entry's values, and in its waiting edit."""
    yield from f"{values.get('ref', '')} {values.get('src', '')}".split()
    if values.get("proposed"):
        yield from cited_keys(values["proposed"])


def cited_publicly() -> QuerySet[Reference]:
    """The references that anybody may see: others could unmask an anonymous or unreviewed entry."""
    cited = Entry.objects.listed().filter(anonymous=False).values_list("ref", "src").distinct()
    named = Reference.objects.filter(key__in={key for ref, src in cited for key in f"{ref} {src}".split()})
    # A revert can bring back the key of a reference that has been merged.
    return Reference.objects.filter(pk__in=named.values(standing=Coalesce("merged_into", "id")))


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


def free_key(reference: Reference, ending: str = "") -> str:
    family = slugify(reference.authors.partition("\n")[0].partition(",")[0]).rpartition("-")[2].strip("_")
    stem = f"{family[:40] or 'paper'}{reference.year}{ending}"
    taken = {
        key.lower() for key in Reference.objects.filter(key__istartswith=stem).values_list("key", flat=True)
    }
    suffixes = itertools.chain(["", *"bcdefghijklmnopqrstuvwxyz"], (f"-{n}" for n in itertools.count(2)))
    return next(stem + suffix for suffix in suffixes if stem + suffix not in taken)


def add_reference(reference: Reference, by: User, entry: Entry) -> Reference:
    """The stored reference for a paper that a researcher names: one they can see already, or a new one.

    Other details for a paper that they added, and that `entry` cites, are a correction. That is stored anew,
    so that it is reviewed like any edit.
    """
    cited = {*cited_keys({"ref": entry.ref, "src": entry.src, "proposed": entry.proposed})}

    def is_corrected(stored: Reference) -> bool:
        given = (name for name in CORRECTABLE if getattr(reference, name))
        differs = any(getattr(reference, name) != getattr(stored, name) for name in given)
        return stored.added_by_id == by.pk and stored.key in cited and differs

    with changing_tables():
        known = Reference.objects.filter(Q(pk__in=cited_publicly()) | Q(added_by=by), merged_into=None)
        duplicate = find_duplicate(reference, itertools.filterfalse(is_corrected, known))
        # With the next free letter, a key would tell that an unseen paper of that author and year exists.
        key = free_key(reference, get_random_string(3, "bcdfghjklmnpqrstvwxz"))
        return duplicate or change(reference, by, "Added with an entry", key=key, added_by=by)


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
