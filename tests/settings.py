"""The real settings, kept away from any site that the developer runs."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name.startswith(("ANNOBOARD_", "AWS_")) or name in (
        "DATABASE_URL",
        "REDIS_URL",
        "EMAIL_URL",
        "SECRET_KEY",
    ):
        del os.environ[name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["ANNOBOARD_DATA_DIR"] = tempfile.mkdtemp(prefix="annoboard-test-")
atexit.register(shutil.rmtree, os.environ["ANNOBOARD_DATA_DIR"], ignore_errors=True)

from leaderboard.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each test client lists every static file.
WHITENOISE_AUTOREFRESH = True
