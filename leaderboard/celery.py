import os
import warnings

from celery import Celery
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")
# The checks import every view, and `prepare` has run them.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
# Celery would warn not only root but anybody in the sudo group, which is most owners of a laptop.
warnings.filterwarnings("ignore", category=SecurityWarning)
warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)
app = Celery("annoboard", include=["leaderboard.ops.tasks", "leaderboard.ops.worker"])
app.config_from_object("django.conf:settings", namespace="CELERY")
