from django.db import migrations

from ledger.triggers import MakeAppendOnly


class Migration(migrations.Migration):
    dependencies = [("marketplace", "0001_initial")]

    operations = [MakeAppendOnly("marketplace_orderevent")]
