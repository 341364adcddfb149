from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from leaderboard.management.site_command import SiteCommand
from leaderboard.services.public_benchmarks import fetch, place_of
from scoring.benchmarks.public import ORIGIN, PUBLIC_BENCHMARKS


class Command(SiteCommand):
    help = "Download the labels of the public benchmarks, check them, and import them as public truth."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "names", nargs="*", metavar="NAME", help=f"by default all: {', '.join(PUBLIC_BENCHMARKS)}"
        )
        parser.add_argument(
            "--from", dest="folder", type=Path, metavar="DIR", help="use files already at hand"
        )
        parser.add_argument("--mirror", metavar="URL", help=f"a server to use in place of {ORIGIN}")
        parser.add_argument(
            "--list", action="store_true", help="print each file's place under DIR and its address"
        )

    def run(self, **options: Any) -> None:
        names, folder = options["names"] or list(PUBLIC_BENCHMARKS), options["folder"]
        if unknown := [name for name in names if name not in PUBLIC_BENCHMARKS]:
            raise CommandError(f"There is no benchmark {unknown[0]}. Use {', '.join(PUBLIC_BENCHMARKS)}.")
        # A folder may hold only some of them, unless they are asked for by name.
        at_hand = [name for name in names if folder and not options["names"] and (folder / name).is_dir()]
        for name in names:
            if options["list"]:
                for file, address in PUBLIC_BENCHMARKS[name].addresses(options["mirror"]).items():
                    self.stdout.write(f"{name}/{file} {address}")
            elif at_hand and name not in at_hand:
                self.stdout.write(f"{name}: left out, since {folder} has no folder of that name.")
            else:
                self.stdout.write(fetch(place_of(name), folder, options["mirror"]))
