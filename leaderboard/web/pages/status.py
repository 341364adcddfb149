"""What machines and operators ask of the site itself."""

from dataclasses import asdict
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from leaderboard.core.mail import send_letter
from leaderboard.models import Job, Submission, Task
from leaderboard.ops import health
from leaderboard.services.queue import presence
from leaderboard.services.uploads import room_for_uploads

SHOWN = 20


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Without broker or workers the site still shows tables and takes uploads, so it stays in service."""
    state = health.check()
    failing = state.status != "ok" if "strict" in request.GET else state.status == "down"
    return JsonResponse({"status": state.status, **asdict(state)}, status=503 if failing else 200)


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    return render(request, "robots.txt", content_type="text/plain")


@require_safe
@login_required
@never_cache
def status_page(request: HttpRequest) -> HttpResponse:
    if not request.user.is_staff:
        raise PermissionDenied
    failed = Submission.objects.filter(
        status=Submission.Status.FAILED, finished__gt=timezone.now() - timedelta(days=7)
    )
    unfinished = Task.objects.exclude(status=Task.Status.DONE).defer("arguments", "result")
    context = {
        "health": health.check_beside_database(),
        "database": connection.display_name,
        "broker": "Redis" if settings.REDIS_URL else "Embedded",
        "room": max(room_for_uploads(), 0),
        "workers": presence.workers(),
        "email": settings.EMAIL_CONFIGURED,
        "jobs": Job.objects.filter(rescore_truth=None)
        .select_related("submission__board")
        .order_by("due")[:SHOWN],
        "unsent_letters": send_letter.tasks().exclude(error="").count(),
        "tasks": unfinished.order_by("-created")[:SHOWN],
        "task_count": unfinished.count(),
        "failed": failed.select_related("board")[:SHOWN],
    }
    return render(request, "operations/status.html", context)
