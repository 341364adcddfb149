from datetime import timedelta

import pytest
from django.db.models import F

from leaderboard.core.errors import Refusal
from leaderboard.models import Entry
from leaderboard.services.entries import owners
from tests.support.curating import fresh, last_change
from tests.support.making import api_of, browser_of, make_board, make_entry, make_result, make_user


@pytest.fixture
def scarce():
    return make_board(review=True, listing_quota=2, quota=50)


def test_four_rows_in_thirty_days_and_withdrawing_gives_none_back(user):
    board = make_board(quota=50)
    listed = [owners.withdraw(make_entry(user, board), user) for _ in range(4)]
    address = f"/api/v1/submissions/{make_result(user, board).pk}/publish"
    refused = api_of(user).post(address)
    assert (refused.status_code, refused.json()["error"]["code"]) == (429, "listing_quota")
    assert 30 * 86400 - 100 < int(refused["Retry-After"]) <= 30 * 86400
    assert owners.publish(listed[0].submission, user, {}).is_listed
    assert make_entry(make_user(), board).is_listed
    Entry.objects.filter(pk=listed[1].pk).update(first_listed=F("first_listed") - timedelta(days=30))
    assert api_of(user).post(address).status_code == 200


def test_public_truth_and_curators_have_no_such_limit(user, curator):
    assert make_entry(user, make_board("open", hidden=False, listing_quota=0)).is_listed
    assert make_entry(curator, make_board("shut", listing_quota=0)).is_listed


def test_a_waiting_entry_holds_its_place_until_it_is_withdrawn(user, scarce):
    first, _ = make_entry(user, scarce), make_entry(user, scarce)
    with pytest.raises(Refusal, match="wait for review count too"):
        make_entry(user, scarce)
    owners.withdraw(first, user)
    assert make_entry(user, scarce).state == "waiting"


def test_an_approval_that_is_undone_has_still_been_seen(admin, user, scarce):
    listed = [make_entry(user, scarce), make_entry(user, scarce)]
    admin.approve_all()
    admin.undo(last_change(listed[0]))
    for entry in listed:
        owners.withdraw(entry, user)
    with pytest.raises(Refusal, match="list another at"):
        make_entry(user, scarce)


def test_declined_entries_do_not_come_back_past_the_limit(admin, user, scarce):
    declined = make_entry(user, scarce)
    admin.post("review/", decline=admin.fingerprints()[0], reason="No")
    make_entry(user, scarce), make_entry(user, scarce)
    admin.approve_all()
    with pytest.raises(Refusal, match="may list 2"):
        owners.revise(declined, user, {"description": "Again"})
    admin.act("restore", declined)
    assert "Nothing was approved" in admin.approve_all().text
    admin.edit(scarce, listing_quota=3)
    admin.approve_all()
    assert fresh(declined).is_listed


def test_no_record_holds_held_back_figures_before_the_row_is_listed(admin, user, scarce):
    entry = make_entry(user, scarce)
    admin.edit(entry, note="Seen")
    admin.act("hide", entry)
    admin.act("restore", entry)
    assert set(entry.history.values_list("part", flat=True)) == {"feedback"}
    admin.approve_all()
    assert fresh(entry).part == "held-back"


def test_the_page_says_what_listing_costs(user, scarce):
    make_entry(user, scarce)
    page = browser_of(user).get(f"/submissions/{make_result(user, scarce).pk}/publish/")
    assert "<strong>1</strong> more of the 2" in page.text
