from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("relay_billing", "0021_erasure"),
    ]

    operations = [
        migrations.AddField(
            model_name="supplier",
            name="suspended_by_block",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
    ]
