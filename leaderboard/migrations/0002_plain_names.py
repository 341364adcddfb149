from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0001_initial")]

    operations = [
        migrations.RenameModel("Stamp", "TablesVersion"),
        migrations.RenameField("submission", "misfit", "rescore_error"),
        migrations.RenameField("evaluation", "units", "statistics"),
        migrations.RemoveIndex("entry", "entry_table_order"),
        migrations.RenameField("entry", "lead", "main_figure"),
        migrations.RenameField("historicalentry", "lead", "main_figure"),
        migrations.AddIndex(
            "entry",
            models.Index(fields=["board", "state", "stale", "-main_figure", "id"], name="entry_table_order"),
        ),
    ]
