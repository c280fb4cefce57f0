import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0005_granting_points"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="owner",
            options={
                "permissions": [
                    ("turn_off_two_factor", "Can turn off an owner's two-factor sign-in")
                ],
                "verbose_name": "owner",
                "verbose_name_plural": "owners",
            },
        ),
        migrations.AddField(
            model_name="owner",
            name="sign_in_epoch",
            field=models.PositiveIntegerField(db_default=0, default=0, editable=False),
        ),
        migrations.CreateModel(
            name="SignIn",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("session", "Browser"), ("token", "API token")], max_length=8
                    ),
                ),
                ("mark", models.CharField(max_length=64)),
                ("address", models.CharField(blank=True, max_length=45)),
                ("user_agent", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField(db_index=True)),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sign_ins",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["owner", "created_at"], name="sign_ins_of_owner")],
            },
        ),
    ]
