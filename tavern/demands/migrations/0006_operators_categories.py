from django.db import migrations, models

import tavern.marketplace.vocabulary


class Migration(migrations.Migration):
    dependencies = [
        ("demands", "0005_files"),
    ]

    operations = [
        migrations.AlterField(
            model_name="demand",
            name="category",
            field=models.CharField(
                choices=tavern.marketplace.vocabulary.categories,
                max_length=16,
                verbose_name="category",
            ),
        ),
    ]
