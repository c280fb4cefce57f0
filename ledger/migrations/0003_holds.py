import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ledger", "0002_append_only"),
    ]

    operations = [
        migrations.CreateModel(
            name="Hold",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("amount", models.PositiveBigIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("captured", "Captured"),
                            ("released", "Released"),
                        ],
                        default="open",
                        max_length=8,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="account",
            name="held",
            field=models.PositiveBigIntegerField(default=0, verbose_name="held"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["account", "created_at"], name="entry_period"),
        ),
        migrations.AddField(
            model_name="hold",
            name="account",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="holds",
                to="ledger.account",
            ),
        ),
        migrations.AddIndex(
            model_name="hold",
            index=models.Index(fields=["account", "state"], name="hold_of_account"),
        ),
    ]
