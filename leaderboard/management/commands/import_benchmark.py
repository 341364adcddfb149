from argparse import ArgumentParser, ArgumentTypeError
from datetime import UTC, datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.core.validators import slug_re

from leaderboard.core.audit import change, recording
from leaderboard.core.times import time_in_words
from leaderboard.management.site_command import SiteCommand
from leaderboard.models import Board, Dataset
from leaderboard.models.boards import DEFAULT_EDITION
from leaderboard.services.boards import save_board
from leaderboard.services.truth import editions, previews
from scoring.benchmarks.model import Benchmark
from scoring.loading import read_benchmark
from scoring.protocols import PROTOCOLS, likely_protocol

WHY = "Imported on the command line"


def slug(text: str) -> str:
    if not slug_re.match(text) or len(text) > 50:
        raise ValueError(text)
    return text


def share(text: str) -> float:
    value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    if not 0 <= value < 1:
        raise ArgumentTypeError("give a share from 0 to below 1, such as 0.3, or a percentage, such as 30%")
    return value


def time(text: str) -> datetime:
    given = datetime.fromisoformat(text)
    return given.replace(tzinfo=given.tzinfo or UTC).astimezone(UTC)


class Command(SiteCommand):
    help = (
        "Load a benchmark folder, a zip of one, or a file of labels into private storage, as a board's truth."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("board", type=slug, help="the board's slug; a new board is made if there is none")
        parser.add_argument("path")
        parser.add_argument("--edition", type=slug, help="an existing edition's name replaces its truth")
        parser.add_argument("--truth", choices=["hidden", "public"], default="hidden")
        parser.add_argument(
            "--protocol",
            choices=PROTOCOLS,
            help="of a new board; by default categorization if there are categories, and else annotation",
        )
        parser.add_argument(
            "--feedback",
            type=share,
            metavar="SHARE",
            help="the share of hidden test images that scores unlisted results; by default 0.3, or 0 on "
            "a board with reported rows, and a correction keeps its edition's",
        )
        parser.add_argument(
            "--closes",
            type=time,
            metavar="TIME",
            help="make the board a challenge that closes then; ISO 8601, in UTC unless it names a zone",
        )

    def run(self, **options: Any) -> None:
        benchmark, how_read = read_benchmark(options["path"])
        board = _board(options["board"], options["protocol"], benchmark)
        names = [edition.name for edition in board.ready_editions] if board.pk else []
        if not options["edition"] and names and DEFAULT_EDITION not in names:
            raise CommandError(
                f"Say with --edition whether this replaces {' or '.join(names)}, or is a new one."
            )
        name, hidden = options["edition"] or DEFAULT_EDITION, options["truth"] == "hidden"
        preview = previews.preview(
            board, name, benchmark, how_read, hidden=hidden, feedback=options["feedback"]
        )
        with recording("Imported a benchmark", None, WHY):
            if not board.pk:
                dataset = board.dataset if board.dataset_id else change(board.dataset, None, WHY)
                change(board, None, WHY, dataset=dataset)
            turns_review_on = editions.turns_review_on(board, preview.prepared)
            edition = editions.apply(board, preview.prepared, None, WHY)
            if options["closes"]:
                _set_closing_time(board, options["closes"])
        per_image = len(benchmark.relevant.words) / len(benchmark.test.names)
        evaluated = len(benchmark.evaluated_words)
        counts = f"An image has {per_image:.2f} labels on average, and {evaluated:,} words are evaluated."
        self.stdout.write("\n".join([editions.describe(edition), *how_read, counts, *preview.warnings]))
        if options["closes"]:
            self.stdout.write(f"It is a challenge that closes at {time_in_words(options['closes'])}.")
        if turns_review_on:
            self.stdout.write("Review is on: a row is listed once a curator has approved it.")


def _set_closing_time(board: Board, closes: datetime) -> None:
    board.refresh_from_db()
    board.closes = closes
    try:
        board.clean()
    except ValidationError as error:
        raise CommandError(f"--closes: {' '.join(error.messages)}") from error
    save_board(board, None, WHY, closes=closes)


def _board(name: str, protocol: str | None, benchmark: Benchmark) -> Board:
    """The named board, or a new one that is not yet saved."""
    if board := Board.objects.filter(slug__iexact=name).first():
        if protocol not in (None, board.protocol_key):
            raise CommandError(f"{board.slug} is scored by {board.protocol_key}, which cannot be changed.")
        return board
    dataset = Dataset.objects.filter(name__iexact=name).first() or Dataset(name=name)
    return Board(
        slug=name, title=name, dataset=dataset, protocol_key=protocol or likely_protocol(benchmark).key
    )
