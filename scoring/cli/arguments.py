"""The command line's options and help."""

import os
from argparse import ArgumentParser
from pathlib import Path

BENCHMARK_HELP = "a public benchmark's name, such as voc2007, or a benchmark folder, zip or file of labels"
FILE_HELP = "predictions: a score matrix, word lists or triples, in any supported format"


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="annoscore",
        description="Score image annotation and multi-label classification exactly as AnnoBoard does.",
        epilog="Exit status: 0 for success, 2 for refused input, 1 for any other failure.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *, local: bool = True) -> ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        subparser.add_argument("--json", action="store_true", help="print one JSON object")
        subparser.add_argument(
            "--threshold", type=float, help="for multilabel: the score from which a word is predicted"
        )
        if local:
            subparser.add_argument("benchmark", metavar="BENCHMARK", help=BENCHMARK_HELP)
            subparser.add_argument(
                "--protocol",
                help="such as multilabel; by default a public benchmark's own, or else annotation",
            )
        return subparser

    score = command("score", "score predictions against a benchmark's test labels")
    score.add_argument(
        "files", type=Path, nargs="+", metavar="FILE", help=f"{FILE_HELP}; several runs give mean ± sd"
    )
    score.add_argument("--latex", action="store_true", help="print a row for a LaTeX table")
    score.add_argument("--per-word", action="store_true", help="add the figures of each evaluated word")
    score.add_argument("--assigned", action="store_true", help="add each image's assigned words")

    check = command("check", "check that a file is valid, from the public ids and vocabulary alone")
    check.add_argument("file", type=Path, metavar="FILE", help=FILE_HELP)

    compare = command("compare", "test whether two prediction files differ by more than noise")
    compare.add_argument("a", type=Path, metavar="A", help=FILE_HELP)
    compare.add_argument("b", type=Path, metavar="B", help="the predictions to compare them with")

    submit = command("submit", "upload a file to a leaderboard and wait for its result", local=False)
    submit.add_argument("board", metavar="BOARD", help="the board's name in its address, such as corel5k")
    submit.add_argument("file", type=Path, metavar="FILE", help=FILE_HELP)
    submit.add_argument("--method", required=True, help="the method's name, as the table should show it")
    submit.add_argument("--edition", help="needed only where the file fits several editions")
    for name, meaning in (("url", "the site's address"), ("token", "your API token")):
        variable = f"ANNOBOARD_{name.upper()}"
        preset = os.environ.get(variable, "").strip()
        submit.add_argument(
            f"--{name}",
            type=str.strip,
            default=preset,
            required=not preset,
            help=f"{meaning}; or set {variable}",
        )

    summary = "get the labels of public benchmarks now, for use without a connection"
    fetch = commands.add_parser("fetch", help=summary, description=f"{summary.capitalize()}.")
    fetch.add_argument("names", nargs="*", metavar="NAME", help="by default, all of them")
    fetch.add_argument("--from", dest="source", type=Path, metavar="DIR", help="use files already at hand")
    fetch.add_argument(
        "--mirror", metavar="URL", help="a server to use in place of GitHub's; or set ANNOSCORE_MIRROR"
    )
    fetch.add_argument("--list", action="store_true", help="print each file's place in DIR and its address")
    return parser
