"""Fills a site with some of everything, as the first release did, and prints what its API then said.

It runs against that release's code and test helpers, not today's.
"""

import json
from datetime import timedelta

import django
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db.models import F
from django.test import Client
from django.test.utils import setup_test_environment
from django.utils import timezone

JSON = {"content_type": "application/json"}
PAPER = "@article{own, author={Ada Byron}, title={Notes on {Tagging}}, journal={Sketches}, year=2021}"


def fill():
    from leaderboard.models import Board, Dataset, Edition, Entry, Reference, User
    from scoring.synthetic import make_benchmark
    from tests.support import making
    from tests.support.curating import Curator

    curator = making.make_user("curator@example.org", curator=True)
    ada, leaver = making.make_user("ada@example.org"), making.make_user("leaver@example.org")
    admin, api = Curator(curator), making.api_of(ada)
    secret, reviewed = making.make_board("secret"), making.make_board("reviewed", hidden=False, review=True)
    public = making.make_board("public", hidden=False)
    categories = Board.objects.get(slug="psu-categories")
    call_command("import_benchmark", categories.slug, "examples/categories", verbosity=0)

    making.make_entry(ada, secret, "σML “Rüger”", authors="Ada", bibtex=PAPER)
    making.make_entry(ada, secret, "Masked", authors="Ada", anonymous=True)
    making.make_entry(ada, categories, "Sorted")
    making.make_entry(ada, reviewed, "Approved")
    admin.approve_all()
    making.make_entry(ada, reviewed, "Waiting")
    making.make_entry(leaver, public, "Left behind")
    kept, twin, spam, regretted = (
        making.make_entry(ada, public, name) for name in ("Kept", "Twin", "Spam", "Regretted")
    )
    for model in (Board, Dataset, Edition, Entry, Reference):
        model.history.update(history_date=F("history_date") - timedelta(days=3))

    admin.act("merge", kept, twin, keeper=kept.pk)
    admin.act("hide", spam)
    admin.act("hide", Entry.objects.get(board__slug="corel5k", method="CRM"))
    admin.post("import/bibtex/", bibtex="@misc{later, author={Lee, Ann}, title={On}, year=2004}", why="New")
    admin.edit(
        Entry.objects.get(board__slug="corel5k", method="MBRM"), note="A curator's remark", ref="later"
    )
    admin.edit(Reference.objects.get(key="later"), year=2005)
    rows = SimpleUploadedFile("rows.csv", b"board,method,src,precision\npsu,Regretted import,li2003,0.1")
    admin.post("import/rows/", **dict(admin.post("import/rows/", file=rows, why="Survey").context["carried"]))
    admin.act("revert_latest", Entry.objects.get(method="Regretted import"))
    api.post(f"/api/v1/entries/{regretted.pk}/withdraw")
    api.patch(f"/api/v1/entries/{kept.pk}", {"description": "Edited since"}, **JSON)
    proposal = {"method": "Theirs", "bibtex": PAPER, "figures": {"precision": "0.30", "nzr": 9}}
    assert (answer := api.post("/api/v1/boards/public/entries", proposal, **JSON)).status_code == 201, (
        answer.text
    )
    making.api_of(leaver).post("/api/v1/me/delete", {"confirm": leaver.email}, **JSON)
    admin.upload_truth(public, make_benchmark(images=60, words=12, train_images=100, seed=4), public="on")
    making.make_result(ada, secret, method="Private")
    making.make_result(ada, public, b"no scores", "Rejected")
    states = dict(Entry.objects.filter(owner=ada).values_list("method", "state"))
    assert set(states.values()) == {"listed", "waiting", "merged", "hidden", "withdrawn"}, states
    assert public.editions.get().versions.count() == 2

    # That release blanked an unverified address when it was changed.
    (browser := Client()).post(
        "/accounts/signup/", {"email": "typo@example.org", "password1": "a long password"}
    )
    browser.post("/accounts/email/", {"email": "blank@example.org", "action_add": ""})
    assert User.objects.filter(email="").exists()

    past, boards = timezone.localdate() - timedelta(days=2), Board.objects.values_list("slug", flat=True)
    paths = [f"/boards/{slug}{view}" for slug in boards for view in ("", f"?as_of={past}", "/history")]
    paths += ["/entries", "/submissions", "/tokens", "/references", f"/entries/{kept.pk}/detail"]
    answers = {path: api.get(f"/api/v1{path}").json() for path in paths}
    for slug in boards:
        # These describe the code, not what was stored.
        del answers[f"/boards/{slug}"]["metrics"], answers[f"/boards/{slug}?as_of={past}"]["metrics"]
        for event in answers[f"/boards/{slug}/history"]["events"]:
            if not event["entry"]:
                del event["entry"]  # A withdrawn entry had no page to link to.
    file = SimpleUploadedFile("queued.npy", making.predictions(public))
    queued = api.post("/api/v1/submissions", {"board": "public", "method": "Queued", "file": file}).json()
    return {
        "token": api.defaults["HTTP_AUTHORIZATION"].split()[1],
        "answers": answers,
        "queued": queued["id"],
        "last_entry": Entry.history.order_by("id").last().id,
    }


if __name__ == "__main__":
    django.setup()
    setup_test_environment()
    print(json.dumps(fill()))
