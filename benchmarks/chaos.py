"""1,000 uploads from 20 clients, while workers and Redis are killed at random. Exits with 1 on any fault.

python -m benchmarks.chaos
"""

import random
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

import scoring
from scoring.synthetic import make_benchmark, make_scores
from tests.support.live import Api, Site, kill
from tests.support.services import Redis, eventually

from .sites import new_site, npy
from .timing import duration, print_setting, print_table

UPLOADS, CLIENTS = 1000, 20
BENCHMARK = make_benchmark(images=500, words=260, seed=1)


def havoc(site: Site, broker: Redis, over: threading.Event) -> Counter[str]:
    chance, killed = random.Random(0), Counter[str]()
    while not over.wait(chance.uniform(0.5, 3)):
        victim = chance.choices(["scoring processes", "whole workers", "Redis servers"], [4, 1, 1])[0]
        if victim == "Redis servers":
            broker.stop()
            time.sleep(chance.uniform(0, 2))
            broker.start()
        elif scorers := site.scorers():
            with suppress(psutil.NoSuchProcess):
                scorer = chance.choice(scorers)
                kill(scorer if victim == "scoring processes" else scorer.parent())
        else:
            continue
        killed[victim] += 1
    return killed


def send(site: Site, token: str, seeds: range) -> dict[str, int]:
    """Each upload's id and seed. Waiting for every fifth result keeps the workers busy all along."""
    accepted = {}
    with Api(site.url, token) as api:
        for count, seed in enumerate(seeds, 1):
            file = npy(make_scores(BENCHMARK, seed=seed))
            submission = api.upload("chaos", file).raise_for_status().json()["id"]
            accepted[submission] = seed
            if count % 5 == 0:
                api.get(f"/submissions/{submission}", params={"wait": 25}).raise_for_status()
    return accepted


def faults(site: Site, api: Api, accepted: dict[str, int]) -> dict[str, int]:
    answers = {seed: api.get(f"/submissions/{submission}").json() for submission, seed in accepted.items()}
    statuses = Counter(answer.get("status") for answer in answers.values())
    repeated = "SELECT 1 FROM leaderboard_evaluation GROUP BY submission_id HAVING count(*) > 1"
    return {
        "lost": UPLOADS - len(accepted) + statuses[None],
        "stuck": statuses["queued"] + statuses["scoring"],
        "failed or rejected": statuses["failed"] + statuses["rejected"],
        "scored twice": len(site.sql(repeated)),
        "wrong figures": sum(
            answer["metrics"] != scoring.score(BENCHMARK, make_scores(BENCHMARK, seed=seed)).metrics
            for seed, answer in answers.items()
            if answer.get("status") == "scored"
        ),
    }


def main() -> None:
    print_setting("celery", "django")
    with new_site({"chaos": BENCHMARK}, embedded=False) as (site, broker), site, site.api() as api:
        over, started = threading.Event(), time.perf_counter()
        with ThreadPoolExecutor(CLIENTS + 1) as pool:
            killing = pool.submit(havoc, site, broker, over)
            try:
                shares = [
                    pool.submit(send, site, api.token, range(n, UPLOADS, CLIENTS)) for n in range(CLIENTS)
                ]
                accepted = {key: seed for share in shares for key, seed in share.result().items()}
                with suppress(AssertionError):
                    eventually(lambda: not site.sql("SELECT 1 FROM leaderboard_job"))
            finally:
                over.set()
        rows = [("uploads", len(accepted)), ("time", duration(time.perf_counter() - started))]
        rows += [(f"{victim} killed", count) for victim, count in sorted(killing.result().items())]
        rows.append(("jobs interrupted", site.log.count("lost its worker")))
        found = faults(site, api, accepted)
    print_table("Uploads while workers and Redis are killed", ["", "count"], [*rows, *found.items()])
    sys.exit(any(found.values()))


if __name__ == "__main__":
    main()
