"""Keeping the list of references clean."""

from collections import defaultdict
from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from scoring.protocols import PROTOCOLS

from ..changes import change, change_entries, changing_tables
from ..literature.references import cited_keys, find_duplicate, fingerprints, free_key
from ..models import Entry, Reference, User
from ..refusals import Refusal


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


def merge(chosen: QuerySet[Reference], by: User, why: str, keeper: Reference) -> list[Reference]:
    """Entries and waiting edits cite `keeper` from now on. The other keys still resolve, for past tables."""
    with changing_tables():
        keeper.refresh_from_db()
        if keeper.merged_into_id:
            raise Refusal(f"{keeper.key} has itself been merged. Keep another.")
        others = list(chosen.exclude(pk=keeper.pk))
        why = f"References merged into {keeper.key}: {why}"
        for reference in {*others, *Reference.objects.filter(merged_into__in=others)}:
            change(reference, by, why, merged_into=keeper)
        old = {reference.key for reference in others}

        def rewritten(keys: str) -> str:
            return " ".join(dict.fromkeys(keeper.key if key in old else key for key in keys.split()))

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
