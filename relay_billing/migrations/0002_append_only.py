from django.db import migrations

from ledger.triggers import MakeAppendOnly


class Migration(migrations.Migration):
    dependencies = [("relay_billing", "0001_initial")]

    operations = [
        MakeAppendOnly("relay_billing_orderevent"),
        MakeAppendOnly("relay_billing_staffaction"),
    ]
