"""Adding, finding and merging references."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from anyascii import anyascii
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.utils.crypto import get_random_string
from django.utils.text import slugify

from leaderboard.core.audit import change, changing_tables, recording, values_of
from leaderboard.core.errors import Refusal
from leaderboard.core.projection import cited_publicly
from leaderboard.models import Entry, Reference, User
from leaderboard.services.lifecycle import Transition, apply
from scoring.protocols import PROTOCOLS

CONTENT = ("kind", "title", "authors", "year", "venue", "volume", "number", "pages", "address", "doi", "url")


def keys_among(values: Mapping[str, Any]) -> Iterator[str]:
    """The keys among an entry's values, and in its waiting edit."""
    yield from f"{values.get('ref', '')} {values.get('src', '')}".split()
    if values.get("proposed"):
        yield from keys_among(values["proposed"])


def content_of(reference: Reference) -> tuple[object, ...]:
    """Equal for two references that say exactly the same."""
    return tuple(getattr(reference, name) for name in CONTENT)


def _folded(text: str) -> str:
    """Without accents, capitals and punctuation, except the signs that tell TagProp++ from TagProp."""
    return re.sub(r"[^a-z0-9+#]", "", anyascii(text).lower())


class LikelyDuplicates:
    """Finds the papers that may be the same as another. That is only ever a suggestion to a person."""

    def __init__(self, references: Iterable[Reference]) -> None:
        self._by_mark: dict[str, list[Reference]] = defaultdict(list)
        for reference in references:
            self.add(reference)

    @staticmethod
    def _marks(reference: Reference) -> set[str]:
        """Papers are alike if they share their DOI, or their title and an author."""
        title, families = _folded(reference.title), set(reference.families) - {"others"} or {""}
        return {reference.doi.lower(), *(f"{title} {_folded(family)}" for family in families)} - {""}

    def add(self, reference: Reference) -> None:
        for mark in self._marks(reference):
            self._by_mark[mark].append(reference)

    def of(self, reference: Reference) -> list[Reference]:
        """An identical paper comes first."""
        alike = {other for mark in self._marks(reference) for other in self._by_mark.get(mark, [])}
        # Different DOIs are different publications, such as a conference paper and its journal version.
        same = (other for other in alike if len({other.doi.lower(), reference.doi.lower()} - {""}) < 2)
        return sorted(
            (other for other in same if other != reference),
            key=lambda other: (content_of(other) != content_of(reference), other.pk),
        )


def free_key(reference: Reference, ending: str = "") -> str:
    family = slugify(anyascii("".join(reference.families[:1]))).rpartition("-")[2].strip("_")
    stem = f"{family[:40] or 'paper'}{reference.year or ''}{ending}"
    taken = {
        key.lower() for key in Reference.objects.filter(key__istartswith=stem).values_list("key", flat=True)
    }
    suffixes = itertools.chain(["", *"bcdefghijklmnopqrstuvwxyz"], (f"-{n}" for n in itertools.count(2)))
    return next(stem + suffix for suffix in suffixes if stem + suffix not in taken)


def offers_for(papers: Iterable[Reference]) -> list[Reference]:
    """The publicly cited references that may be the same as one of a researcher's own papers."""
    if not (own := [paper for paper in papers if paper.added_by_id]):
        return []
    likely = LikelyDuplicates(cited_publicly())
    return list(dict.fromkeys(other for paper in own for other in likely.of(paper)))


def add_reference(reference: Reference, by: User, entry: Entry) -> Reference:
    """Store a paper as a researcher gave it, unless they can see an identical one already.

    A correction is therefore a new reference, and is reviewed like any other edit of the entry.
    """
    if reference.pk:
        return reference
    cited = keys_among({"ref": entry.ref, "src": entry.src, "proposed": entry.proposed})
    with changing_tables():
        seen = Q(pk__in=cited_publicly()) | Q(added_by=by) | Q(key__in=list(cited))
        identical = current_references().filter(seen, **values_of(reference, CONTENT)).first()
        # With the next free letter, a key would tell that an unseen paper of that author and year exists.
        key = free_key(reference, get_random_string(3, "bcdfghjklmnpqrstvwxz"))
        return identical or change(reference, by, "Added with an entry", key=key, added_by=by)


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


def add_references(
    references: Iterable[Reference], by: User, why: str, anyway: Collection[str] = ()
) -> list[tuple[Reference, bool]]:
    """Add a curator's papers. Gives for each either itself and True, or the stored one like it and False.

    A paper that is like a stored one is left out, unless its key is in `anyway` and the two differ.
    Its key is kept if it is usable and free.
    """
    outcomes = []
    with recording("Added", by, why):
        likely = LikelyDuplicates(current_references())
        for reference in references:
            alike = likely.of(reference)
            if alike and (reference.key not in anyway or content_of(alike[0]) == content_of(reference)):
                outcomes.append((alike[0], False))
                continue
            key = reference.key if _is_usable(reference.key) else free_key(reference)
            likely.add(change(reference, by, why, key=key, added_by=by))
            outcomes.append((reference, True))
    return outcomes


def _is_usable(key: str) -> bool:
    try:
        Reference._meta.get_field("key").clean(key, None)
    except ValidationError:
        return False
    # BibTeX takes keys that differ in letter case alone for one.
    return not Reference.objects.filter(key__iexact=key).exists()


def duplicated() -> list[int]:
    """The ids of the references that may be the same paper as another."""
    cited = {key for entry in Entry.objects.values("ref", "src", "proposed") for key in keys_among(entry)}
    # A researcher's paper that nothing cites is the version before a correction, which needs no merging.
    trusted = {None, *User.objects.curators().values_list("pk", flat=True)}
    references = [it for it in current_references() if it.key in cited or it.added_by_id in trusted]
    likely = LikelyDuplicates(references)
    return [reference.pk for reference in references if likely.of(reference)]


def edit_reference(reference: Reference, by: User, why: str, **values: object) -> None:
    with changing_tables():
        change(reference, by, why, **values)
        if "year" in values:
            apply(Transition.UPDATE_PAPERS, Entry.objects.citing([reference.key]), by, why)


def merge(chosen: QuerySet[Reference], by: User, why: str, kept: Reference) -> list[Reference]:
    """Entries and waiting edits cite `kept` from now on. The other keys still resolve, for past tables."""
    with recording("Merged", by, why):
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
        entries = list({*Entry.objects.citing(old), *(e for e in editing if old & {*keys_among(e.proposed)})})
        for entry in entries:
            entry.ref, entry.src = rewritten(entry.ref), rewritten(entry.src)
            for name in (entry.proposed or {}).keys() & {"ref", "src"}:
                entry.proposed[name] = rewritten(entry.proposed[name])
        apply(Transition.UPDATE_PAPERS, entries, by, why)
    return others


def use_of(reference: Reference) -> str:
    """What keeps a reference from being deleted; empty if nothing does."""
    if Entry.history.all().citing([reference.key]).exists():
        return "An entry cites it, or did in a past table."
    edits = Entry.history.filter(proposed__isnull=False).values_list("proposed", flat=True)
    if any(reference.key in keys_among(edit) for edit in edits):
        return "An owner's edit cites it."
    if any(m.reference == reference.key for protocol in PROTOCOLS.values() for m in protocol.metrics):
        return "The metrics page cites it."
    return "Others were merged into it." if Reference.objects.filter(merged_into=reference).exists() else ""
