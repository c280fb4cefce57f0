"""Late and failed work is looked up by UUID. A trace lasts seconds, so the table is made anew."""

import uuid

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("closing", "0001_initial")]

    operations = [
        migrations.DeleteModel("Trace"),
        migrations.CreateModel(
            name="Trace",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField()),
            ],
        ),
    ]
