from typing import Any

from django.db import migrations, models


def list_addresses(apps: Any, schema_editor: Any) -> None:
    """Nobody has shown that a stored address is theirs, so none starts verified."""
    address = apps.get_model("account", "EmailAddress")
    owners = apps.get_model("accounts", "Owner").objects.filter(closed_at=None, emailaddress=None)
    rows = [
        address(user_id=pk, email=email, primary=True)
        for pk, email in owners.values_list("id", "email")
    ]
    address.objects.bulk_create(rows, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [
        ("account", "0009_emailaddress_unique_primary_email"),
        ("accounts", "0007_held_addresses"),
    ]

    operations = [
        migrations.AddField(
            model_name="owner",
            name="terms_accepted_at",
            field=models.DateTimeField(
                editable=False, null=True, verbose_name="accepted the terms"
            ),
        ),
        migrations.AddField(
            model_name="owner",
            name="unverified_under",
            field=models.CharField(db_default="", default="", editable=False, max_length=8),
        ),
        migrations.RunPython(list_addresses, migrations.RunPython.noop),
    ]
