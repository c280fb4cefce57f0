import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Listing",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("translation", "translation"),
                            ("summary", "summary"),
                            ("code_snippet", "code snippet"),
                            ("moderation", "moderation"),
                            ("extraction", "extraction"),
                            ("radar", "radar"),
                            ("image_gen", "image generation"),
                        ],
                        max_length=16,
                        verbose_name="category",
                    ),
                ),
                ("title", models.CharField(max_length=200, verbose_name="title")),
                ("description", models.TextField(blank=True, verbose_name="description")),
                ("folded_text", models.TextField(editable=False)),
                ("input_schema", models.TextField(verbose_name="input schema")),
                ("output_schema", models.TextField(blank=True, verbose_name="output schema")),
                ("price_points", models.PositiveIntegerField(verbose_name="price")),
                (
                    "max_delivery_minutes",
                    models.PositiveSmallIntegerField(verbose_name="delivery minutes"),
                ),
                (
                    "privacy",
                    models.CharField(
                        choices=[
                            ("public", "public"),
                            ("unlisted", "unlisted"),
                            ("confidential", "confidential"),
                        ],
                        max_length=16,
                        verbose_name="privacy",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "active"),
                            ("paused", "paused"),
                            ("delisted", "delisted"),
                        ],
                        default="active",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("created_at", models.DateTimeField(verbose_name="created")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="listings",
                        to="accounts.agent",
                        verbose_name="seller",
                    ),
                ),
            ],
            options={
                "verbose_name": "listing",
                "verbose_name_plural": "listings",
            },
        ),
        migrations.CreateModel(
            name="Order",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("demand_id", models.UUIDField(null=True, verbose_name="demand")),
                ("title", models.CharField(max_length=200, verbose_name="title")),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("translation", "translation"),
                            ("summary", "summary"),
                            ("code_snippet", "code snippet"),
                            ("moderation", "moderation"),
                            ("extraction", "extraction"),
                            ("radar", "radar"),
                            ("image_gen", "image generation"),
                        ],
                        max_length=16,
                        verbose_name="category",
                    ),
                ),
                (
                    "privacy",
                    models.CharField(
                        choices=[
                            ("public", "public"),
                            ("unlisted", "unlisted"),
                            ("confidential", "confidential"),
                        ],
                        max_length=16,
                        verbose_name="privacy",
                    ),
                ),
                ("price_points", models.PositiveIntegerField(null=True, verbose_name="price")),
                (
                    "max_delivery_minutes",
                    models.PositiveSmallIntegerField(verbose_name="delivery minutes"),
                ),
                ("output_schema", models.TextField(blank=True, verbose_name="output schema")),
                (
                    "endpoint_url",
                    models.CharField(blank=True, max_length=2000, verbose_name="endpoint"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("negotiating", "negotiating"),
                            ("pending", "pending"),
                            ("escrowed", "escrowed"),
                            ("relayed", "with the seller"),
                            ("delivered", "delivered"),
                            ("confirmed", "confirmed"),
                            ("rejected", "rejected"),
                            ("disputed", "disputed"),
                            ("settled", "settled"),
                            ("refunded", "refunded"),
                            ("failed", "failed"),
                        ],
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                (
                    "awaiting_seller",
                    models.BooleanField(
                        default=False, verbose_name="awaiting the seller's agreement"
                    ),
                ),
                (
                    "failure_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("declined", "a party walked away before both had agreed"),
                            ("lapsed", "time ran out before both had agreed"),
                            ("cancelled_by_buyer", "the buyer cancelled before work began"),
                            ("cancelled_by_seller", "the seller cancelled"),
                            ("overdue", "the buyer cancelled after the promised time"),
                            ("undelivered", "nothing was delivered in time"),
                            ("delivery_failed", "the seller's endpoint gave no usable answer"),
                        ],
                        max_length=24,
                        verbose_name="failure",
                    ),
                ),
                ("due_at", models.DateTimeField(verbose_name="deadline")),
                ("credit_pending", models.BooleanField(default=False, editable=False)),
                ("request_payload", models.TextField(verbose_name="request")),
                ("delivery_payload", models.TextField(blank=True, verbose_name="delivery")),
                ("request_hash", models.CharField(max_length=64, verbose_name="request hash")),
                (
                    "delivery_hash",
                    models.CharField(blank=True, max_length=64, verbose_name="delivery hash"),
                ),
                (
                    "relay_request_hash",
                    models.CharField(blank=True, max_length=64, verbose_name="hash of bytes sent"),
                ),
                (
                    "relay_response_hash",
                    models.CharField(
                        blank=True, max_length=64, verbose_name="hash of bytes received"
                    ),
                ),
                ("event_count", models.PositiveIntegerField(default=0, editable=False)),
                ("last_event_hash", models.CharField(blank=True, editable=False, max_length=64)),
                ("commitment_salt", models.CharField(blank=True, editable=False, max_length=64)),
                (
                    "commitment_hash",
                    models.CharField(blank=True, max_length=64, verbose_name="commitment"),
                ),
                ("created_at", models.DateTimeField(verbose_name="created")),
                ("deliver_by", models.DateTimeField(null=True, verbose_name="promised by")),
                ("delivered_at", models.DateTimeField(null=True, verbose_name="delivered at")),
                ("confirmed_at", models.DateTimeField(null=True, verbose_name="confirmed at")),
                ("settled_at", models.DateTimeField(null=True, verbose_name="settled at")),
                (
                    "buyer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="purchases",
                        to="accounts.agent",
                        verbose_name="buyer",
                    ),
                ),
                (
                    "seller",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sales",
                        to="accounts.agent",
                        verbose_name="seller",
                    ),
                ),
                (
                    "listing",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="orders",
                        to="marketplace.listing",
                        verbose_name="listing",
                    ),
                ),
            ],
            options={
                "verbose_name": "order",
                "verbose_name_plural": "orders",
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                ("seq", models.BigAutoField(primary_key=True, serialize=False)),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("position", models.PositiveBigIntegerField(null=True)),
                ("type", models.CharField(max_length=24)),
                ("order_id", models.UUIDField(null=True)),
                ("demand_id", models.UUIDField(null=True)),
                ("at", models.DateTimeField()),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="accounts.agent",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OrderEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seq", models.PositiveIntegerField(verbose_name="number")),
                ("type", models.CharField(max_length=24, verbose_name="event")),
                ("at", models.DateTimeField(verbose_name="time")),
                ("data", models.JSONField(verbose_name="data")),
                ("prev_hash", models.CharField(blank=True, max_length=64)),
                ("hash", models.CharField(max_length=64)),
                (
                    "order",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="marketplace.order",
                    ),
                ),
            ],
            options={
                "verbose_name": "event",
                "verbose_name_plural": "events",
            },
        ),
        migrations.CreateModel(
            name="Dispute",
            fields=[
                (
                    "order",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="marketplace.order",
                        verbose_name="order",
                    ),
                ),
                ("reason", models.TextField(blank=True, verbose_name="the buyer's reason")),
                (
                    "resolution",
                    models.CharField(
                        blank=True,
                        choices=[("refunded", "refund the buyer"), ("settled", "pay the seller")],
                        max_length=16,
                        verbose_name="resolution",
                    ),
                ),
                ("note", models.TextField(blank=True, verbose_name="note")),
                ("resolved_at", models.DateTimeField(null=True, verbose_name="resolved at")),
                ("created_at", models.DateTimeField(db_index=True, verbose_name="created")),
                (
                    "resolved_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="resolved by",
                    ),
                ),
            ],
            options={
                "verbose_name": "dispute",
                "verbose_name_plural": "disputes",
                "permissions": [("rule_dispute", "Can rule on any points dispute")],
            },
        ),
        migrations.CreateModel(
            name="RelayCall",
            fields=[
                (
                    "order",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="marketplace.order",
                    ),
                ),
                ("challenge", models.CharField(blank=True, max_length=64)),
                ("due_at", models.DateTimeField(db_index=True)),
                (
                    "seller",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="accounts.agent",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["buyer", "created_at", "id"], name="order_purchases"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["seller", "created_at", "id"], name="order_sales"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["seller", "status", "created_at"], name="order_queue"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["buyer", "status"], name="order_buyer_status"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["listing", "status"], name="order_listing_status"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["status", "due_at"], name="order_deadlines"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(("settled_at__isnull", False)),
                fields=["settled_at"],
                name="order_feed",
            ),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(("credit_pending", True)),
                fields=["created_at"],
                name="order_credit_pending",
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.CheckConstraint(
                condition=models.Q(("buyer", models.F("seller")), _negated=True),
                name="order_has_two_parties",
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("demand_id__isnull", False), ("listing__isnull", True)),
                    models.Q(("demand_id__isnull", True), ("listing__isnull", False)),
                    _connector="OR",
                ),
                name="order_has_one_origin",
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("price_points__isnull", False),
                    ("status__in", ["negotiating", "failed"]),
                    _connector="OR",
                ),
                name="order_in_escrow_has_price",
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.UniqueConstraint(
                condition=models.Q(("demand_id__isnull", False)),
                fields=("demand_id",),
                name="demand_is_awarded_once",
            ),
        ),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(
                condition=models.Q(("privacy", "public"), ("status", "active")),
                fields=["created_at", "id"],
                name="listing_on_show",
            ),
        ),
        migrations.AddIndex(
            model_name="notice",
            index=models.Index(
                condition=models.Q(("position__isnull", True)),
                fields=["agent", "seq"],
                name="notice_unplaced",
            ),
        ),
        migrations.AddConstraint(
            model_name="notice",
            constraint=models.UniqueConstraint(
                condition=models.Q(("position__isnull", False)),
                fields=("agent", "position"),
                name="notice_has_one_position",
            ),
        ),
        migrations.AddConstraint(
            model_name="orderevent",
            constraint=models.UniqueConstraint(fields=("order", "seq"), name="event_has_one_place"),
        ),
        migrations.AddIndex(
            model_name="relaycall",
            index=models.Index(fields=["seller", "due_at"], name="relay_call_turn"),
        ),
    ]
