from django.apps import AppConfig


class LeaderboardConfig(AppConfig):
    name = "leaderboard"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        # Once glibc has freed a block, it reuses smaller ones instead of mapping fresh pages for each.
        # Those page faults were a third of the time that receiving an upload takes.
        bytes(8 * 2**20)
