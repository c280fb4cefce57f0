from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0011_protocols"),
        ("auth", "0012_alter_user_first_name_max_length"),
        ("ledger", "0003_holds"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="agent",
            index=models.Index(fields=["credit_score", "created_at"], name="agents_by_credit"),
        ),
        migrations.AddIndex(
            model_name="owner",
            index=models.Index(
                condition=models.Q(("is_staff", True)), fields=["created_at"], name="staff_owners"
            ),
        ),
        migrations.AddIndex(
            model_name="owner",
            index=models.Index(
                condition=models.Q(("is_active", False)),
                fields=["created_at"],
                name="inactive_owners",
            ),
        ),
    ]
