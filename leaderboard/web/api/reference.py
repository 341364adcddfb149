"""The API's reference page, rendered from its OpenAPI schema."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_safe

from leaderboard.web.caching import cached_for_visitors

from .root import api

Json = dict[str, Any]


def _type(schema: Json) -> str:
    if "$ref" in schema:
        return format_html('<a href="#{0}">{0}</a>', schema["$ref"].rpartition("/")[2])
    if choices := schema.get("anyOf") or schema.get("allOf"):
        return mark_safe(" or ".join(map(_type, choices)))
    if "items" in schema:
        return format_html("list of {}", _type(schema["items"]))
    if isinstance(values := schema.get("additionalProperties"), dict):
        return format_html("map of {}", _type(values))
    return format_html(
        "{}",
        " | ".join(filter(None, schema.get("enum", []))) or schema.get("format") or schema.get("type", "any"),
    )


def _fields(schema: Json) -> list[Json]:
    return [
        {
            "name": name,
            "type": _type(field),
            "about": field.get("description", ""),
            "required": name in schema.get("required", []),
        }
        for name, field in schema.get("properties", {}).items()
    ]


def _body_schema(part: Json) -> Json:
    return next(iter(part["content"].values()))["schema"] if "content" in part else {}


def _operations(schema: Json) -> Iterator[Json]:
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            query = [parameter for parameter in operation["parameters"] if parameter["in"] == "query"]
            in_query = {
                "properties": {p["name"]: p["schema"] for p in query},
                "required": [p["name"] for p in query if p["required"]],
            }
            body = _body_schema(operation.get("requestBody", {}))
            status, answer = min(operation["responses"].items())
            yield {
                "tag": operation["tags"][0],
                "line": f"{method.upper()} {path}",
                "about": operation["description"],
                "needs_token": {} not in operation["security"],
                "query": _fields(in_query),
                "form": _fields(body),
                "body": _type(body) if body and "properties" not in body else "",
                "status": status,
                "answer": _type(shape) if (shape := _body_schema(answer)) else "",
            }


@require_safe
@cached_for_visitors
def reference_page(request: HttpRequest) -> HttpResponse:
    schema = api.get_openapi_schema()
    operations = list(_operations(schema))
    tags = list(dict.fromkeys(operation["tag"] for operation in operations))
    shapes = {name: _fields(shape) for name, shape in sorted(schema["components"]["schemas"].items())}
    # The schema also names each group of query parameters, which stand with their endpoints already.
    linked = str([operations, shapes])
    context = {
        "site_url": settings.SITE_URL,
        "operations": sorted(operations, key=lambda operation: tags.index(operation["tag"])),
        "shapes": {
            name: fields for name, fields in shapes.items() if f'#{name}"' in linked or name == "Error"
        },
    }
    return render(request, "api/reference.html", context)
