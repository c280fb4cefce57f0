import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("ledger", "0003_holds"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Supplier",
            fields=[
                ("id", models.UUIDField(editable=False, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=64, verbose_name="name")),
                ("folded_name", models.TextField(editable=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[("individual", "individual developer"), ("merchant", "merchant")],
                        max_length=16,
                        verbose_name="kind",
                    ),
                ),
                (
                    "tier",
                    models.CharField(
                        choices=[
                            ("L1", "L1: immediate answers"),
                            ("L2", "L2: also later answers"),
                            ("L3", "L3: also proposals"),
                        ],
                        max_length=2,
                        verbose_name="tier",
                    ),
                ),
                ("contact_email", models.EmailField(max_length=254, verbose_name="contact email")),
                ("endpoint_url", models.CharField(max_length=2000, verbose_name="endpoint")),
                ("key_hash", models.CharField(editable=False, max_length=64, unique=True)),
                ("sealed_signing_secret", models.TextField(editable=False)),
                ("user_ref_salt", models.CharField(editable=False, max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "draft"),
                            ("pending_review", "in review"),
                            ("live", "live"),
                            ("rejected", "rejected"),
                            ("suspended", "suspended"),
                            ("closed", "closed"),
                        ],
                        default="draft",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("status_reason", models.TextField(blank=True, verbose_name="reason")),
                ("status_changed_at", models.DateTimeField(verbose_name="status changed")),
                ("resumed_at", models.DateTimeField(null=True, verbose_name="last resumed")),
                (
                    "discount_rate_bp",
                    models.PositiveIntegerField(null=True, verbose_name="discount rate"),
                ),
                ("discount_until", models.DateTimeField(null=True, verbose_name="discount ends")),
                ("topups_cents", models.PositiveBigIntegerField(default=0, editable=False)),
                ("onboarding_fee_cents", models.PositiveIntegerField(default=0, editable=False)),
                ("trial_credit_cents", models.PositiveIntegerField(default=0, editable=False)),
                ("created_at", models.DateTimeField(verbose_name="created")),
                (
                    "account",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        to="ledger.account",
                        verbose_name="account",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="suppliers",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
            ],
            options={
                "verbose_name": "supplier",
                "verbose_name_plural": "suppliers",
                "permissions": [
                    ("review_supplier", "Can approve and reject suppliers"),
                    ("review_manifest", "Can approve and reject manifests"),
                    ("suspend_supplier", "Can suspend and resume suppliers"),
                    ("delist_action", "Can delist and relist actions"),
                    ("clear_review", "Can clear a supplier's review flag"),
                    ("top_up_supplier", "Can credit a supplier's payment"),
                    ("claw_back_supplier", "Can claw back from a supplier's balance"),
                    ("discount_supplier", "Can give and end discounts"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                (
                    "agent",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="accounts.agent",
                    ),
                ),
                (
                    "max_risk",
                    models.CharField(
                        choices=[("low", "low"), ("medium", "medium"), ("high", "high")],
                        default="medium",
                        max_length=8,
                    ),
                ),
                ("max_amount_cents", models.PositiveBigIntegerField(default=20000)),
                ("confirm_each", models.BooleanField(default=True)),
                ("max_daily_cents", models.PositiveBigIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="AlertState",
            fields=[
                (
                    "supplier",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="alert_state",
                        serialize=False,
                        to="relay_billing.supplier",
                    ),
                ),
                (
                    "level",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "none"), (1, "low"), (2, "exhausted")], default=0
                    ),
                ),
                ("any_mailed_at", models.DateTimeField(null=True)),
                ("exhausted_mailed_at", models.DateTimeField(null=True)),
                ("mail_due_at", models.DateTimeField(null=True)),
                ("review_at", models.DateTimeField(db_index=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Quality",
            fields=[
                ("orders_24h", models.PositiveIntegerField(default=0)),
                ("success_rate", models.FloatField(null=True)),
                ("timeout_rate", models.FloatField(null=True)),
                ("first_answer_p95_ms", models.PositiveIntegerField(null=True)),
                ("charged_7d", models.PositiveIntegerField(default=0)),
                ("dispute_rate_7d", models.FloatField(null=True)),
                (
                    "supplier",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="relay_billing.supplier",
                    ),
                ),
                ("rank", models.PositiveSmallIntegerField(default=8000)),
                ("disputes_high_since", models.DateTimeField(null=True)),
                ("under_review_since", models.DateTimeField(null=True)),
                ("updated_at", models.DateTimeField(null=True)),
                ("due_at", models.DateTimeField(db_index=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Action",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64, verbose_name="action")),
                ("in_force", models.BooleanField(default=True, verbose_name="in the manifest")),
                ("terms_json", models.TextField(editable=False)),
                ("folded_title", models.TextField(editable=False)),
                ("folded_text", models.TextField(editable=False)),
                ("delisted_reason", models.TextField(blank=True, verbose_name="why delisted")),
                (
                    "supplier",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="actions",
                        to="relay_billing.supplier",
                        verbose_name="supplier",
                    ),
                ),
            ],
            options={
                "verbose_name": "action",
                "verbose_name_plural": "actions",
            },
        ),
        migrations.CreateModel(
            name="FirstApproval",
            fields=[
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "supplier",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, to="relay_billing.supplier"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Manifest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(verbose_name="version")),
                ("actions_json", models.TextField(editable=False)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("in_force", "in force"),
                            ("pending", "waiting for staff"),
                            ("rejected", "rejected"),
                            ("replaced", "replaced"),
                        ],
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("reason", models.TextField(blank=True, verbose_name="reason")),
                ("created_at", models.DateTimeField(verbose_name="created")),
                (
                    "supplier",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="manifests",
                        to="relay_billing.supplier",
                        verbose_name="supplier",
                    ),
                ),
            ],
            options={
                "verbose_name": "manifest",
                "verbose_name_plural": "manifests",
            },
        ),
        migrations.CreateModel(
            name="AcceptanceCheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("endpoint_url", models.CharField(max_length=2000)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("running", "running"),
                            ("passed", "passed"),
                            ("failed", "failed"),
                        ],
                        default="running",
                        max_length=8,
                    ),
                ),
                ("steps_done", models.PositiveSmallIntegerField(default=0)),
                ("findings", models.JSONField(default=list)),
                ("created_at", models.DateTimeField()),
                (
                    "supplier",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="acceptance_checks",
                        to="relay_billing.supplier",
                    ),
                ),
                (
                    "manifest",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="relay_billing.manifest",
                    ),
                ),
            ],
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
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("action", models.CharField(max_length=64, verbose_name="action")),
                ("title", models.CharField(max_length=200, verbose_name="title")),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("sync", "answered at once"),
                            ("async", "answered later"),
                            ("proposals", "chosen from proposals"),
                        ],
                        max_length=16,
                        verbose_name="mode",
                    ),
                ),
                ("read_only", models.BooleanField(verbose_name="read-only")),
                (
                    "billing",
                    models.CharField(
                        choices=[
                            ("on_complete", "on completion"),
                            ("on_accept", "on acceptance"),
                            ("none", "not billed"),
                        ],
                        max_length=16,
                        verbose_name="billing",
                    ),
                ),
                ("life_seconds", models.PositiveIntegerField(editable=False)),
                ("input", models.TextField(verbose_name="input")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("awaiting_confirmation", "to be confirmed"),
                            ("sent", "sent"),
                            ("accepted", "accepted"),
                            ("awaiting_selection", "awaiting a choice"),
                            ("selected", "proposal chosen"),
                            ("unknown", "to be reconciled"),
                            ("completed", "completed"),
                            ("failed", "failed"),
                            ("cancelled", "cancelled"),
                            ("expired", "expired"),
                            ("not_sent", "not sent"),
                        ],
                        max_length=24,
                        verbose_name="status",
                    ),
                ),
                ("output", models.TextField(blank=True, verbose_name="output")),
                (
                    "error_code",
                    models.CharField(blank=True, max_length=64, verbose_name="error code"),
                ),
                ("error_message", models.TextField(blank=True, verbose_name="error")),
                ("board_json", models.TextField(default="{}", editable=False)),
                ("amount_cents", models.PositiveBigIntegerField(null=True, verbose_name="amount")),
                (
                    "deal_cents",
                    models.PositiveBigIntegerField(null=True, verbose_name="deal price"),
                ),
                ("spend_cents", models.PositiveBigIntegerField(default=0, editable=False)),
                ("rate_bp", models.PositiveIntegerField(verbose_name="rate")),
                ("fee_cents", models.PositiveBigIntegerField(verbose_name="fee")),
                (
                    "charged_cents",
                    models.PositiveBigIntegerField(default=0, verbose_name="charged"),
                ),
                (
                    "refunded_cents",
                    models.PositiveBigIntegerField(default=0, verbose_name="refunded fee"),
                ),
                (
                    "answer_ms",
                    models.PositiveIntegerField(null=True, verbose_name="first answer (ms)"),
                ),
                ("timed_out", models.BooleanField(default=False, verbose_name="timed out")),
                ("neglected", models.BooleanField(default=False, verbose_name="left to expire")),
                ("created_at", models.DateTimeField(verbose_name="created")),
                ("sent_at", models.DateTimeField(null=True, verbose_name="sent at")),
                ("charged_at", models.DateTimeField(null=True, verbose_name="charged at")),
                ("dispute_by", models.DateTimeField(null=True, verbose_name="disputable until")),
                ("expires_at", models.DateTimeField(verbose_name="deadline")),
                ("wake_at", models.DateTimeField(editable=False, null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="bookings",
                        to="accounts.agent",
                        verbose_name="agent",
                    ),
                ),
                (
                    "supplier",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="orders",
                        to="relay_billing.supplier",
                        verbose_name="supplier",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="bookings",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="user",
                    ),
                ),
            ],
            options={
                "verbose_name": "supplier order",
                "verbose_name_plural": "supplier orders",
                "permissions": [
                    ("reconcile_order", "Can reconcile an order whose result is unknown")
                ],
            },
        ),
        migrations.CreateModel(
            name="Dispute",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("reason", models.TextField(verbose_name="reason")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "awaiting a ruling"),
                            ("refunded", "refunded"),
                            ("dismissed", "dismissed"),
                        ],
                        default="open",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("refund_cents", models.PositiveBigIntegerField(default=0, verbose_name="refund")),
                ("ruling", models.TextField(blank=True, verbose_name="ruling")),
                ("ruled_at", models.DateTimeField(null=True, verbose_name="resolved at")),
                ("created_at", models.DateTimeField(verbose_name="created")),
                (
                    "supplier",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="disputes",
                        to="relay_billing.supplier",
                        verbose_name="supplier",
                    ),
                ),
                (
                    "order",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        to="relay_billing.order",
                        verbose_name="order",
                    ),
                ),
            ],
            options={
                "verbose_name": "fee dispute",
                "verbose_name_plural": "fee disputes",
                "permissions": [("rule_dispute", "Can rule on a supplier's dispute")],
            },
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("action.invoke", "Invoke"),
                            ("proposal.select", "Select"),
                            ("task.poll", "Poll"),
                            ("task.cancel", "Cancel"),
                            ("acceptance", "Check"),
                        ],
                        max_length=16,
                    ),
                ),
                ("selection_number", models.PositiveIntegerField(null=True)),
                ("is_one_off", models.BooleanField(default=False)),
                ("tries", models.PositiveIntegerField(default=0)),
                ("started_at", models.DateTimeField(null=True)),
                ("due_at", models.DateTimeField(db_index=True)),
                ("created_at", models.DateTimeField()),
                (
                    "acceptance",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="relay_billing.acceptancecheck",
                    ),
                ),
                (
                    "supplier",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="relay_billing.supplier",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="relay_billing.order",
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
                ("type", models.CharField(max_length=32, verbose_name="event")),
                ("at", models.DateTimeField(verbose_name="time")),
                ("data", models.JSONField(verbose_name="data")),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="relay_billing.order",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Pricing",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(
                        default=1, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("rate_bp", models.PositiveIntegerField(default=300, verbose_name="rate")),
                (
                    "query_price_cents",
                    models.PositiveBigIntegerField(default=0, verbose_name="query price"),
                ),
                (
                    "overdraft_cents",
                    models.PositiveBigIntegerField(default=5000, verbose_name="overdraft"),
                ),
                (
                    "order_fee_waived",
                    models.BooleanField(default=False, verbose_name="promotion: no order fees"),
                ),
                (
                    "onboarding_fee_waived",
                    models.BooleanField(default=False, verbose_name="promotion: no onboarding fee"),
                ),
                ("online_topup", models.BooleanField(default=False, verbose_name="online top-up")),
            ],
            options={
                "verbose_name": "pricing",
                "verbose_name_plural": "pricing",
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_pricing")
                ],
            },
        ),
        migrations.CreateModel(
            name="QualityHour",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("orders_24h", models.PositiveIntegerField(default=0)),
                ("success_rate", models.FloatField(null=True)),
                ("timeout_rate", models.FloatField(null=True)),
                ("first_answer_p95_ms", models.PositiveIntegerField(null=True)),
                ("charged_7d", models.PositiveIntegerField(default=0)),
                ("dispute_rate_7d", models.FloatField(null=True)),
                ("hour", models.DateTimeField()),
                (
                    "supplier",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="quality_hours",
                        to="relay_billing.supplier",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StaffAction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("action", models.CharField(max_length=32, verbose_name="action")),
                ("reason", models.TextField(blank=True, verbose_name="reason")),
                ("data", models.JSONField(verbose_name="data")),
                ("at", models.DateTimeField(verbose_name="time")),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="by",
                    ),
                ),
                (
                    "supplier",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="relay_billing.supplier",
                        verbose_name="supplier",
                    ),
                ),
            ],
            options={
                "verbose_name": "staff action",
                "verbose_name_plural": "staff actions",
            },
        ),
        migrations.AddIndex(
            model_name="supplier",
            index=models.Index(fields=["status", "status_changed_at"], name="supplier_queue"),
        ),
        migrations.AddConstraint(
            model_name="supplier",
            constraint=models.CheckConstraint(
                condition=models.Q(("account", models.F("id"))), name="supplier_shares_account_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="action",
            constraint=models.UniqueConstraint(fields=("supplier", "key"), name="action_key"),
        ),
        migrations.AddConstraint(
            model_name="manifest",
            constraint=models.UniqueConstraint(
                fields=("supplier", "version"), name="manifest_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="manifest",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ["in_force", "pending"])),
                fields=("status", "supplier"),
                name="one_manifest_in_force_and_one_pending",
            ),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["agent", "created_at", "id"], name="booking_of_agent"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["user", "created_at", "id"], name="booking_of_user"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["supplier", "created_at", "id"], name="booking_of_supplier"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["status", "supplier", "user"], name="booking_status"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["supplier", "sent_at"], name="booking_sent"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["supplier", "charged_at"], name="booking_charged"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(("wake_at__isnull", False)),
                fields=["wake_at"],
                name="booking_wakes",
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.CheckConstraint(
                condition=models.Q(("refunded_cents__lte", models.F("charged_cents"))),
                name="refunds_stay_within_the_charge",
            ),
        ),
        migrations.AddIndex(
            model_name="dispute",
            index=models.Index(fields=["supplier", "created_at"], name="fee_dispute_of_supplier"),
        ),
        migrations.AddIndex(
            model_name="dispute",
            index=models.Index(fields=["status", "created_at"], name="fee_dispute_queue"),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(fields=["supplier", "due_at"], name="supplier_call_turn"),
        ),
        migrations.AddConstraint(
            model_name="qualityhour",
            constraint=models.UniqueConstraint(
                fields=("supplier", "hour"), name="one_quality_hour"
            ),
        ),
    ]
