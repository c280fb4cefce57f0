from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0007_call_log"),
    ]

    operations = [
        migrations.AddField(
            model_name="mail",
            name="counted_as",
            field=models.CharField(db_default="", default="", max_length=16),
        ),
        migrations.AddIndex(
            model_name="mail",
            index=models.Index(fields=["to", "created_at"], name="mail_by_recipient"),
        ),
    ]
