from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0009_blocks"),
    ]

    operations = [
        migrations.AddField(
            model_name="agent",
            name="owners_lowest_score",
            field=models.PositiveSmallIntegerField(db_default=500, default=500, editable=False),
        ),
    ]
