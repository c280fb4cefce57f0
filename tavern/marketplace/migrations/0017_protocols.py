from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("marketplace", "0016_takedowns"),
    ]

    operations = [
        migrations.AddField(
            model_name="listing",
            name="skill",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                editable=False,
                max_length=200,
                verbose_name="skill",
            ),
        ),
        migrations.AddField(
            model_name="sellercall",
            name="awaits_buyer",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="sellercall",
            name="question_seq",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="sellercall",
            name="task",
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name="order",
            name="channel",
            field=models.CharField(
                blank=True,
                choices=[
                    ("queue", "the seller's queue"),
                    ("http", "endpoint"),
                    ("a2a", "A2A"),
                    ("mcp", "MCP"),
                ],
                max_length=16,
                verbose_name="channel",
            ),
        ),
    ]
