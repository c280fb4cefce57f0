import secrets
from typing import Any

import django.db.models.deletion
from cryptography.fernet import InvalidToken
from django.conf import settings
from django.db import migrations, models

from tavern.accounts.rules import address_digest
from tavern.core.db.encryption import decrypt, encrypt


def hash_stored_addresses(apps: Any, _schema_editor: Any) -> None:
    owners = apps.get_model("accounts", "Owner").objects.order_by("created_at")
    agent = apps.get_model("accounts", "Agent").objects.order_by("created_at").last()
    # Nothing may be encrypted with a secret key that is not known to be the site's. What is left
    # undone here is done when the first address is noted.
    try:
        decrypt(agent.encrypted_signing_secret if agent else "")
    except InvalidToken:
        return
    key, held = secrets.token_hex(32), apps.get_model("accounts", "HeldAddress")
    apps.get_model("accounts", "AddressKey").objects.create(encrypted_key=encrypt(key))
    held.objects.bulk_create(
        held(owner_id=owner_id, digest=address_digest(email, key))
        for owner_id, email in owners.values_list("id", "email")
    )


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0006_sign_ins"),
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="AddressKey",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(default=1, primary_key=True, serialize=False),
                ),
                ("encrypted_key", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="HeldAddress",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(db_index=True, max_length=64)),
            ],
        ),
        migrations.AddField(
            model_name="owner",
            name="closed_at",
            field=models.DateTimeField(editable=False, null=True, verbose_name="closed and erased"),
        ),
        migrations.AddConstraint(
            model_name="owner",
            constraint=models.CheckConstraint(
                condition=models.Q(("closed_at", None), ("is_active", False), _connector="OR"),
                name="closing_is_for_good",
            ),
        ),
        migrations.AddField(
            model_name="heldaddress",
            name="owner",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="held_addresses",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddConstraint(
            model_name="heldaddress",
            constraint=models.UniqueConstraint(
                fields=("owner", "digest"), name="address_is_noted_once"
            ),
        ),
        migrations.RunPython(hash_stored_addresses, migrations.RunPython.noop),
    ]
