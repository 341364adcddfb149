"""All settings, read from the environment. With none given, the site is embedded in one folder."""

import os
import ssl
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from . import checks, datadir

django_stubs_ext.monkeypatch()
env = environ.Env()
# Compose and shell scripts pass a setting that was left out as an empty one. Those are taken out of the
# environment itself, since gunicorn and boto3 read theirs from there.
for _name in [name for name, value in os.environ.items() if not value]:
    del os.environ[_name]
checks.refuse_unreadable_urls(os.environ)
number = partial(checks.whole_number, os.environ)

PACKAGE_DIR = Path(__file__).resolve().parents[1]
# A wheel carries templates and static files inside the package; a checkout has them beside it.
INSTALLED = (PACKAGE_DIR / "templates").is_dir()
ASSETS_DIR = PACKAGE_DIR if INSTALLED else PACKAGE_DIR.parent
DEFAULT_DATA_DIR = Path.home() / ".annoboard" if INSTALLED else PACKAGE_DIR.parent / "data"
DATA_DIR = Path(env.str("ANNOBOARD_DATA_DIR", "") or DEFAULT_DATA_DIR).expanduser().resolve()
datadir.make_folders(DATA_DIR)

# Limits

HIDDEN_QUOTA = number("ANNOBOARD_HIDDEN_QUOTA", 5, least=0)
PUBLIC_QUOTA = number("ANNOBOARD_PUBLIC_QUOTA", 50, least=0)
REJECTIONS_PER_HOUR = number("ANNOBOARD_REJECTIONS_PER_HOUR", 120)
ENTRY_CHANGES_PER_HOUR = 120
JOB_SECONDS = number("ANNOBOARD_JOB_SECONDS", 300)
LEASE_SECONDS = number("ANNOBOARD_LEASE_SECONDS", 20)
JOB_MEGABYTES = number("ANNOBOARD_JOB_MEGABYTES", 4096)
JOB_TRIES = 3
KEEP_REJECTED_DAYS = number("ANNOBOARD_KEEP_REJECTED_DAYS", 7, least=0)
DATABASE_CONNECTIONS = number("ANNOBOARD_DATABASE_CONNECTIONS", 8)
# Gunicorn reads this one, and would refuse a wrong value with a traceback.
number("WEB_CONCURRENCY", 2)

# Address and security

DEBUG = False
# `env.str` would take a key that starts with $ for the name of another variable.
SECRET_KEY = os.environ.get("SECRET_KEY") or datadir.secret_key(DATA_DIR)
SITE_URL = env.str("ANNOBOARD_URL", "http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
CSRF_FAILURE_VIEW = "leaderboard.web.errors.csrf_failure"
PUBLIC = urlsplit(SITE_URL).hostname not in checks.LOOPBACK
if PUBLIC:
    # A proxy ends TLS, and says who the client is.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    ALLAUTH_TRUSTED_PROXY_COUNT = number("ANNOBOARD_PROXIES", 1, least=0)
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

# Django

INSTALLED_APPS = [
    "leaderboard",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "ninja",
    "simple_history",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "leaderboard.web.middleware.RequestGuard",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "leaderboard.urls"
WSGI_APPLICATION = "leaderboard.wsgi.application"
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
            ],
            "libraries": {
                name: f"leaderboard.web.tags.{name}"
                for name in ("accounts", "challenges", "comparison", "own_entries", "tables")
            },
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
STATICFILES_DIRS = [] if INSTALLED else [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True
TIME_ZONE = "UTC"
USE_I18N = False
SIMPLE_HISTORY_HISTORY_CHANGE_REASON_USE_TEXT_FIELD = True
SIMPLE_HISTORY_DATE_INDEX = "composite"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "leaderboard.core.logs.Formatter",
            "format": "%(asctime)s %(levelname)s %(name)s %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "leaderboard": {"level": "INFO"},
        "django.request": {"level": "ERROR"},
        # It would remark on every HEAD request.
        "gunicorn.http.wsgi": {"level": "ERROR"},
    },
}

# Database, storage and caches

