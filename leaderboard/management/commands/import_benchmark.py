from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.core.validators import slug_re

from leaderboard.core.audit import change, changing_tables
from leaderboard.management.site_command import SiteCommand
from leaderboard.models import Board, Dataset
from leaderboard.services.truth import DEFAULT_EDITION, describe, import_truth
from scoring.loading import load_benchmark
from scoring.protocols import PROTOCOLS

WHY = "Imported on the command line"


def slug(text: str) -> str:
    if not slug_re.match(text) or len(text) > 50:
        raise ValueError(text)
    return text


class Command(SiteCommand):
    help = "Load a benchmark folder, or a zip of one, into private storage as an edition of a board."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("board", type=slug, help="the board's slug; a new board is made if there is none")
        parser.add_argument("folder")
        parser.add_argument("--edition", type=slug, help="an existing edition's name replaces its truth")
        parser.add_argument("--truth", choices=["hidden", "public"], default="hidden")
        parser.add_argument(
            "--protocol",
            choices=PROTOCOLS,
            help="of a new board; by default, categorization if the folder has categories",
        )

    def run(self, **options: Any) -> None:
        benchmark, name = load_benchmark(options["folder"]), options["board"]
        with changing_tables():
            if not (board := Board.objects.filter(slug__iexact=name).first()):
                protocol = options["protocol"] or ("categorization" if benchmark.categories else "annotation")
                dataset = Dataset.objects.filter(name__iexact=name).first() or change(
                    Dataset(name=name), None, WHY
                )
                board = change(
                    Board(slug=name, title=name, dataset=dataset, protocol_key=protocol), None, WHY
                )
            editions = [edition.name for edition in board.ready_editions]
            if not options["edition"] and editions and DEFAULT_EDITION not in editions:
                raise CommandError(
                    f"Say with --edition whether this replaces {' or '.join(editions)}, or is a new one."
                )
            hidden = options["truth"] == "hidden"
            edition = import_truth(
                board, options["edition"] or DEFAULT_EDITION, benchmark, hidden=hidden, why=WHY
            )
        self.stdout.write(describe(edition))
