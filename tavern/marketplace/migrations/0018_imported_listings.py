from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("marketplace", "0017_protocols"),
    ]

    operations = [
        migrations.AddField(
            model_name="listing",
            name="imported_hashes",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="listing",
            name="paused_by_import",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
    ]
