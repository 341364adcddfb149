from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from leaderboard.management.site_command import SiteCommand
from leaderboard.models import Board
from leaderboard.services.truth import describe, import_truth
from leaderboard.services.upstream import ORIGIN, SOURCES


class Command(SiteCommand):
    help = "Download Corel5k, IAPR TC-12 and ESP Game, check them, and import them as public truth."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--from", dest="folder", type=Path, metavar="DIR", help="use files already at hand"
        )
        parser.add_argument(
            "--mirror", default=ORIGIN, metavar="URL", help=f"a server to use in place of {ORIGIN}"
        )
        parser.add_argument(
            "--list", action="store_true", help="print each file's place under DIR and its address"
        )

    def run(self, **options: Any) -> None:
        origin = options["mirror"].rstrip("/")
        for source in SOURCES:
            if options["list"]:
                for name in source.checksums:
                    self.stdout.write(f"{source.local_folder}/{name} {origin}/{source.remote_folder}/{name}")
                continue
            board = Board.objects.get(slug=source.board)
            # A curator may have corrected the labels since they were first fetched.
            if board.editions.filter(name=source.edition).exists():
                self.stdout.write(f"{source.board}, edition {source.edition}: already here.")
                continue
            benchmark = source.read(options["folder"]) if options["folder"] else source.download(origin)
            edition = import_truth(
                board, source.edition, benchmark, hidden=False, why="Fetched from its public source"
            )
            self.stdout.write(describe(edition))
