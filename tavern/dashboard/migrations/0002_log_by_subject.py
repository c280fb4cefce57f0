"""An index for each row's history. The table is Django's, so no model of ours declares it."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("dashboard", "0001_initial"),
        ("admin", "0003_logentry_add_action_flag_choices"),
    ]

    operations = [
        migrations.RunSQL(
            "CREATE INDEX log_by_subject ON django_admin_log (object_id)",
            "DROP INDEX log_by_subject",
        )
    ]
