import os
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from leaderboard.core.heap import settle_heap
from leaderboard.core.pool import give_back_connection, share_connections
from leaderboard.web.request_bodies import guard_body

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")
share_connections()
_django = get_wsgi_application()
# Django imports the views when it first needs a URL; no visitor should wait for that.
reverse("home")
settle_heap()


def application(environ: dict[str, Any], start_response: Any) -> Any:
    guard_body(environ)
    response = _django(environ, start_response)
    # A client may take minutes to read it.
    give_back_connection()
    return response
