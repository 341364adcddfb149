"""Challenges and their participants, for tests inside the process."""

from datetime import timedelta

import numpy as np
from django.utils import timezone

from leaderboard.core.truth_store import load_truth
from leaderboard.services.boards import save_board
from leaderboard.services.challenges import standings
from scoring.synthetic import make_benchmark, make_scores

from .making import make_board, make_result, npy


def make_challenge(slug="cup", **settings):
    """Hidden truth with a feedback part, closing tomorrow."""
    benchmark = make_benchmark(images=300, words=20, train_images=300, seed=5)
    settings = {"closes": timezone.now() + timedelta(days=1), "quota": 50, **settings}
    return make_board(slug, benchmark=benchmark, **settings)


def enter(user, board, method, skill=1.0, *, on_feedback=None, seed=1):
    """Upload a result. `on_feedback` is its skill on the feedback images, where that differs."""
    benchmark = load_truth(board.ready_editions[0].current)
    scores = make_scores(benchmark, board.protocol_key, skill=skill, seed=seed)
    if on_feedback is not None:
        fitted = make_scores(benchmark, board.protocol_key, skill=on_feedback, seed=seed)
        scores = np.where(benchmark.feedback[:, None], fitted, scores)
    return make_result(user, board, npy(scores), method)


def pass_closing_time(board):
    save_board(board, None, "Time passes", closes=timezone.now())


def close(board):
    pass_closing_time(board)
    standings.catch_up()
    board.refresh_from_db()


def table_of(client, board):
    return client.get(f"/api/v1/boards/{board.slug}").json()["entries"]


def ranking_of(client, board, query=""):
    return client.get(f"/api/v1/boards/{board.slug}/ranking?{query}").json()
