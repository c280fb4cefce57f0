from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("marketplace", "0002_append_only"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(("privacy", "confidential"), ("settled_at__isnull", False)),
                fields=["settled_at"],
                name="order_confidential_feed",
            ),
        ),
    ]
