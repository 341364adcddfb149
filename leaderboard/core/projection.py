"""What the public sees of an entry. Tables, search, sorting, history and references all read through here.

An anonymous entry shows none of the fields that could name its authors. A past record is anonymous if it was
so at the time, or if its entry is so today. The records themselves never change, so revealing an entry brings
its name back to the tables that had it.
"""

from collections import namedtuple
from collections.abc import Iterable
from functools import cache
from operator import attrgetter
from typing import Any

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When
from django.db.models.functions import Coalesce

from leaderboard.models import Entry, Reference
from leaderboard.models.entries import EntryQuerySet

NAMING_FIELDS = ("authors", "ref", "src", "code_url")
NAMELESS = "An anonymous entry"
IS_NAMED = Q(anonymous=False)


def public_entries(entries: Iterable[Any], *fields: str) -> list[Any]:
    """Entries, or a queryset of their past records, as named tuples of their id, method and `fields`."""
    fields = tuple(dict.fromkeys(("id", "anonymous", "method", *fields)))
    # Tuples take a fraction of the time that models take to build.
    make = _tuple_of(fields)._make
    if isinstance(entries, QuerySet):
        found = list(map(make, entries.values_list(*fields)))
        today = {} if entries.model is Entry else _anonymous_today({it.id for it in found})
    else:
        found, today = list(map(make, map(attrgetter(*fields), entries))), {}
    return [_masked(it, today.get(it.id)) if it.anonymous or it.id in today else it for it in found]


@cache
def _tuple_of(fields: tuple[str, ...]) -> Any:
    return namedtuple("PublicEntry", fields)


def _anonymous_today(ids: set[int]) -> dict[int, dict[str, Any]]:
    """Read from the latest records, since the entry itself may have gone with its owner's account."""
    later = Entry.history.filter(id=OuterRef("id"), history_id__gt=OuterRef("history_id"))
    latest = Entry.history.exclude(IS_NAMED).filter(~Exists(later), id__in=ids).order_by()
    return {record["id"]: record for record in latest.values("id", "method", "description")}


def _masked(entry: Any, today: dict[str, Any] | None) -> Any:
    blanks = {"anonymous": True, **dict.fromkeys(NAMING_FIELDS, "")}
    if today and not entry.anonymous:
        # Its owner may have given up the earlier text in order to be anonymous.
        for name, blank in (("method", NAMELESS), ("description", "")):
            if getattr(entry, name, None) != today[name]:
                blanks[name] = blank
    return entry._make(map(blanks.get, entry._fields, entry))


def public_column(name: str) -> Case | F:
    """A text field for the database to sort by, as it was public at the time. It is null if it was not."""
    return Case(When(IS_NAMED & ~Q(**{name: ""}), then=name)) if name in NAMING_FIELDS else F(name)


def citations(entries: EntryQuerySet) -> set[tuple[int, str]]:
    """Each key that the listed ones among the entries cite in public, with the id of the board."""
    cited = entries.listed().filter(IS_NAMED).values_list("board", "ref", "src").distinct()
    return {(board, key) for board, ref, src in cited for key in f"{ref} {src}".split()}


def cited_publicly() -> QuerySet[Reference]:
    """The references that anybody may see: others could unmask an anonymous or unreviewed entry."""
    named = Reference.objects.filter(key__in={key for _, key in citations(Entry.objects.all())})
    # An undo can bring back the key of a reference that has been merged.
    return Reference.objects.filter(pk__in=named.values(standing=Coalesce("merged_into", "id")))


def public_notices(entry: Entry) -> list[str]:
    """A notice may quote a name from inside the file, such as an array's, which could unmask its author."""
    return entry.evaluation.notices if entry.evaluation and not entry.anonymous else []


def dating_keys(entry: Entry) -> list[str]:
    """The keys of the papers that give a row its year. That would help to unmask an anonymous one."""
    return [] if entry.anonymous else (entry.ref or entry.src).split()


def public_successor(pk: int) -> int:
    """Where an entry's address leads once it has been merged, perhaps more than once."""
    seen = {pk}
    merged = Entry.objects.filter(state=Entry.State.MERGED).exclude(merged_into=None)
    # A link between an anonymous entry and a named one, either way, would unmask it.
    merged = merged.filter(anonymous=F("merged_into__anonymous"))
    while (
        target := merged.filter(pk=pk).values_list("merged_into", flat=True).first()
    ) and target not in seen:
        seen.add(pk := target)
    return pk
