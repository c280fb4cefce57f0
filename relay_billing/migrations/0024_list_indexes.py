import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0012_list_indexes"),
        ("ledger", "0003_holds"),
        ("relay_billing", "0023_fee_dodging"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="activity",
            index=models.Index(fields=["supplier", "id"], name="suppliers_activity"),
        ),
        migrations.AddIndex(
            model_name="dispute",
            index=models.Index(fields=["created_at"], name="fee_disputes_by_age"),
        ),
        migrations.AddIndex(
            model_name="invoice",
            index=models.Index(fields=["created_at"], name="invoices_by_age"),
        ),
        migrations.AddIndex(
            model_name="invoice",
            index=models.Index(fields=["supplier", "created_at"], name="suppliers_invoices"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["created_at"], name="bookings_by_age"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(("test", True)),
                fields=["supplier", "created_at"],
                name="suppliers_test_orders",
            ),
        ),
        migrations.AddIndex(
            model_name="supplier",
            index=models.Index(fields=["created_at"], name="suppliers_by_age"),
        ),
        migrations.AddIndex(
            model_name="supplierrequest",
            index=models.Index(fields=["created_at"], name="requests_by_age"),
        ),
        migrations.AddIndex(
            model_name="supplierrequest",
            index=models.Index(fields=["supplier", "created_at"], name="suppliers_requests"),
        ),
        migrations.AddIndex(
            model_name="topup",
            index=models.Index(fields=["created_at"], name="topups_by_age"),
        ),
        migrations.AddIndex(
            model_name="topup",
            index=models.Index(fields=["supplier", "created_at"], name="suppliers_topups"),
        ),
        migrations.AddIndex(
            model_name="topup",
            index=models.Index(
                django.db.models.functions.text.Upper("payment_id"),
                condition=models.Q(("status", "paid")),
                name="paid_topups",
            ),
        ),
    ]
