"""Truth that was stored before it could have parts keeps its version's name, and its results their figures."""

from typing import Any

from django.db import migrations
from django.db.models import F
from django.db.models.functions import Left


def fill(apps: Any, schema_editor: Any) -> None:
    apps.get_model("leaderboard", "TruthVersion").objects.update(
        name=Left("sha256", 12), labels_sha256=F("sha256")
    )
    apps.get_model("leaderboard", "Submission").objects.update(listed_evaluation=F("evaluation"))
    # A rescoring that was under way tries these files again, since today's reader may take them.
    apps.get_model("leaderboard", "Job").objects.exclude(error="").delete()


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0004_parts_of_hidden_truth")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
