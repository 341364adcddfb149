import pytest
from django.contrib.admin.models import LogEntry

from leaderboard.core.errors import Refusal
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Action, Entry, User
from leaderboard.services.account_deletion import WHY, delete_account
from leaderboard.services.accounts import appoint
from leaderboard.services.entries import owners
from leaderboard.services.entries.curation import merge
from leaderboard.services.truth.editions import import_truth
from tests.support.curating import fresh
from tests.support.making import make_entry, make_result, make_user, work_off
from tests.support.tables import methods, report


def merge_into(kept, curator, *entries):
    merge(Entry.objects.filter(pk__in=[entry.pk for entry in entries]), curator, "Duplicate", kept)


@pytest.mark.parametrize(
    "leave", [owners.withdraw, lambda _, user: delete_account(user, user.email, withdraw=True)]
)
def test_what_others_lost_to_a_merge_comes_back_when_the_kept_entry_leaves(user, curator, sandbox, leave):
    kept, copy = make_entry(user, sandbox, "Kept"), make_entry(user, sandbox, "Own copy")
    merge_into(kept, curator, copy, report(sandbox, "From the paper", precision="0.2"))
    assert methods("sandbox") == ["Kept"]
    leave(kept, user)
    assert methods("sandbox") == ["From the paper"]


def test_a_chain_of_merges_outlives_its_middle(user, curator, sandbox, client):
    first, middle, last = (make_entry(owner, sandbox) for owner in (make_user(), user, make_user()))
    merge_into(middle, curator, first)
    merge_into(last, curator, middle)
    delete_account(user, user.email, withdraw=False)
    assert client.get(first.get_absolute_url()).url == last.get_absolute_url()


def test_leaving_during_a_rescoring_keeps_the_listed_entry_and_ends_the_rescoring(user, hidden):
    entry, edition = make_entry(user, hidden, "Stays"), hidden.ready_editions[0]
    make_result(user, hidden)
    assert import_truth(hidden, "default", load_truth(edition.current), hidden=False, why="Test").next_truth
    delete_account(user, user.email, withdraw=False)
    work_off()
    entry.refresh_from_db()
    assert (methods("secret"), entry.evaluation.truth.hidden) == (["Stays"], False)


def test_the_only_curator_cannot_leave(user, curator):
    User.objects.curators().exclude(pk=curator.pk).delete()
    with pytest.raises(Refusal, match="only curator"):
        delete_account(curator, curator.email, withdraw=False)
    appoint([user], curator, "Successor")
    delete_account(curator, curator.email, withdraw=False)
    assert list(User.objects.curators()) == [user]


def test_the_curators_log_forgets_the_address(user, curator):
    appoint([user], curator, "Helps out")
    delete_account(user, user.email, withdraw=False)
    assert LogEntry.objects.get().object_repr == "a deleted account"


@pytest.mark.parametrize("withdraw", [True, False])
def test_hidden_spam_stays_out_of_the_history_when_its_owner_leaves(admin, user, sandbox, client, withdraw):
    spam = make_entry(user, sandbox, "Buy pills")
    admin.act("hide", spam)
    delete_account(user, user.email, withdraw=withdraw)
    for address in ("/boards/sandbox/history/", "/boards/sandbox/feed.atom", spam.get_absolute_url()):
        assert "pills" not in client.get(address).text


def test_spam_that_the_first_release_marked_as_withdrawn_stays_out_too(admin, user, sandbox, client):
    admin.act("hide", make_entry(user, sandbox, "Buy pills"))
    delete_account(user, user.email, withdraw=False)
    Entry.history.filter(history_change_reason=WHY).update(state="withdrawn")
    assert "pills" not in client.get("/api/v1/boards/sandbox/history").text


def test_no_record_keeps_a_name_or_text_that_was_never_public(admin, user, reviewed):
    listed = make_entry(user, reviewed, "Listed", authors="Ada Byron")
    admin.approve_all()
    owners.revise(listed, user, {"description": "Secret edit"})
    make_entry(user, reviewed, "Secret entry")
    delete_account(user, user.email, withdraw=False)
    record = str([*Entry.history.values(), *Action.objects.values()]) + admin.get("changes/").text
    assert not any(word in record for word in ("Byron", "Secret", user.email))


def test_a_request_that_lost_the_race_with_the_deletion_is_refused(user, sandbox):
    entry, result, same_user = make_entry(user, sandbox), make_result(user, sandbox), fresh(user)
    delete_account(user, user.email, withdraw=True)
    for late in (
        lambda: owners.publish(result, same_user, {}),
        lambda: owners.revise(entry, same_user, {"method": "Late"}),
        lambda: owners.withdraw(entry, same_user),
    ):
        with pytest.raises(Refusal, match="has been deleted"):
            late()
    delete_account(same_user, same_user.email, withdraw=True)
    assert not sandbox.entries.exists()
