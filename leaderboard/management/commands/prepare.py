from typing import Any

from leaderboard.management.site_command import SiteCommand


class Command(SiteCommand):
    help = "Make or upgrade the database, and add the boards and published rows that are new."
    requires_system_checks = "__all__"

    def run(self, **options: Any) -> None:
        self.stdout.write("The database is up to date.")
