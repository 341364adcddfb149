"""Adding and finding references."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils.crypto import get_random_string
from django.utils.text import slugify

from leaderboard.core.audit import change, change_entries, changing_tables
from leaderboard.core.errors import Refusal
from leaderboard.models import Entry, Reference, User
from scoring.protocols import PROTOCOLS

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


def current_references() -> QuerySet[Reference]:
    return Reference.objects.filter(merged_into=None)


def add_references(references: Iterable[Reference], by: User, why: str) -> list[tuple[Reference, bool]]:
    """Each paper as it is stored, and whether it is new. A key is kept if it is usable and free."""
    outcomes = []
    with changing_tables():
        known = _by_fingerprint(current_references())
        for reference in references:
            duplicate = _duplicate(reference, known)
            if not duplicate:
                key = reference.key if _is_usable(reference.key) else free_key(reference)
                change(reference, by, why, key=key, added_by=by)
                for mark in fingerprints(reference):
                    known[mark].append(reference)
            outcomes.append((duplicate or reference, not duplicate))
    return outcomes


def _is_usable(key: str) -> bool:
    try:
        Reference._meta.get_field("key").clean(key, None)
    except ValidationError:
        return False
    # BibTeX takes keys that differ in letter case alone for one.
    return not Reference.objects.filter(key__iexact=key).exists()


def _by_fingerprint(references: Iterable[Reference]) -> dict[str, list[Reference]]:
    index = defaultdict(list)
    for reference in references:
        for mark in fingerprints(reference):
            index[mark].append(reference)
    return index


def _duplicate(reference: Reference, index: dict[str, list[Reference]]) -> Reference | None:
    alike = (other for mark in fingerprints(reference) for other in index[mark] if other is not reference)
    return find_duplicate(reference, alike)


def duplicated() -> list[int]:
    """The ids of references that share their DOI or title with another."""
    references = list(current_references().only("title", "doi"))
    index = _by_fingerprint(references)
    return [reference.pk for reference in references if _duplicate(reference, index)]


def edit_reference(reference: Reference, by: User, why: str, **values: object) -> None:
    with changing_tables():
        change(reference, by, why, **values)
        if "year" in values:
            change_entries(list(Entry.objects.citing([reference.key])), by, f"Year of {reference.key}: {why}")


def merge(chosen: QuerySet[Reference], by: User, why: str, kept: Reference) -> list[Reference]:
    """Entries and waiting edits cite `kept` from now on. The other keys still resolve, for past tables."""
    with changing_tables():
        kept.refresh_from_db()
        if kept.merged_into_id:
            raise Refusal(f"{kept.key} has itself been merged. Keep another.")
        others = list(chosen.exclude(pk=kept.pk))
        why = f"References merged into {kept.key}: {why}"
        for reference in {*others, *Reference.objects.filter(merged_into__in=others)}:
            change(reference, by, why, merged_into=kept)
        old = {reference.key for reference in others}

        def rewritten(keys: str) -> str:
            return " ".join(dict.fromkeys(kept.key if key in old else key for key in keys.split()))

        editing = Entry.objects.filter(proposed__isnull=False)
        entries = list({*Entry.objects.citing(old), *(e for e in editing if old & {*cited_keys(e.proposed)})})
        for entry in entries:
            entry.ref, entry.src = rewritten(entry.ref), rewritten(entry.src)
            for name in (entry.proposed or {}).keys() & {"ref", "src"}:
                entry.proposed[name] = rewritten(entry.proposed[name])
        change_entries(entries, by, why, ["ref", "src", "proposed"])
    return others


def use_of(reference: Reference) -> str:
    """What keeps a reference from being deleted; empty if nothing does."""
    if Entry.history.all().citing([reference.key]).exists():
        return "An entry cites it, or did in a past table."
    edits = Entry.history.filter(proposed__isnull=False).values_list("proposed", flat=True)
    if any(reference.key in cited_keys(edit) for edit in edits):
        return "An owner's edit cites it."
    if any(m.reference == reference.key for protocol in PROTOCOLS.values() for m in protocol.metrics):
        return "The metrics page cites it."
    return "Others were merged into it." if Reference.objects.filter(merged_into=reference).exists() else ""
