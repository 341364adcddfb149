from leaderboard.settings import *  # noqa: F403

INSTALLED_APPS = [*INSTALLED_APPS, "tests.support.faulty.apps.Faults"]  # noqa: F405
