"""What the source uses of libraries beyond their documentation.

Each name here has no public equal. Its package has an upper bound (see tests/test_release.py), and
these tests fail when it moves, or when the source takes up another that is not listed.
"""

import ast
import inspect
import pkgutil
from importlib import import_module
from io import BytesIO

import pytest
import uvicorn
from a2wsgi.wsgi import build_environ
from celery.exceptions import WorkerShutdown
from celery.worker import state
from django.db import connection
from django.db.backends.postgresql.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.template.loader import get_template
from psycopg_pool import ConnectionPool
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.server import ServerState
from wechatpayv3 import WeChatPay
from wechatpayv3.core import Core

from tavern.accounts.models import Owner
from tavern.celery import app
from tests.support.live import CHECKOUT

OURS = ("ledger", "relay_billing", "tavern")

# What the source imports, calls or overrides, by the distribution that has it.
UNDOCUMENTED = {
    "a2wsgi": ["a2wsgi.wsgi.build_environ"],
    "celery": [
        "celery.beat.Scheduler.adjust",
        "celery.beat.Service.start",
        "celery.worker.WorkController.start",
        "celery.worker.state.should_stop",
    ],
    "django": [
        "django.contrib.admin.ModelAdmin.construct_change_message",
        "django.contrib.admin.ModelAdmin.get_object",
        "django.contrib.admin.ModelAdmin.log_change",
        "django.contrib.admin.ModelAdmin.render_change_form",
        "django.contrib.admin.helpers.ACTION_CHECKBOX_NAME",
        "django.contrib.admin.utils.unquote",
        "django.core.handlers.wsgi.WSGIHandler",
        "django.core.mail.backends.smtp.EmailBackend.ssl_context",
        "django.core.mail.message.sanitize_address",
        "django.db.backends.base.operations.BaseDatabaseOperations.adapt_datetimefield_value",
        "django.db.backends.postgresql.base.DatabaseWrapper._connection_pools",
        "django.db.backends.postgresql.base.DatabaseWrapper.chunked_cursor",
        "django.db.backends.postgresql.base.DatabaseWrapper.get_connection_params",
        "django.db.backends.postgresql.base.DatabaseWrapper.get_new_connection",
        "django.db.backends.postgresql.base.DatabaseWrapper.pool",
        "django.db.backends.postgresql.base.DatabaseWrapper.wrap_database_errors",
        "django.db.backends.utils.CursorWrapper",
        "django.db.migrations.executor.MigrationExecutor.migration_plan",
        # These are for hot_queries, whose own tests compare its rows with the ORM's.
        "django.db.models.query.RelatedPopulator.populate",
        "django.db.models.query.get_related_populators",
        "django.db.models.sql.compiler.SQLCompiler.apply_converters",
        "django.db.models.sql.compiler.SQLCompiler.get_converters",
        "django.db.models.sql.query.Query.get_compiler",
        "django.db.utils.DatabaseErrorWrapper.__exit__",
        "django.utils.crypto.constant_time_compare",
        "django.utils.crypto.salted_hmac",
        "django.utils.http.parse_http_date_safe",
        "django.utils.text.Truncator.chars",
        "django.utils.text.capfirst",
        "django.utils.translation.trans_real.translation",
    ],
    "django-allauth": [
        "allauth.core.internal.httpkit.add_query_params",
        "allauth.idp.oidc.internal.cimd.is_cimd_url",
        "allauth.idp.oidc.internal.cimd.is_outdated",
        "allauth.idp.oidc.internal.cimd.validate_client_id",
        "allauth.idp.oidc.internal.cimd.validate_metadata",
        "allauth.idp.oidc.internal.oauthlib.utils.get_validator_context",
        "allauth.idp.oidc.internal.oauthlib.utils.respond_json_error",
        "allauth.idp.oidc.views.ClientRegistrationView._form_valid",
        "allauth.idp.oidc.views.ClientRegistrationView._get_client_metadata",
        "allauth.idp.oidc.views.ClientRegistrationView._serialize_client",
        "allauth.mfa.recovery_codes.internal.auth.RecoveryCodes.activate",
        "allauth.mfa.recovery_codes.internal.auth.RecoveryCodes.get_unused_codes",
        "allauth.mfa.recovery_codes.internal.auth.RecoveryCodes.validate_code",
        "allauth.mfa.totp.internal.auth.TOTP.activate",
        "allauth.mfa.totp.internal.auth.format_hotp_value",
        "allauth.mfa.totp.internal.auth.generate_totp_secret",
        "allauth.mfa.totp.internal.auth.hotp_value",
    ],
    "django-unfold": ["unfold.forms.AuthenticationForm"],
    "mcp": [
        "mcp.server.streamable_http_manager.StreamableHTTPSessionManager.handle_request",
        "mcp.shared.auth.OAuthMetadata",
        "mcp.shared.auth.ProtectedResourceMetadata",
    ],
    "psycopg-pool": ["psycopg_pool.ConnectionPool.putconn"],  # reached by a connection's `_pool`
    "redis": ["redis.connection.to_bool"],
    "uvicorn": [
        "uvicorn.protocols.http.httptools_impl.HttpToolsProtocol.data_received",
        "uvicorn.protocols.http.httptools_impl.HttpToolsProtocol.on_body",
        "uvicorn.protocols.http.httptools_impl.HttpToolsProtocol.on_headers_complete",
        "uvicorn.protocols.http.httptools_impl.HttpToolsProtocol.on_message_complete",
    ],
    "wechatpayv3": ["wechatpayv3.core.Core"],  # reached by the client's `_core`
}
NAMES = [name for names in UNDOCUMENTED.values() for name in names]

