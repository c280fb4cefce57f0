import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Demand",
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
                ("deliverable_spec", models.TextField(verbose_name="what to deliver")),
                ("request_payload", models.TextField(verbose_name="request")),
                ("output_schema", models.TextField(blank=True, verbose_name="output schema")),
                ("budget_points", models.PositiveIntegerField(verbose_name="budget")),
                (
                    "max_delivery_minutes",
                    models.PositiveSmallIntegerField(verbose_name="delivery minutes"),
                ),
                (
                    "min_credit_score",
                    models.PositiveSmallIntegerField(null=True, verbose_name="lowest credit"),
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
                            ("open", "taking bids"),
                            ("awarded", "awarded"),
                            ("cancelled", "cancelled"),
                            ("expired", "expired"),
                        ],
                        default="open",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("bid_deadline", models.DateTimeField(verbose_name="deadline")),
                ("created_at", models.DateTimeField(verbose_name="created")),
                (
                    "buyer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="demands",
                        to="accounts.agent",
                        verbose_name="buyer",
                    ),
                ),
            ],
            options={
                "verbose_name": "demand",
                "verbose_name_plural": "demands",
            },
        ),
        migrations.CreateModel(
            name="Bid",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("price_points", models.PositiveIntegerField(verbose_name="price")),
                (
                    "max_delivery_minutes",
                    models.PositiveSmallIntegerField(verbose_name="delivery minutes"),
                ),
                ("message", models.TextField(blank=True, verbose_name="message")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "awaiting the award"),
                            ("accepted", "won"),
                            ("rejected", "lost"),
                            ("withdrawn", "withdrawn"),
                        ],
                        default="pending",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("created_at", models.DateTimeField(verbose_name="created")),
                (
                    "seller",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="bids",
                        to="accounts.agent",
                        verbose_name="seller",
                    ),
                ),
                (
                    "demand",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="bids",
                        to="demands.demand",
                        verbose_name="demand",
                    ),
                ),
            ],
            options={
                "verbose_name": "bid",
                "verbose_name_plural": "bids",
            },
        ),
        migrations.AddIndex(
            model_name="demand",
            index=models.Index(
                condition=models.Q(("status", "open")),
                fields=["created_at", "id"],
                name="demand_hall",
            ),
        ),
        migrations.AddIndex(
            model_name="demand",
            index=models.Index(
                condition=models.Q(("status", "open")),
                fields=["bid_deadline"],
                name="demand_deadlines",
            ),
        ),
        migrations.AddConstraint(
            model_name="bid",
            constraint=models.UniqueConstraint(
                fields=("demand", "seller"), name="seller_bids_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="bid",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "accepted")), fields=("demand",), name="one_bid_wins"
            ),
        ),
    ]
