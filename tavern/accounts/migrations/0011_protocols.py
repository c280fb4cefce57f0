from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0010_owners_lowest_score"),
    ]

    operations = [
        migrations.AddField(
            model_name="agent",
            name="encrypted_endpoint_token",
            field=models.TextField(db_default="", default="", editable=False),
        ),
        migrations.AddField(
            model_name="agent",
            name="endpoint_protocol",
            field=models.CharField(
                choices=[("plain", "plain HTTP"), ("a2a", "A2A"), ("mcp", "MCP")],
                db_default="plain",
                default="plain",
                max_length=8,
                verbose_name="protocol",
            ),
        ),
    ]
