from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0012_list_indexes"),
        ("demands", "0007_takedowns"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="bid",
            index=models.Index(fields=["created_at"], name="bids_by_age"),
        ),
        migrations.AddIndex(
            model_name="demand",
            index=models.Index(fields=["created_at"], name="demands_by_age"),
        ),
    ]
