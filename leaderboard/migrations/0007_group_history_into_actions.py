from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Q, Subquery

RECORDED = ("Board", "Dataset", "Edition", "Entry", "Reference")
PAUSE = timedelta(seconds=1)


def group_records(apps: Any, _: object) -> None:
    """Records by one person for one reason, with no pause between them and no row twice, were one action."""
    Action, User = apps.get_model("leaderboard", "Action"), apps.get_model("leaderboard", "User")
    curators = set(
        User.objects.filter(Q(groups__name="Curators") | Q(is_superuser=True)).values_list("pk", flat=True)
    )
    histories = {name: apps.get_model("leaderboard", f"Historical{name}").objects for name in RECORDED}
    # Only curators change what is not their own, so this also finds those who have been dismissed since.
    owners = dict(histories["Entry"].values_list("pk", "owner_id"))
    columns = ("history_date", "pk", "id", "history_user_id", "history_change_reason")
    records: list[Any] = sorted(
        (*row, name) for name, history in histories.items() for row in history.values_list(*columns)
    )
    groups: list[Any] = []
    members: dict[Any, int]
    last = None
    for when, pk, row, by, why, name in records:
        action, members = groups[-1] if groups else (None, {})
        why = why or ""
        if (
            not action
            or (action.by_id, action.why) != (by, why)
            or when - last > PAUSE
            or (name, row) in members
        ):
            action, members = (
                Action(what="Changed", by_id=by, by_curator=by in curators, why=why, when=when),
                {},
            )
            groups.append((action, members))
        if by and name == "Entry" and owners[pk] != by:
            action.by_curator = True
        members[name, row], last = pk, when
    Action.objects.bulk_create([action for action, _ in groups], batch_size=500)
    for action, members in groups:
        for name, history in histories.items():
            ids = [pk for (model, _), pk in members.items() if model == name]
            for start in range(0, len(ids), 500):
                history.filter(pk__in=ids[start : start + 500]).update(action=action)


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
