"""Users, boards, results and entries for tests inside the process, made through the site's own functions."""

import hashlib
import io
import itertools
from dataclasses import replace

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from leaderboard.core.audit import change
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Board, Dataset, User
from leaderboard.services import submissions
from leaderboard.services.accounts import create_token, curators_group
from leaderboard.services.challenges import standings
from leaderboard.services.entries import owners
from leaderboard.services.queue import evaluation, jobs, rescoring
from leaderboard.services.truth.editions import import_truth
from scoring.synthetic import make_benchmark, make_scores

_numbers = itertools.count(1)


def make_user(email=None, curator=False):
    user = User.objects.create_user(email or f"user{next(_numbers)}@example.org", "a long password")
    if curator:
        user.groups.add(curators_group())
    return user


def browser_of(user):
    client = Client()
    if user:
        client.force_login(user)
    return client


def api_of(user):
    return Client(headers={"Authorization": f"Bearer {create_token(user, 'test')[1]}"} if user else {})


def make_board(slug="test", *, hidden=True, benchmark=None, feedback=None, review=False, **values):
    """Unless a `feedback` share is given, hidden truth has fixed parts, so that its figures never vary."""
    dataset = change(Dataset(name=slug), None, "Test")
    board = change(
        Board(slug=slug, title=slug.title(), dataset=dataset, review=review, **values), None, "Test"
    )
    benchmark = benchmark or make_benchmark(images=60, words=12, train_images=100, seed=3)
    if hidden and feedback is None and benchmark.feedback is None:
        benchmark = replace(benchmark, feedback=np.arange(len(benchmark.test.names)) % 10 < 3)
    import_truth(board, "default", benchmark, hidden=hidden, feedback=feedback, why="Test")
    return board if board.review == review else change(board, None, "Test", review=review)


def npy(scores):
    np.save(buffer := io.BytesIO(), scores)
    return buffer.getvalue()


def predictions(board, skill=1.0, seed=None):
    """A valid file; each is different unless a seed is given."""
    benchmark = load_truth(board.ready_editions[0].current)
    return npy(make_scores(benchmark, board.protocol_key, skill=skill, seed=seed or next(_numbers)))


def as_upload(content, name="scores.npy"):
    upload = SimpleUploadedFile(name, content)
    upload.sha256 = hashlib.sha256(content).hexdigest()
    return upload


def work_off():
    """Do what the worker would, until the queue is empty."""
    rescoring.catch_up()
    while job := jobs.claim("test"):
        evaluation.run(job)
        rescoring.catch_up()
    standings.catch_up()


def make_result(user, board, content=None, method="My method", skill=1.0, edition=None, threshold=None):
    submission, _ = submissions.submit(
        user, board, as_upload(content or predictions(board, skill)), method, edition, threshold
    )
    work_off()
    submission.refresh_from_db()
    return submission


def make_entry(user, board, method="My method", skill=1.0, **details):
    return owners.publish(make_result(user, board, method=method, skill=skill), user, details)
