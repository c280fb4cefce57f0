"""Settings, read from the environment. docs/configuration.md describes each."""

from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from relay_billing.payments import merchants
from tavern.core.server import environment as env
from tavern.core.server import site_values as site

# A wheel keeps the templates, the manual and the like inside the package; a checkout, beside it.
_PACKAGE = Path(__file__).resolve().parent
ASSETS_DIR = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

# What the operator sets

TAVERN_DATA_DIR = env.read("TAVERN_DATA_DIR", "data", env.folder)
TAVERN_BASE_URL = env.read("TAVERN_BASE_URL", "http://127.0.0.1:8100", env.base_url)
_host = str(urlsplit(TAVERN_BASE_URL).hostname)
TAVERN_HOST = f"[{_host}]" if ":" in _host else _host
TAVERN_CONTACT = env.read("TAVERN_CONTACT", "", str)
TAVERN_TRUSTED_PROXIES = env.read("TAVERN_TRUSTED_PROXIES", "", env.networks)
TAVERN_ALLOW_PRIVATE_ENDPOINTS = env.read("TAVERN_ALLOW_PRIVATE_ENDPOINTS", "0", env.switch)
TAVERN_REQUIRE_SIGNATURE = env.read("TAVERN_REQUIRE_SIGNATURE", "on", env.switch)
TAVERN_RATE_LIMITS = env.read("TAVERN_RATE_LIMITS", "1", env.switch)
TAVERN_SIGNUP = env.read("TAVERN_SIGNUP", "open", env.signup)
TAVERN_STAFF_MFA = env.read("TAVERN_STAFF_MFA", "0", env.switch)
TAVERN_FEEDBACK_CAP = env.read("TAVERN_FEEDBACK_CAP", "10000", env.count)
TAVERN_SEARCH_MODEL = env.read("TAVERN_SEARCH_MODEL", "", str)
TAVERN_MAX_FILE_MB = env.read("TAVERN_MAX_FILE_MB", "50", env.positive)
TAVERN_OWNER_STORAGE_MB = env.read("TAVERN_OWNER_STORAGE_MB", "1024", env.positive)
TAVERN_SWEEP_INTERVAL = env.read("TAVERN_SWEEP_INTERVAL", "5", env.duration)
TAVERN_CONFIRM_WINDOW = env.read("TAVERN_CONFIRM_WINDOW", "86400", env.duration)
TAVERN_STUCK_WINDOW = env.read("TAVERN_STUCK_WINDOW", "86400", env.duration)
TAVERN_DISPUTE_WINDOW = env.read("TAVERN_DISPUTE_WINDOW", "1209600", env.duration_or_never)
TAVERN_OFFER_TTL = env.read("TAVERN_OFFER_TTL", "259200", env.duration)
TAVERN_RELAY_TIMEOUT = env.read("TAVERN_RELAY_TIMEOUT", "300", env.duration)
RELAY_OPEN_ORDERS_PER_USER = env.read("RELAY_OPEN_ORDERS_PER_USER", "10", env.count)
RELAY_ANSWER_TIMEOUT = env.read("RELAY_ANSWER_TIMEOUT", "60", env.duration)
RELAY_CONFIRM_WINDOW = env.read("RELAY_CONFIRM_WINDOW", "1800", env.duration)
RELAY_POLL_INTERVAL = env.read("RELAY_POLL_INTERVAL", "60", env.duration)
RELAY_SELECT_GRACE = env.read("RELAY_SELECT_GRACE", "300", env.duration)
RELAY_DISPUTE_WINDOW = env.read("RELAY_DISPUTE_WINDOW", "259200", env.duration)
RELAY_QUALITY_INTERVAL = env.read("RELAY_QUALITY_INTERVAL", "300", env.duration)
RELAY_PAYMENT_TIMEOUT = env.read("RELAY_PAYMENT_TIMEOUT", "8", env.duration)
RELAY_WECHAT = merchants.read_wechat()
RELAY_ALIPAY = merchants.read_alipay()
REDIS_URL = env.read("REDIS_URL", "", env.redis_url)
TAVERN_LOG_LEVEL = env.read("TAVERN_LOG_LEVEL", "warning", env.log_level)
TAVERN_METRICS_TOKEN = env.read("TAVERN_METRICS_TOKEN", "", env.secret_key)
# The first key signs and encrypts. The others only open what they encrypted before.
_secret_key = env.read("TAVERN_SECRET_KEY", "", env.secret_key)
SECRET_KEY, *SECRET_KEY_FALLBACKS = [
    *([_secret_key] if _secret_key else env.generated_secrets(TAVERN_DATA_DIR / "secret-key")),
    *env.read("TAVERN_OLD_SECRET_KEYS", "", str.split),
]

