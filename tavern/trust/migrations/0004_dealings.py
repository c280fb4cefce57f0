import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0010_owners_lowest_score"),
        ("marketplace", "0016_takedowns"),
        ("trust", "0003_rework_outcomes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Dealing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("buyer", "buyer"), ("seller", "seller")], max_length=8
                    ),
                ),
                ("traded_at", models.DateTimeField()),
                ("settled", models.BooleanField(default=False)),
                ("disputed", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="RecordBasis",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(default=1, primary_key=True, serialize=False),
                ),
                ("tags_count_as_one", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="StaleRecord",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
            ],
        ),
        migrations.AddField(
            model_name="credittotals",
            name="disputes_opened",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="credittotals",
            name="disputes_received",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddIndex(
            model_name="outcome",
            index=models.Index(
                condition=models.Q(("kind__in", ["unmet_schema", "unmet_again"])),
                fields=["agent", "id"],
                name="outcome_unmet",
            ),
        ),
        migrations.AddField(
            model_name="dealing",
            name="other_owner",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="dealing",
            name="owner",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="stalerecord",
            name="owner",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddIndex(
            model_name="dealing",
            index=models.Index(fields=["owner", "role", "traded_at"], name="dealings_by_age"),
        ),
        migrations.AddConstraint(
            model_name="dealing",
            constraint=models.UniqueConstraint(
                fields=("owner", "other_owner", "role"), name="one_dealing"
            ),
        ),
    ]
