"""Settings that a site will not start with: unreadable ones, and ones unsafe in public."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

LOOPBACK = ["localhost", "127.0.0.1", "::1"]
MAKE_KEY = "Make one with `openssl rand -hex 32`."
# What follows the scheme, where no sign in the password ends it early.
_REST = r"://([^/?#\[\]]*@)?[^@]*"
URLS = {
    "DATABASE_URL": (f"(postgres|postgresql|sqlite){_REST}", "postgres://USER:PASSWORD@HOST:5432/NAME"),
    "REDIS_URL": (f"rediss?{_REST}", "redis://:PASSWORD@HOST:6379/0"),
    "EMAIL_URL": (rf"none|(smtp(s|\+tls|\+ssl)?|\w+mail){_REST}", "smtp+tls://USER:PASSWORD@HOST:587"),
}


def _refuse(problems: Iterable[str]) -> None:
    if problems := list(problems):
        raise SystemExit("\n- ".join(["AnnoBoard will not start with these settings:", *problems]))


def whole_number(environment: Mapping[str, str], name: str, default: int, least: int = 1) -> int:
    text = environment.get(name, str(default)).strip()
    if not text.isdecimal() or int(text) < least:
        _refuse([f"{name} must be a whole number, {least} or more."])
    return int(text)


def refuse_unreadable_urls(environment: Mapping[str, str]) -> None:
    """The errors of the libraries that parse them would quote the password."""
    _refuse(
        f"{name} must look like {example}, with signs in the password percent-encoded (/ is %2F)."
        for name, (pattern, example) in URLS.items()
        if name in environment and not re.fullmatch(pattern, environment[name])
    )


def refuse_unsafe(settings: Mapping[str, Any], environment: Mapping[str, str]) -> None:
    _refuse(_problems(settings, environment))


def _problems(settings: Mapping[str, Any], environment: Mapping[str, str]) -> Iterator[str]:
    url = urlsplit(settings["SITE_URL"])
    if url.scheme not in ("http", "https") or not url.hostname or url.path or url.query or url.username:
        yield "ANNOBOARD_URL must be an address without a path, such as https://board.example.org."
        return
    if not settings["PUBLIC"]:
        return
    if url.scheme != "https":
        yield "ANNOBOARD_URL must start with https://, or passwords and tokens would travel unencrypted."
    key = settings["SECRET_KEY"]
    if environment.get("DATABASE_URL") and not environment.get("SECRET_KEY"):
        yield f"SECRET_KEY is not set, and every server of a site needs the same one. {MAKE_KEY}"
    elif len(key) < 50 or len(set(key)) < 5 or key.startswith("django-insecure-"):
        yield f"SECRET_KEY could be guessed: it needs 50 random characters or more. {MAKE_KEY}"
    if environment.get("EMAIL_URL") != "none" and ".smtp." not in settings["EMAIL_BACKEND"]:
        yield (
            "EMAIL_URL must name an SMTP server, or links that reset passwords would end up in the log. "
            "EMAIL_URL=none runs the site without email."
        )
    encrypted = settings.get("EMAIL_USE_TLS") or settings.get("EMAIL_USE_SSL")
    if settings["EMAIL_HOST_PASSWORD"] and not encrypted and settings["EMAIL_HOST"] not in LOOPBACK:
        yield "EMAIL_URL would send its password unencrypted. Use smtp+tls:// or smtp+ssl://."