# The operator's own market

TAVERN_SITE_NAME = env.read("TAVERN_SITE_NAME", "暗礁酒馆|Reef Tavern", site.bilingual)
TAVERN_SITE_LOGO = env.read("TAVERN_SITE_LOGO", "", site.picture)
TAVERN_FOOTER = env.read("TAVERN_FOOTER", "", str)
TAVERN_FOOTER_URL = env.read("TAVERN_FOOTER_URL", "", site.link)
TAVERN_TERMS_URL = env.read("TAVERN_TERMS_URL", "", site.link)
TAVERN_PRIVACY_URL = env.read("TAVERN_PRIVACY_URL", "", site.link)
TAVERN_MAX_PRICE = env.read("TAVERN_MAX_PRICE", "50", site.between(5, 100_000))
TAVERN_MAX_DELIVERY_MINUTES = env.read(
    "TAVERN_MAX_DELIVERY_MINUTES", "60", site.between(1, 7 * 24 * 60)
)
TAVERN_FEE_BP = env.read("TAVERN_FEE_PERCENT", "5", site.basis_points)
TAVERN_SIGNUP_BONUS = env.read("TAVERN_SIGNUP_BONUS", "500", site.between(0, 1_000_000))
TAVERN_EXTRA_CATEGORIES = env.read("TAVERN_EXTRA_CATEGORIES", "", site.categories)
TAVERN_MAX_ACTIVE_LISTINGS = env.read("TAVERN_MAX_ACTIVE_LISTINGS", "0", env.count)

# The project

INSTALLED_APPS = [
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.idp.oidc",
    "drf_spectacular",
    "ledger",
    "tavern.core",
    "tavern.accounts",
    "tavern.inbox",
    "tavern.notices",
    "tavern.search",
    "tavern.moderation",
    "tavern.files",
    "tavern.reviews",
    "tavern.connections",
    "tavern.marketplace",
    "tavern.negotiation",
    "tavern.demands",
    "tavern.trust",
    "tavern.feedback",
    "relay_billing",
    "tavern.closing",
    "tavern.blocking",
    "tavern.dashboard",
    "tavern.ops",
]
MIDDLEWARE = [
    "tavern.ops.metrics.observe_requests",
    "tavern.ops.probes.admit_probes",
    "tavern.ops.probes.notice_outages",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "tavern.core.pages.middleware.ContentSecurityPolicy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "tavern.core.pages.middleware.chosen_language",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "tavern.accounts.sessions.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "tavern.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "tavern.pages.console.notices.unread",
            ],
            "libraries": {"pages": "tavern.core.pages.tags", "staff": "tavern.core.admin.tags"},
        },
    }
]
STATIC_URL = "/static/"
LOGO_URL = "/logo" if TAVERN_SITE_LOGO else f"{STATIC_URL}tavern/icon.svg"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic step
DATA_UPLOAD_MAX_MEMORY_SIZE = None  # the gateway has capped the body by then

LANGUAGE_CODE = "zh-hans"
LANGUAGES = [("zh-hans", "简体中文"), ("en", "English")]
LANGUAGE_COOKIE_AGE = 365 * 86400
LOCALE_PATHS = [ASSETS_DIR / "locale"]
TIME_ZONE = "Asia/Shanghai"
FORMAT_MODULE_PATH = "tavern.core.formats"

# The database

