"""The API's reference page: django-ninja's copy of Swagger UI, inside the site's frame."""

from csp.decorators import csp_update
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from ninja import Swagger

from leaderboard.web.caching import cached_for_visitors

from .root import api


class Reference(Swagger):
    template = "api/reference.html"


@require_safe
@csp_update({"img-src": ["'self'", "data:"]})  # Its style sheet holds its icons.
@cached_for_visitors
def reference_page(request: HttpRequest) -> HttpResponse:
    return Reference({"deepLinking": False, "defaultModelsExpandDepth": -1}).render_page(request, api)
