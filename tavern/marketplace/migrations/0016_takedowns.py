from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("marketplace", "0015_blocks"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="listing",
            options={
                "permissions": [("take_down_listing", "Can take down and restore listings")],
                "verbose_name": "listing",
                "verbose_name_plural": "listings",
            },
        ),
        migrations.AddField(
            model_name="listing",
            name="status_on_restore",
            field=models.CharField(
                blank=True,
                choices=[("active", "active"), ("paused", "paused"), ("delisted", "delisted")],
                db_default="",
                default="",
                max_length=16,
                verbose_name="status once restored",
            ),
        ),
        migrations.AddField(
            model_name="listing",
            name="takedown_reason",
            field=models.TextField(
                blank=True, db_default="", default="", verbose_name="why it was taken down"
            ),
        ),
        migrations.AddField(
            model_name="listing",
            name="taken_down_at",
            field=models.DateTimeField(null=True, verbose_name="taken down at"),
        ),
        migrations.AddField(
            model_name="listing",
            name="taken_down_by_block",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
    ]