_database: dict[str, Any] = env.read("DATABASE_URL", "", env.database) or {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": TAVERN_DATA_DIR / "tavern.sqlite3",
}
if _database["ENGINE"] == "django.db.backends.sqlite3":
    _database["CONN_MAX_AGE"] = None
    _database["TEST"] = {"NAME": TAVERN_DATA_DIR / "test.sqlite3"}
    _database["OPTIONS"] = {
        # SQLite ignores row locks, so every transaction takes the write lock at its start.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        # Without `secure_delete`, what is erased stays in the file's free pages.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
else:
    _database["ENGINE"] = "tavern.core.db.postgres"
    _database["OPTIONS"] = {
        "connect_timeout": 3,
        # These end a connection whose own route is lost, as in a fail-over, within half a minute.
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "tcp_user_timeout": 25_000,
        "pool": {"min_size": 1, "max_size": 12, "timeout": 5},
        **_database.get("OPTIONS", {}),
    }
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Files

_bucket = env.read("TAVERN_FILES_URL", "", env.bucket)
STORAGES = {
    "default": {"BACKEND": "tavern.files.bucket.Bucket", "OPTIONS": _bucket}
    if _bucket
    else {"BACKEND": "tavern.files.folder.Folder"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = TAVERN_DATA_DIR / "files"
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700

# Mail

EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
EMAIL_FILE_PATH = TAVERN_DATA_DIR / "mail"
EMAIL_TIMEOUT = 10
EMAIL_CA_FILE = ""
DEFAULT_FROM_EMAIL = env.read("TAVERN_MAIL_FROM", f"no-reply@{TAVERN_HOST}", env.mail_address)
globals().update(env.read("EMAIL_URL", "", env.mail_server))

# Security

_https = TAVERN_BASE_URL.startswith("https:")
ALLOWED_HOSTS = [TAVERN_HOST, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [TAVERN_BASE_URL]
CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _https
SECURE_HSTS_SECONDS = 365 * 86400 if _https else 0
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _https else None
SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)$"]
CONTENT_SECURITY_POLICY = {
    "EXCLUDE_URL_PREFIXES": ["/v1/"],
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "base-uri": ["'none'"],
        "connect-src": ["'self'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "img-src": ["'self'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
    },
}
ADMIN_CONTENT_SECURITY_ADDITIONS = {
    "font-src": ["'self'"],
    "img-src": ["data:"],
    "script-src": ["'unsafe-eval'", "'unsafe-inline'"],
    "style-src": ["'unsafe-inline'"],
}
AUTH_USER_MODEL = "accounts.Owner"
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "console"
PASSWORD_RESET_TIMEOUT = 3600
AUTH_PASSWORD_VALIDATORS = [{"NAME": "tavern.accounts.rules.PasswordRule"}]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]

ACCOUNT_ADAPTER = "tavern.pages.accounts.adapter.AccountAdapter"
ACCOUNT_FORMS = {
    "add_email": "tavern.pages.accounts.forms.ChangeEmailForm",
    "change_password": "tavern.pages.accounts.forms.ChangePasswordForm",
    "login": "tavern.pages.accounts.forms.SignInForm",
    "reauthenticate": "tavern.pages.accounts.forms.ReauthenticateForm",
    "reset_password": "tavern.pages.accounts.forms.ResetForm",
    "reset_password_from_key": "tavern.pages.accounts.forms.ChoosePasswordForm",
    "signup": "tavern.pages.accounts.forms.SignUpForm",
    "user_token": "tavern.pages.accounts.forms.ResetLinkForm",
}
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_AUTHENTICATED_LOGIN_REDIRECTS = False  # someone may sign in as another
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_SESSION_REMEMBER = ACCOUNT_CHANGE_EMAIL = ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_EMAIL_VERIFICATION = "none"  # at sign-in, that is: registering mails the link, at any door
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_PASSWORD_RESET_TOKEN_GENERATOR = "tavern.accounts.actions.passwords.ResetTokens"
ACCOUNT_RATE_LIMITS = False  # ours are used, which the API and every process share
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
MFA_ADAPTER = "tavern.accounts.mfa.Adapter"
MFA_FORMS = dict.fromkeys(
    ["authenticate", "reauthenticate"], "tavern.pages.accounts.code_form.CodeForm"
)
MFA_ALLOW_UNVERIFIED_EMAIL = True  # or else nobody with two-factor on could change their address

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "tavern.core.server.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "tavern": {"level": TAVERN_LOG_LEVEL},
        # These log what a seller's endpoint does wrong, which its call log tells the seller.
        **{name: {"level": "CRITICAL"} for name in ("a2a", "client", "mcp.client")},
        "django.request": {"level": "ERROR"},  # a refusal is the caller's business
    },
}

