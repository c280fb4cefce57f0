"""Takes stored orders and disputes into the new tables. No score changes."""

from itertools import islice
from typing import Any

from django.db import migrations
from django.db.models import Count, Exists, F, Max, OuterRef, Q
from django.db.models.functions import Coalesce


def _between_owners(apps: Any) -> Any:
    return apps.get_model("marketplace", "Order").objects.exclude(buyer__owner=F("seller__owner"))


def count_disputes(apps: Any, _editor: Any) -> None:
    totals = apps.get_model("trust", "CreditTotals").objects
    public = _between_owners(apps).filter(dispute__isnull=False).exclude(privacy="confidential")
    for role, column in (("buyer", "disputes_opened"), ("seller", "disputes_received")):
        for agent_id, count in list(public.values_list(role).annotate(Count("pk"))):
            totals.update_or_create(agent_id=agent_id, defaults={column: count})


def note_dealings(apps: Any, _editor: Any) -> None:
    """Whether a buyer was established is known only from the outcome that it gave the seller."""
    dealing = apps.get_model("trust", "Dealing")
    disputed = Q(dispute__isnull=False)
    held_against = apps.get_model("trust", "Outcome").objects.filter(
        Q(kind="lost_dispute") | Q(established=True), order=OuterRef("pk"), agent=OuterRef("seller")
    )
    traded = _between_owners(apps).filter(disputed | Q(status__in=["settled", "refunded"]))
    for role, other, counted in (
        ("buyer", "seller", disputed),
        ("seller", "buyer", disputed & Q(Exists(held_against))),
    ):
        pairs = traded.values_list(f"{role}__owner", f"{other}__owner").annotate(
            at=Max(Coalesce("ended_at", "dispute__created_at", "created_at")),
            sales=Count("pk", filter=Q(status="settled", credit_pending=False)),
            disputes=Count("pk", filter=counted),
        )
        rows = (
            dealing(
                owner_id=owner_id,
                other_owner_id=other_id,
                role=role,
                traded_at=at,
                settled=sales > 0,
                disputed=disputes > 0,
            )
            for owner_id, other_id, at, sales, disputes in pairs.iterator()
        )
        while batch := list(islice(rows, 1000)):
            dealing.objects.bulk_create(batch)


class Migration(migrations.Migration):
    dependencies = [("trust", "0004_dealings")]

    operations = [
        migrations.RunPython(count_disputes, migrations.RunPython.noop),
        migrations.RunPython(note_dealings, migrations.RunPython.noop),
    ]
