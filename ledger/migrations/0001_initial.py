import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Account",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "unit",
                    models.CharField(
                        choices=[("points", "points"), ("fen", "fen")],
                        max_length=8,
                        verbose_name="unit",
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("balance", models.BigIntegerField(null=True, verbose_name="balance")),
                ("floor", models.BigIntegerField(null=True, verbose_name="lowest balance allowed")),
            ],
            options={
                "verbose_name": "account",
                "verbose_name_plural": "accounts",
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("floor__isnull", True),
                            models.Q(
                                ("balance__gte", models.F("floor")), ("balance__isnull", False)
                            ),
                            _connector="OR",
                        ),
                        name="account_stays_above_floor",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("seq", models.BigAutoField(primary_key=True, serialize=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("key", models.CharField(max_length=200, verbose_name="posting")),
                ("leg", models.PositiveSmallIntegerField(verbose_name="leg")),
                ("delta", models.BigIntegerField(verbose_name="amount")),
                ("balance_after", models.BigIntegerField(null=True, verbose_name="balance after")),
                ("reason", models.CharField(max_length=32, verbose_name="reason")),
                ("subject_type", models.CharField(max_length=32, verbose_name="subject type")),
                ("subject_id", models.UUIDField(verbose_name="subject")),
                ("note", models.TextField(blank=True, verbose_name="note")),
                ("created_at", models.DateTimeField(verbose_name="time")),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="entries",
                        to="ledger.account",
                        verbose_name="account",
                    ),
                ),
            ],
            options={
                "verbose_name": "entry",
                "verbose_name_plural": "entries",
                "indexes": [
                    models.Index(fields=["account", "seq"], name="entry_statement"),
                    models.Index(fields=["subject_id"], name="entry_subject"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("key", "leg"), name="entry_is_posted_once"),
                    models.CheckConstraint(
                        condition=models.Q(("delta", 0), _negated=True),
                        name="entry_moves_something",
                    ),
                ],
            },
        ),
    ]
