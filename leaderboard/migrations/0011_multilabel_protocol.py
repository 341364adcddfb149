from django.db import migrations, models

PROTOCOLS = [
    ("annotation", "Annotation and ranked retrieval"),
    ("categorization", "Category-based annotation"),
    ("multilabel", "Multi-label classification"),
]


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0010_challenges")]

    operations = [
        migrations.AlterField(
            model,
            "protocol_key",
            models.CharField("protocol", choices=PROTOCOLS, default="annotation", max_length=30),
        )
        for model in ("board", "historicalboard")
    ]
