from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0008_counted_mail"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="mail",
            index=models.Index(
                condition=models.Q(("sent_at", None)), fields=["created_at"], name="unsent_mail"
            ),
        ),
    ]
