from django.conf import settings
from django.db import migrations, models

from ledger.triggers import AllowErasure


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0008_verified_addresses"),
        ("relay_billing", "0020_members"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="order",
            name="erase_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="order",
            name="erased_at",
            field=models.DateTimeField(
                editable=False, null=True, verbose_name="erased when its user left"
            ),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(("erase_at__isnull", False)),
                fields=["erase_at"],
                name="booking_to_erase",
            ),
        ),
        AllowErasure(
            "relay_billing_orderevent",
            "data",
            "[…]",
            keys=("answer", "body", "cause", "message", "note", "reason"),
        ),
        AllowErasure("relay_billing_staffaction", "reason", "[…]"),
    ]
