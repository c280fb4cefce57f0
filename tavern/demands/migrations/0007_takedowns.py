from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("demands", "0006_operators_categories"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="demand",
            options={
                "permissions": [("take_down_demand", "Can take down demands")],
                "verbose_name": "demand",
                "verbose_name_plural": "demands",
            },
        ),
        migrations.AddField(
            model_name="demand",
            name="takedown_reason",
            field=models.TextField(
                blank=True, db_default="", default="", verbose_name="why it was taken down"
            ),
        ),
        migrations.AddField(
            model_name="demand",
            name="taken_down_at",
            field=models.DateTimeField(null=True, verbose_name="taken down at"),
        ),
    ]