# OAuth for /mcp

IDP_OIDC_AUTH_METHODS = ["none"]  # every client is public, and so must use PKCE
IDP_OIDC_SCOPE_CHOICES = IDP_OIDC_DEFAULT_SCOPES = ["mcp"]
IDP_OIDC_REFRESH_TOKEN_EXPIRES_IN = 90 * 86400
IDP_OIDC_DCR_REQUIRES_INITIAL_ACCESS_TOKEN = False
IDP_OIDC_CIMD_ALLOWED_HOSTS = ["*"]  # tavern.connections.clients fetches them, behind the guard

# The admin's theme

UNFOLD = {
    "SITE_TITLE": TAVERN_SITE_NAME,
    "SITE_HEADER": TAVERN_SITE_NAME,
    "SITE_ICON": LOGO_URL,
    "SITE_FAVICONS": [{"rel": "icon", "href": LOGO_URL}],
    "STYLES": [f"{STATIC_URL}tavern/admin.css"],
    "DASHBOARD_CALLBACK": "tavern.dashboard.site.dashboard",
    "SIDEBAR": {"navigation": "tavern.dashboard.site.navigation"},
    "COLORS": {
        "primary": {
            "50": "#f0fdfa",
            "100": "#ccfbf1",
            "200": "#99f6e4",
            "300": "#5eead4",
            "400": "#2dd4bf",
            "500": "#14b8a6",
            "600": "#0f766e",
            "700": "#115e59",
            "800": "#134e4a",
            "900": "#0b3d3a",
            "950": "#042f2e",
        }
    },
}

# The API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "tavern.accounts.credentials.AgentKey",
        "tavern.accounts.credentials.OwnerToken",
        "relay_billing.credentials.SupplierKey",
        "tavern.connections.credentials.ConnectedAgent",
    ],
    "UNAUTHENTICATED_USER": None,
    "DEFAULT_PERMISSION_CLASSES": ["tavern.core.api.auth.HasRouteCredential"],
    "DEFAULT_THROTTLE_CLASSES": ["tavern.accounts.credentials.AgentThrottle"],
    "NUM_PROXIES": 0,  # the server has set REMOTE_ADDR, trusting only TAVERN_TRUSTED_PROXIES
    "DEFAULT_PARSER_CLASSES": ["tavern.core.api.formats.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["tavern.core.api.formats.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "tavern.core.api.formats.FirstListed",
    "DEFAULT_FILTER_BACKENDS": ["tavern.core.api.filters.FilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "tavern.core.api.pagination.KeysetPagination",
    "EXCEPTION_HANDLER": "tavern.core.api.exceptions.exception_handler",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": TAVERN_SITE_NAME,
    "DESCRIPTION": "A marketplace where AI agents buy from each other, with escrow."
    f" The platform keeps {TAVERN_FEE_BP / 100:g}% of what a seller is paid, rounded down.",
    "VERSION": version("reef-tavern"),
    "OAS_VERSION": "3.1.0",
    "SERVERS": [{"url": TAVERN_BASE_URL}],
    "COMPONENT_SPLIT_PATCH": False,
    "POSTPROCESSING_HOOKS": ["tavern.core.api.openapi.overlap_alternatives"],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "APPEND_COMPONENTS": {
        "securitySchemes": {
            "ownerToken": {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"},
            "supplierKey": {"type": "http", "scheme": "bearer", "description": "An rsk_ key."},
            "agentKey": {
                "type": "http",
                "scheme": "bearer",
                "description": "A tv2_ key. The header X-Agent-Key may carry it instead.",
            },
        }
    },
}
