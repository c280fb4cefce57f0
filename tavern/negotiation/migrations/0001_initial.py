from django.db import migrations


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("marketplace", "0002_append_only"),
    ]

    operations = [
        migrations.CreateModel(
            name="Negotiation",
            fields=[],
            options={
                "verbose_name": "negotiation",
                "verbose_name_plural": "negotiations",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("marketplace.order",),
        ),
    ]
