from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Q, Subquery

RECORDED = ("Board", "Dataset", "Edition", "Entry", "Reference")
PAUSE = timedelta(seconds=1)
# The first release named no transitions, but began the reasons of some changes with fixed words.
WHAT_BY_REASON = {
    "Scored against truth": "Rescored",
    "References merged into ": "Merged",
    "Year of ": "References updated",
    "Declined: ": "Declined",
    "Approved": "Approved",
    "Reverted": "Undone",
}
WHAT_BY_STATE = {"hidden": "Hidden", "merged": "Merged", "withdrawn": "Withdrawn"}
TRANSITION_BY_REASON = {
    "Scored against truth": "RESCORE",
    "References merged into ": "UPDATE_PAPERS",
    "Year of ": "UPDATE_PAPERS",
}
# An owner's withdrawal restored what had been merged into their entry.
RELEASED = "The entry that it was merged into"


def what_happened(why: str, history_type: str, new_state: str) -> str:
    named = (what for start, what in WHAT_BY_REASON.items() if why.startswith(start))
    return next(
        named, {"+": "Added", "-": "Deleted"}.get(history_type) or WHAT_BY_STATE.get(new_state, "Changed")
    )


def group_records(apps: Any, _: object) -> None:
    """Like records by one person for one reason, with no pause between and no row twice, were one action."""
    Action, User = apps.get_model("leaderboard", "Action"), apps.get_model("leaderboard", "User")
    curators = set(
        User.objects.filter(Q(groups__name="Curators") | Q(is_superuser=True)).values_list("pk", flat=True)
    )
    histories = {name: apps.get_model("leaderboard", f"Historical{name}").objects for name in RECORDED}
    owners, new_states = {}, {}
    states: dict[int, str] = {}
    for pk, row, owner, state in histories["Entry"].order_by("pk").values_list("pk", "id", "owner", "state"):
        owners[pk], new_states["Entry", pk] = owner, "" if states.get(row) == state else state
        states[row] = state
    columns = ("history_date", "pk", "id", "history_user_id", "history_change_reason", "history_type")
    records: list[Any] = [
        (*row, name) for name, history in histories.items() for row in history.values_list(*columns)
    ]
    groups: list[Any] = []
    members: dict[Any, int]
    last = None
    for when, pk, row, by, why, history_type, name in sorted(records, key=lambda record: record[:2]):
        action, members = groups[-1] if groups else (None, {})
        why = why or ""
        what = what_happened(why, history_type, new_states.get((name, pk), ""))
        if (
            not action
            or (action.what, action.by_id, action.why) != (what, by, why)
            or when - last > PAUSE
            or (name, row) in members
            # An owner acts on one entry at a time, however fast their script is.
            or why.endswith("by its owner")
        ):
            action, members = Action(what=what, by_id=by, by_curator=by in curators, why=why, when=when), {}
            groups.append((action, members))
        # Only curators change what is not their own, so this also finds those who have been dismissed since.
        if by and name == "Entry" and owners[pk] != by and not why.startswith(RELEASED):
            action.by_curator = True
        members[name, row], last = pk, when
    Action.objects.bulk_create([action for action, _ in groups], batch_size=500)
    for action, members in groups:
        for name, history in histories.items():
            ids = [pk for (model, _), pk in members.items() if model == name]
            for start in range(0, len(ids), 500):
                history.filter(pk__in=ids[start : start + 500]).update(action=action)
    for words, transition in TRANSITION_BY_REASON.items():
        histories["Entry"].filter(history_change_reason__startswith=words).update(transition=transition)


def fill_entries(apps: Any, _: object) -> None:
    entries = apps.get_model("leaderboard", "Entry").objects
    history = apps.get_model("leaderboard", "HistoricalEntry").objects
    listed = history.filter(id=OuterRef("id"), state="listed").order_by("history_id")
    for rows in (entries, history):
        rows.filter(origin="scored").update(part="whole")
    entries.update(first_listed=Subquery(listed.values("history_date")[:1]))


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0006_actions_and_setup")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop) for step in (group_records, fill_entries)
    ]
