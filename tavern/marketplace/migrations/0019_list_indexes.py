from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0012_list_indexes"),
        ("marketplace", "0018_imported_listings"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="dispute",
            index=models.Index(
                fields=["resolution", "-overdue", "created_at"], name="disputes_open_first"
            ),
        ),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(fields=["created_at"], name="listings_by_age"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["created_at"], name="orders_by_age"),
        ),
        migrations.AddIndex(
            model_name="orderevent",
            index=models.Index(
                condition=models.Q(("seq", 1), ("type", "negotiating")),
                fields=["order"],
                name="opening_offers",
            ),
        ),
    ]
