"""What a curator does in the admin, through its own forms."""

import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.datastructures import MultiValueDict

from leaderboard.models import Entry
from scoring.benchmarks.stored import pack

from .background import run_tasks
from .making import browser_of


class Curator:
    def __init__(self, user):
        self.browser = browser_of(user)

    def get(self, path):
        return self.browser.get(f"/admin/{path}", follow=True)

    def post(self, path, **data):
        return self.browser.post(f"/admin/{path}", data, follow=True)

    def fingerprints(self):
        return re.findall(r'name="approve" value="([^"]+)"', self.get("review/").text)

    def approve_all(self):
        return self.post("review/", approve="", ticked=self.fingerprints())

    def act(self, action, *things, why="Because", **data):
        chosen = {"action": action, "_selected_action": [thing.pk for thing in things]}
        return self.post(
            f"leaderboard/{things[0]._meta.model_name}/", **chosen, confirmed="", why=why, **data
        )

    def open_action(self, action, *things, query="", **data):
        """A function that confirms the page that an action shows now."""
        path = f"leaderboard/{things[0]._meta.model_name}/{query}"
        chosen = {"action": action, "_selected_action": [thing.pk for thing in things]}
        carried = MultiValueDict()
        for name, value in self.post(path, **chosen, **data).context["carried"]:
            carried.appendlist(name, value)
        return lambda: self.post(path, **dict(carried.lists()), confirmed="", why="Because")

    def open_form(self, thing):
        """A function that saves the edit form, as it is now, with some fields changed."""
        path = f"leaderboard/{thing._meta.model_name}/{thing.pk}/change/"
        form = self.get(path).context["adminform"].form
        shown = {field.name: field.value() for field in form if field.value() is not None}
        return lambda **changes: self.post(path, **{**shown, "why": "Because", **changes})

    def edit(self, thing, **changes):
        return self.open_form(thing)(**changes)

    def import_rows(self, *lines):
        """The entries that importing these lines of board, method, src and precision adds."""
        known = list(Entry.objects.values_list("pk", flat=True))
        file = SimpleUploadedFile("rows.csv", "\n".join(["board,method,src,precision", *lines]).encode())
        preview = self.post("import/rows/", file=file, why="From a survey")
        self.post("import/rows/", **dict(preview.context["carried"]))
        return list(Entry.objects.exclude(pk__in=known).order_by("pk"))

    def undo(self, record):
        """Undo the action that left a history record."""
        return self.post(f"changes/{record.action_id}/undo/", confirmed="", why="A mistake")

    def preview_truth(self, board, labels, **data):
        """The preview of a benchmark, or of a file's bytes, once the worker has read it."""
        file = SimpleUploadedFile("truth.zip", labels if isinstance(labels, bytes) else pack(labels))
        fields = {"edition": "default", "why": "Corrected", **data}
        waiting = self.post(f"truth/{board.slug}/", file=file, **fields)
        run_tasks()
        return self.browser.get(waiting.wsgi_request.path)

    def upload_truth(self, board, labels, **data):
        return self.browser.post(self.preview_truth(board, labels, **data).wsgi_request.path, follow=True)


def fresh(thing):
    return type(thing).objects.get(pk=thing.pk)


def last_change(thing):
    return thing.history.latest("history_id")
