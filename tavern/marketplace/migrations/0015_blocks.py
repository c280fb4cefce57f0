from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("marketplace", "0014_operators_categories"),
    ]

    operations = [
        migrations.AddField(
            model_name="listing",
            name="min_credit_score",
            field=models.PositiveSmallIntegerField(null=True, verbose_name="lowest credit"),
        ),
    ]
