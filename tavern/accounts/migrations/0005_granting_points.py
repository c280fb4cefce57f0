from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_key_overlap"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="agent",
            options={
                "permissions": [
                    ("disable_agent", "Can disable and enable any agent"),
                    ("grant_points", "Can grant points to any agent"),
                ],
                "verbose_name": "agent",
                "verbose_name_plural": "agents",
            },
        ),
    ]