DATABASES: dict[str, dict[str, Any]]
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db("DATABASE_URL")}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": datadir.database(DATA_DIR)}}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # IMMEDIATE takes the write lock at the start, which stands in for PostgreSQL's row locks.
    DATABASES["default"]["OPTIONS"] = {
        # Mapped into memory, a long table is read faster, and all threads share its pages.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA mmap_size=268435456",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }
else:
    DATABASES["default"]["ENGINE"] = "leaderboard.core.pool"
    DATABASES["default"]["OPTIONS"] = {
        "application_name": "annoboard",
        "connect_timeout": 5,
        # Notice within a minute that the server's machine has gone.
        "keepalives_idle": 15,
        "keepalives_interval": 5,
        "tcp_user_timeout": 60_000,
        **DATABASES["default"].get("OPTIONS", {}),
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}

STORAGES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "leaderboard.core.storage.DiskStorage",
        "OPTIONS": {"location": DATA_DIR / "private"},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if bucket := env.str("ANNOBOARD_S3_BUCKET", ""):
    # boto3 reads the keys, region and endpoint from its own AWS_ variables.
    STORAGES["default"] = {"BACKEND": "leaderboard.core.s3.Storage", "OPTIONS": {"bucket_name": bucket}}
FILE_UPLOAD_HANDLERS = ["leaderboard.services.uploads.HashingUploadHandler"]
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "incoming"
FILE_UPLOAD_PERMISSIONS = 0o600
DATA_UPLOAD_MAX_NUMBER_FILES = 2

# Neither cache needs Redis, so that people can read and sign in while it is down.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "rate_limits",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
    "pages": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "TIMEOUT": None},
}

# Accounts and email

AUTH_USER_MODEL = "leaderboard.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "submit"

EMAIL_CONFIGURED = env.str("EMAIL_URL", "none") != "none"
EMAIL_DISCARDED = env.str("EMAIL_URL", "") == "none"
# Without a mail server, letters are printed for the one person who uses a site on loopback.
_no_email = "dummymail://" if EMAIL_DISCARDED else "consolemail://"
vars().update(env.email_url_config(env.str("EMAIL_URL") if EMAIL_CONFIGURED else _no_email))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("ANNOBOARD_FROM_EMAIL", "") or f"AnnoBoard <annoboard@{ALLOWED_HOSTS[0]}>"

ACCOUNT_ADAPTER = "leaderboard.web.account_adapter.AccountAdapter"
ACCOUNT_FORMS = {"add_email": "leaderboard.web.forms.accounts.AddressForm"}
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_CHANGE_EMAIL = True
# An unverified account may sign in and read; `services.submissions` stops it from uploading.
ACCOUNT_EMAIL_VERIFICATION = "optional" if EMAIL_CONFIGURED else "none"
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[AnnoBoard] "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_SESSION_REMEMBER = True

# Celery

REDIS_URL = env.str("REDIS_URL", "")
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 1, "socket_timeout": 3, "max_retries": 0}
    if REDIS_URL.startswith("rediss:"):
        # Left to itself, kombu accepts any certificate.
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    # A busy worker reserves nothing, so a wake-up always reaches an idle one.
    CELERY_TASK_ACKS_LATE = True
    CELERY_WORKER_PREFETCH_MULTIPLIER = 1
else:
    CELERY_BROKER_URL = "pipe://localhost"
    CELERY_BROKER_TRANSPORT = "leaderboard.core.transport:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"path": str(DATA_DIR / "broker")}
    CELERY_WORKER_PREFETCH_MULTIPLIER = 0
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# On the usual queue, a worker would take and discard the tasks of another program on the same Redis.
CELERY_TASK_DEFAULT_QUEUE = "annoboard"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_TIME_LIMIT = JOB_SECONDS
CELERY_WORKER_CONCURRENCY = number("ANNOBOARD_WORKERS", 2)
# In kilobytes. What earlier jobs left behind must not count against the next one's limit.
CELERY_WORKER_MAX_MEMORY_PER_CHILD = JOB_MEGABYTES * 1024 // 2
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 60
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_LOST_WAIT = 1
CELERY_DB_REUSE_MAX = 1000
CELERY_BEAT_SCHEDULER = "leaderboard.ops.scheduler:Scheduler"
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "leaderboard.ops.tasks.sweep", "schedule": 3, "options": {"expires": 30}},
    "tidy": {"task": "leaderboard.ops.tasks.tidy", "schedule": 3600},
}

checks.refuse_unsafe(vars(), os.environ)
