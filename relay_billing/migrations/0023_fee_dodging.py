from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.models import Exists, F, OuterRef, Subquery


def note_how_orders_went(apps: Apps, _schema_editor: object) -> None:
    """From their timelines. Nobody is asked about a booking that has already ended."""
    orders = apps.get_model("relay_billing", "Order").objects
    events = apps.get_model("relay_billing", "OrderEvent").objects
    own = events.filter(order=OuterRef("pk"))
    orders.filter(status__in=["completed", "failed", "cancelled", "expired", "not_sent"]).update(
        ended_at=Subquery(own.filter(type=OuterRef("status")).order_by("-id").values("at")[:1]),
        unchosen=Exists(own.filter(type="proposal_added"))
        & ~Exists(own.filter(type="selection_made")),
    )
    orders.exclude(starts_at=None).update(booked_for=F("starts_at"))
    taken_back = events.filter(type="details", order__starts_at=None).order_by("id")
    for order_id, data in list(taken_back.values_list("order_id", "data")):
        if data.get("starts_at"):
            orders.filter(id=order_id).update(booked_for=data["starts_at"])


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0009_blocks"),
        ("relay_billing", "0022_blocks"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="order",
            name="asked_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="order",
            name="booked_for",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="order",
            name="ended_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="order",
            name="unchosen",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name="quality",
            name="dodging_cleared_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="quality",
            name="findings_json",
            field=models.TextField(db_default="[]", default="[]"),
        ),
        migrations.AddField(
            model_name="quality",
            name="tally_json",
            field=models.TextField(db_default="{}", default="{}"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(
                    ("ended_at__isnull", False),
                    ("read_only", False),
                    ("sent_at__isnull", False),
                    ("test", False),
                ),
                fields=["supplier", "ended_at"],
                name="booking_ended",
            ),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(("asked_at__isnull", False)),
                fields=["user", "asked_at"],
                name="booking_asked",
            ),
        ),
        migrations.RunPython(note_how_orders_went, migrations.RunPython.noop),
    ]
