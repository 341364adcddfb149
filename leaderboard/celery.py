import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")
app = Celery("annoboard", include=["leaderboard.worker.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