DOCUMENTED_ATTRIBUTES = {
    *("_db", "_default_manager", "_meta", "_state"),  # by Django
    *("_asdict", "_exit", "_fields", "_replace"),  # by Python
}
PRIVATE_ATTRIBUTES = {
    ("relay_billing/payments/wechat.py", "_core"),
    ("relay_billing/payments/wechat.py", "_gate_way"),
    ("tavern/core/db/postgres/base.py", "_connection_pools"),
    ("tavern/core/db/postgres/base.py", "_pool"),
    ("tavern/core/phrases.py", "_catalog"),
}
PRIVATE_MEMBERS = {  # of a library's class, in a subclass of ours
    ("tavern/connections/views.py", "_form_valid"),
    ("tavern/connections/views.py", "_get_client_metadata"),
    ("tavern/connections/views.py", "_serialize_client"),
    ("tavern/pages/console/consent.py", "_request_info"),
}
# Modules that are all or mostly internal. Whatever is imported from one must be listed above.
INTERNAL_MODULES = (
    "a2wsgi.",
    "alipay.",
    "allauth.idp.oidc.internal.",
    "allauth.mfa.recovery_codes.internal.",
    "allauth.mfa.totp.internal.",
    "celery.app.",
    "celery.beat.",
    "celery.utils.",
    "celery.worker.",
    "django.contrib.admin.helpers.",
    "django.contrib.admin.utils.",
    "django.core.handlers.",
    "django.db.backends.postgresql.",
    "django.db.backends.sqlite3.",
    "django.db.backends.utils.",
    "django.db.migrations.executor.",
    "django.db.migrations.loader.",
    "django.db.models.sql.",
    "django.db.utils.",
    "django.utils.crypto.",
    "kombu.transport.",
    "kombu.utils.",
    "mcp.shared.",
    "psycopg.pq.",
    "redis.connection.",
    "rest_framework.compat.",
    "rest_framework.utils.",
    "unfold.mixins.",
    "unfold.utils.",
    "uvicorn.",
    "wechatpayv3.core.",
)
DOCUMENTED_IMPORTS = {"alipay.AliPay"}


@pytest.fixture(scope="module")
def source():
    """Each file's path, with the nodes of its syntax tree."""
    return {
        file.relative_to(CHECKOUT).as_posix(): list(ast.walk(ast.parse(file.read_text())))
        for package in OURS
        for file in (CHECKOUT / package).rglob("*.py")
    }


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def test_no_private_attribute_is_used_but_those_listed(source):
    used = set()
    for path, nodes in source.items():
        attributes = [each for each in nodes if isinstance(each, ast.Attribute)]
        used |= {
            (path, each.attr)
            for each in attributes
            if is_private(each.attr) and ast.unparse(each.value) not in ("self", "cls")
        }

    assert {each for each in used if each[1] not in DOCUMENTED_ATTRIBUTES} == PRIVATE_ATTRIBUTES


