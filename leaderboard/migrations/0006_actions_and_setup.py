import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0005_fill_listed_evaluations"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="features",
            field=models.CharField(blank=True, max_length=100, verbose_name="features or backbone"),
        ),
        migrations.AddField(
            model_name="entry",
            name="first_listed",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="entry",
            name="input_size",
            field=models.CharField(blank=True, max_length=30),
        ),
        migrations.AddField(
            model_name="entry",
            name="part",
            field=models.CharField(
                blank=True,
                choices=[
                    ("whole", "whole test set"),
                    ("feedback", "feedback part"),
                    ("held-back", "held-back part"),
                ],
                editable=False,
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="pretraining",
            field=models.CharField(blank=True, max_length=100, verbose_name="pre-training data"),
        ),
        migrations.AddField(
            model_name="historicalentry",
            name="features",
            field=models.CharField(blank=True, max_length=100, verbose_name="features or backbone"),
        ),
        migrations.AddField(
            model_name="historicalentry",
            name="first_listed",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="historicalentry",
            name="input_size",
            field=models.CharField(blank=True, max_length=30),
        ),
        migrations.AddField(
            model_name="historicalentry",
            name="part",
            field=models.CharField(
                blank=True,
                choices=[
                    ("whole", "whole test set"),
                    ("feedback", "feedback part"),
                    ("held-back", "held-back part"),
                ],
                editable=False,
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="historicalentry",
            name="pretraining",
            field=models.CharField(blank=True, max_length=100, verbose_name="pre-training data"),
        ),
        migrations.AddField(
            model_name="historicalentry",
            name="transition",
            field=models.CharField(blank=True, help_text="Its name in `services.lifecycle`.", max_length=30),
        ),
        migrations.AlterField(
            model_name="entry",
            name="state",
            field=models.CharField(
                choices=[
                    ("waiting", "waiting for review"),
                    ("listed", "listed"),
                    ("declined", "declined"),
                    ("hidden", "hidden by a curator"),
                    ("withdrawn", "withdrawn"),
                    ("merged", "merged into another entry"),
                    ("retracted", "taken back by a curator"),
                    ("disqualified", "disqualified"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="historicalentry",
            name="state",
            field=models.CharField(
                choices=[
                    ("waiting", "waiting for review"),
                    ("listed", "listed"),
                    ("declined", "declined"),
                    ("hidden", "hidden by a curator"),
                    ("withdrawn", "withdrawn"),
                    ("merged", "merged into another entry"),
                    ("retracted", "taken back by a curator"),
                    ("disqualified", "disqualified"),
                ],
                max_length=12,
            ),
        ),
        migrations.CreateModel(
            name="Action",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("what", models.CharField(help_text="In the past tense, such as “Merged”.", max_length=100)),
                (
                    "by_curator",
                    models.BooleanField(default=False, help_text="Whether they were a curator at the time."),
                ),
                ("why", models.TextField()),
                ("when", models.DateTimeField(db_index=True)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="actions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "undoes",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="undone_by",
                        to="leaderboard.action",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="historicalboard",
            name="action",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, to="leaderboard.action"
            ),
        ),
        migrations.AddField(
            model_name="historicaldataset",
            name="action",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, to="leaderboard.action"
            ),
        ),
        migrations.AddField(
            model_name="historicaledition",
            name="action",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, to="leaderboard.action"
            ),
        ),
        migrations.AddField(
            model_name="historicalentry",
            name="action",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, to="leaderboard.action"
            ),
        ),
        migrations.AddField(
            model_name="historicalreference",
            name="action",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, to="leaderboard.action"
            ),
        ),
    ]
