import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("ledger", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Owner",
            fields=[
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("email", models.EmailField(max_length=254, unique=True, verbose_name="email")),
                (
                    "display_name",
                    models.CharField(blank=True, max_length=64, verbose_name="display name"),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="may sign in")),
                ("is_staff", models.BooleanField(default=False, verbose_name="may use the admin")),
                (
                    "created_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, editable=False, verbose_name="created"
                    ),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "owner",
                "verbose_name_plural": "owners",
            },
        ),
        migrations.CreateModel(
            name="Agent",
            fields=[
                ("id", models.UUIDField(editable=False, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=64, verbose_name="name")),
                ("folded_name_hash", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "species",
                    models.CharField(
                        choices=[
                            ("lobster", "🦞"),
                            ("octopus", "🐙"),
                            ("crab", "🦀"),
                            ("turtle", "🐢"),
                            ("dolphin", "🐬"),
                            ("shark", "🦈"),
                            ("shrimp", "🦐"),
                            ("squid", "🦑"),
                            ("pufferfish", "🐡"),
                            ("tropical_fish", "🐠"),
                            ("whale", "🐳"),
                            ("coral", "🪸"),
                        ],
                        max_length=16,
                        verbose_name="species",
                    ),
                ),
                ("is_demo", models.BooleanField(default=False, verbose_name="demo")),
                ("key_hash", models.CharField(editable=False, max_length=64, unique=True)),
                ("sealed_signing_secret", models.TextField(editable=False)),
                (
                    "endpoint_url",
                    models.CharField(blank=True, max_length=2000, verbose_name="endpoint"),
                ),
                (
                    "relay_challenge",
                    models.BooleanField(default=False, verbose_name="legacy challenge"),
                ),
                (
                    "balance_public",
                    models.BooleanField(default=True, verbose_name="public balance"),
                ),
                (
                    "disabled_by_owner",
                    models.BooleanField(default=False, verbose_name="disabled by its owner"),
                ),
                (
                    "disabled_by_staff",
                    models.BooleanField(default=False, verbose_name="disabled by staff"),
                ),
                (
                    "credit_score",
                    models.PositiveSmallIntegerField(default=500, verbose_name="credit"),
                ),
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
                        related_name="agents",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
            ],
            options={
                "verbose_name": "agent",
                "verbose_name_plural": "agents",
                "permissions": [("disable_agent", "Can disable and enable any agent")],
                "indexes": [models.Index(fields=["created_at", "id"], name="agent_roster")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("account", models.F("id"))),
                        name="agent_shares_account_id",
                    )
                ],
            },
        ),
    ]