def test_no_subclass_uses_or_overrides_a_private_member_but_those_listed(source):
    used = set()
    for path, nodes in source.items():
        for node in (each for each in nodes if isinstance(each, ast.ClassDef) and each.bases):
            if names := private_names_in(node) - DOCUMENTED_ATTRIBUTES:
                module = import_module(path.removesuffix(".py").replace("/", "."))
                for base in getattr(module, node.name, object).__mro__:
                    if not base.__module__.startswith(OURS):
                        used |= {(path, name) for name in names & members_of(base)}

    assert used <= PRIVATE_ATTRIBUTES | PRIVATE_MEMBERS


def private_names_in(node):
    names = {getattr(each, key, "") for each in ast.walk(node) for key in ("name", "attr")}
    assigned = [target for each in node.body for target in getattr(each, "targets", ())]
    return {name for name in (*names, *map(ast.unparse, assigned)) if name and is_private(name)}


def members_of(base):
    """With those that its methods set on an instance."""
    methods = filter(inspect.isfunction, vars(base).values())
    return {*vars(base), *(name for each in methods for name in each.__code__.co_names)}


def test_nothing_internal_is_imported_but_what_is_listed(source):
    imported = {
        f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
        for nodes in source.values()
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    internal = {
        name
        for name in imported - DOCUMENTED_IMPORTS
        if name.startswith(INTERNAL_MODULES) or any(map(is_private, name.split(".")))
    }

    assert {
        name
        for name in internal
        if not name.startswith(OURS)
        and not any(f"{each}.".startswith(f"{name}.") for each in NAMES)
    } == set()


@pytest.mark.parametrize("name", NAMES)
def test_a_listed_name_is_where_it_was(name):
    owner, member = name.rsplit(".", 1)

    assert hasattr(pkgutil.resolve_name(owner), member)


@pytest.mark.parametrize("name", ["field", "messages/error"])
def test_unfold_has_the_partial_templates_that_the_admin_includes(name):
    assert "/unfold/" in get_template(f"unfold/helpers/{name}.html").origin.name


def test_a2wsgi_makes_an_environ_around_a_plain_file():
    scope = {"method": "PUT", "path": "/a", "query_string": b"b=1", "http_version": "1.1"}

    environ = build_environ(scope | {"headers": [(b"x-key", b"c")]}, BytesIO(b"body"))

    assert [environ[key] for key in ("PATH_INFO", "QUERY_STRING", "HTTP_X_KEY")] == [
        "/a",
        "b=1",
        "c",
    ]
    assert environ["wsgi.input"].read() == b"body"


def test_celery_stops_for_an_exit_code_of_0_and_has_the_task_that_wakes_it(monkeypatch):
    monkeypatch.setattr(state, "should_stop", 0)

    with pytest.raises(WorkerShutdown):
        state.maybe_shutdown()
    assert "celery.accumulate" in app.tasks


def test_a_query_tells_which_columns_it_loads():
    assert Owner.objects.defer("email").query.deferred_loading == ({"email"}, True)
    assert Owner.objects.only("email").query.deferred_loading == ({"email"}, False)


def test_a_connection_tells_whether_it_is_in_a_transaction():
    assert connection.in_atomic_block is False


def test_uvicorns_protocol_keeps_its_loop_transport_and_exchange():
    config, loop = uvicorn.Config(lambda: None, log_config=None, ws="none"), object()

    protocol = HttpToolsProtocol(config, ServerState(), {}, loop)

    assert (protocol.loop, protocol.transport, protocol.cycle) == (loop, None, None)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (ConnectionPool, "conn._pool = self"),
        (DatabaseWrapper.pool.fget, "if self.alias not in self._connection_pools"),
        (HttpToolsProtocol.on_headers_complete, "cycle.response_complete"),
        (MigrationExecutor.__init__, "self.loader = "),
        (WeChatPay.__init__, "self._core = Core("),
        (Core.request, "url=self._gate_way + path"),
    ],
)
def test_a_library_keeps_what_only_a_connected_instance_would_show(code, words):
    assert words in inspect.getsource(code)
