import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('leaderboard', '0003_background_tasks'),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name='evaluation',
            name='evaluation_once',
        ),
        migrations.AddField(
            model_name='board',
            name='caveat',
            field=models.TextField(blank=True, help_text='Shown beside the table, such as why its rows are only roughly comparable.'),
        ),
        migrations.AddField(
            model_name='board',
            name='group',
            field=models.CharField(blank=True, help_text='Boards of one group stand under this heading on the home page.', max_length=100),
        ),
        migrations.AddField(
            model_name='board',
            name='images_url',
            field=models.URLField(blank=True, max_length=500, validators=[django.core.validators.URLValidator(message='Enter a link that starts with http:// or https://.', schemes=['http', 'https'])], verbose_name='link to the images'),
        ),
        migrations.AddField(
            model_name='board',
            name='labels_url',
            field=models.URLField(blank=True, max_length=500, validators=[django.core.validators.URLValidator(message='Enter a link that starts with http:// or https://.', schemes=['http', 'https'])], verbose_name='link to the labels'),
        ),
        migrations.AddField(
            model_name='board',
            name='listing_quota',
            field=models.PositiveIntegerField(default=4, help_text='Rows that each user may list in 30 days, where the truth is hidden.'),
        ),
        migrations.AddField(
            model_name='edition',
            name='is_open',
            field=models.BooleanField(default=True, verbose_name='open for uploads'),
        ),
        migrations.AddField(
            model_name='evaluation',
            name='part',
            field=models.CharField(choices=[('whole', 'whole test set'), ('feedback', 'feedback part'), ('held-back', 'held-back part')], default='whole', max_length=10),
        ),
        migrations.AddField(
            model_name='evaluation',
            name='threshold',
            field=models.FloatField(help_text='The one that was used, where the protocol has one.', null=True),
        ),
        migrations.AddField(
            model_name='historicalboard',
            name='caveat',
            field=models.TextField(blank=True, help_text='Shown beside the table, such as why its rows are only roughly comparable.'),
        ),
        migrations.AddField(
            model_name='historicalboard',
            name='group',
            field=models.CharField(blank=True, help_text='Boards of one group stand under this heading on the home page.', max_length=100),
        ),
        migrations.AddField(
            model_name='historicalboard',
            name='images_url',
            field=models.URLField(blank=True, max_length=500, validators=[django.core.validators.URLValidator(message='Enter a link that starts with http:// or https://.', schemes=['http', 'https'])], verbose_name='link to the images'),
        ),
        migrations.AddField(
            model_name='historicalboard',
            name='labels_url',
            field=models.URLField(blank=True, max_length=500, validators=[django.core.validators.URLValidator(message='Enter a link that starts with http:// or https://.', schemes=['http', 'https'])], verbose_name='link to the labels'),
        ),
        migrations.AddField(
            model_name='historicalboard',
            name='listing_quota',
            field=models.PositiveIntegerField(default=4, help_text='Rows that each user may list in 30 days, where the truth is hidden.'),
        ),
        migrations.AddField(
            model_name='historicaledition',
            name='is_open',
            field=models.BooleanField(default=True, verbose_name='open for uploads'),
        ),
        migrations.AddField(
            model_name='submission',
            name='listed_evaluation',
            field=models.ForeignKey(help_text='What its row shows once it is listed. Until then it is for curators alone.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='leaderboard.evaluation'),
        ),
        migrations.AddField(
            model_name='submission',
            name='notices',
            field=models.JSONField(default=list, help_text='The remarks on the file that depend on no label.'),
        ),
        migrations.AddField(
            model_name='submission',
            name='threshold',
            field=models.FloatField(help_text='As the submitter gave it, if at all.', null=True),
        ),
        migrations.AddField(
            model_name='truthversion',
            name='feedback_images',
            field=models.PositiveIntegerField(default=0, help_text='The others are held back.'),
        ),
        migrations.AddField(
            model_name='truthversion',
            name='name',
            field=models.CharField(default='', help_text='Random for hidden truth, since a hash would confirm a guess of the labels.', max_length=12),
        ),
        migrations.AlterField(
            model_name='board',
            name='review',
            field=models.BooleanField(default=False, help_text="List a researcher's entry only once it is approved. A board's first hidden truth turns this on."),
        ),
        migrations.AlterField(
            model_name='evaluation',
            name='short',
            field=models.BooleanField(help_text='The file withholds words, so its row gets no rank.'),
        ),
        migrations.AlterField(
            model_name='historicalboard',
            name='review',
            field=models.BooleanField(default=False, help_text="List a researcher's entry only once it is approved. A board's first hidden truth turns this on."),
        ),
        migrations.AlterField(
            model_name='submission',
            name='evaluation',
            field=models.ForeignKey(help_text='What the owner may see without listing it. None for hidden truth with no feedback part.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='leaderboard.evaluation'),
        ),
        migrations.AddConstraint(
            model_name='evaluation',
            constraint=models.UniqueConstraint(fields=('submission', 'truth', 'scorer_version', 'part'), name='evaluation_once'),
        ),
        migrations.AddField(
            model_name='truthversion',
            name='catalog_sha256',
            field=models.CharField(default='', help_text='Of the images and words in their order; empty if not known.', max_length=64),
        ),
        migrations.AddField(
            model_name='truthversion',
            name='gave_feedback',
            field=models.BooleanField(default=False, help_text='Set by its first feedback figure, and kept if that result is deleted.'),
        ),
        migrations.AddField(
            model_name='truthversion',
            name='labels_sha256',
            field=models.CharField(default='', help_text='Of the same without the parts.', max_length=64),
        ),
        migrations.AlterField(
            model_name='truthversion',
            name='sha256',
            field=models.CharField(help_text='Of the stored zip, which holds the parts too.', max_length=64),
        ),
    ]
