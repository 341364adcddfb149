"""The page from which a curator fetches the public benchmarks."""

from django.http import HttpResponse
from django.shortcuts import redirect

from leaderboard.services.public_benchmarks import place_of, start_fetching
from leaderboard.web.requests import SignedInRequest
from scoring.benchmarks.public import PUBLIC_BENCHMARKS

from .confirmation import page


def public_benchmarks(request: SignedInRequest) -> HttpResponse:
    places = [place for place in map(place_of, PUBLIC_BENCHMARKS) if place.board]
    if request.method == "POST":
        for place in places:
            if request.POST.get("fetch") in (place.name, "all"):
                start_fetching(place, request.user)
        return redirect(request.path)
    # Tasks first, so that one which ends meanwhile shows as done or pending, and not as neither.
    tasks = [place.last_fetch for place in places]
    lines = [(place, place.is_filled, task) for place, task in zip(places, tasks, strict=True)]
    return page(
        request,
        "public_benchmarks",
        "Public benchmarks",
        lines=lines,
        busy=any(task and task.is_pending for task in tasks),
        missing=not all(filled for _, filled, _ in lines),
    )
