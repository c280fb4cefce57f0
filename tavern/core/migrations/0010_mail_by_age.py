from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0009_list_indexes"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="mail",
            index=models.Index(fields=["created_at"], name="mail_by_age"),
        ),
    ]
