from django.db import migrations, models

import tavern.marketplace.vocabulary


class Migration(migrations.Migration):
    dependencies = [
        ("marketplace", "0013_past_wordings"),
    ]

    operations = [
        migrations.AlterField(
            model_name="listing",
            name="category",
            field=models.CharField(
                choices=tavern.marketplace.vocabulary.categories,
                max_length=16,
                verbose_name="category",
            ),
        ),
        migrations.AlterField(
            model_name="order",
            name="category",
            field=models.CharField(
                choices=tavern.marketplace.vocabulary.categories,
                max_length=16,
                verbose_name="category",
            ),
        ),
    ]
