import ast
from pathlib import Path

import pytest
from django.template.loader import render_to_string

import leaderboard
from leaderboard.core.audit import change, changing_tables
from leaderboard.core.errors import Refusal
from leaderboard.models import Action, Dataset, Entry, Reference
from leaderboard.services.entries import owners
from leaderboard.services.lifecycle import CURATOR, OWNER, Transition, apply
from tests.support.curating import fresh, last_change
from tests.support.making import make_entry, make_user
from tests.support.tables import report, set_entry

State = Entry.State


@pytest.mark.parametrize("transition", Transition, ids=lambda transition: transition.name)
def test_a_transition_moves_only_what_it_allows_and_records_it(transition, curator, sandbox):
    for state in State:
        set_entry(report(sandbox, state.value, precision="0.2"), None, "Test", state=state)
    moved = apply(transition, sandbox.entries.all(), curator, "A reason")
    assert {entry.method for entry in moved} == set(transition.sources) & set(State)
    for entry in sandbox.entries.all():
        record = last_change(entry)
        if entry in moved:
            assert entry.state == record.state == (transition.target or entry.method)
            assert (record.transition, record.action.by, record.action.why) == (
                transition.name,
                curator,
                "A reason",
            )
        else:
            assert (entry.state, record.history_change_reason) == (entry.method, "Test")
    assert Action.objects.filter(why="A reason").count() == bool(moved)


def test_every_state_can_be_reached_and_left():
    moves = [each for each in Transition if each.target]
    assert {each.target for each in moves} == set(State)
    assert all(any(state in each.sources and each.target != state for each in moves) for state in State)


def test_owners_and_curators_cannot_overrule_each_other():
    for each in Transition:
        assert not (each.actor == OWNER and Entry.SET_ASIDE & set(each.sources))
        if each.actor == CURATOR and State.WITHDRAWN in each.sources:
            assert each.target in (None, State.HIDDEN)


def test_every_letter_says_what_happened():
    told = [each.name for each in Transition if each.tells_owner]
    news = {render_to_string("email/entry_news.txt", {"transition": name}).strip() for name in told}
    assert len(news - {""}) == len(told)


def test_nothing_but_the_life_cycle_stores_entries():
    def imports_it(path):
        imported = (
            node.name for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.alias)
        )
        return "save_entries" in imported

    assert [path.name for path in Path(leaderboard.__file__).parent.rglob("*.py") if imports_it(path)] == [
        "lifecycle.py"
    ]
    assert not Entry.history.filter(transition="")
    stored = Entry.objects.first()
    with pytest.raises(TypeError, match="transition"):
        change(stored, None, "Test", state="hidden")
    assert fresh(stored).is_listed


def test_an_entry_and_its_paper_are_one_action(user, sandbox):
    entry = make_entry(user, sandbox, ref=Reference(title="Notes", authors="Byron, Ada", year=2020))
    action = user.actions.get()
    records = [last_change(entry), last_change(Reference.objects.get(key=entry.ref))]
    assert {(record.action, record.history_date) for record in records} == {(action, action.when)}
    assert (action.what, action.by_curator) == ("Listed", False)


def test_what_changes_nothing_leaves_no_action(user, sandbox):
    entry = owners.withdraw(make_entry(user, sandbox), user)
    owners.withdraw(entry, user)
    owners.revise(entry, user, {"method": entry.method})
    assert user.actions.count() == 2


def test_an_action_survives_a_step_that_was_rolled_back(curator):
    with changing_tables():
        with pytest.raises(Refusal), changing_tables():
            change(Dataset(name="Lost"), curator, "First")
            raise Refusal("No.")
        kept = change(Dataset(name="Kept"), curator, "Second")
    assert Action.objects.filter(pk=last_change(kept).action_id).exists()


def test_each_owner_gets_one_letter_and_none_about_their_own_deed(
    admin, curator, user, sandbox, mailoutbox, django_capture_on_commit_callbacks
):
    other = make_user()
    chosen = [make_entry(owner, sandbox) for owner in (user, user, other, curator)]
    with django_capture_on_commit_callbacks(execute=True):
        admin.act("annotate", *chosen, note="Old split", why="For curators only")
    assert sorted(letter.to for letter in mailoutbox) == sorted([[user.email], [other.email]])
    assert not any("For curators only" in letter.body for letter in mailoutbox)
    assert fresh(chosen[3]).note == "Old split"
