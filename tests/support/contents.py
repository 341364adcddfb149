"""Prints every lasting row and stored file of the site that the environment names."""

import hashlib
import json
import os

import django
from django.apps import apps
from django.core.files.storage import default_storage


def exactly(value):
    return bytes(value).hex() if isinstance(value, bytes | memoryview) else repr(value)


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")
    django.setup()
    from leaderboard.models import Submission, TruthVersion

    contents = {
        model._meta.label: sorted(model._base_manager.values_list(), key=lambda row: str(row[0]))
        for model in apps.get_models(include_auto_created=True)
        if model.__name__ not in ("Session", "Heartbeat", "TablesVersion")
    }
    for row in [*Submission.objects.all(), *TruthVersion.objects.all()]:
        contents[row.path] = hashlib.sha256(default_storage.open(row.path).read()).hexdigest()
    print(json.dumps(contents, default=exactly))
