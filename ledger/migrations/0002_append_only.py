from django.db import migrations

from ledger.triggers import MakeAppendOnly


class Migration(migrations.Migration):
    dependencies = [("ledger", "0001_initial")]

    operations = [MakeAppendOnly("ledger_entry")]
