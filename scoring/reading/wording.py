"""Pieces of messages, each of bounded length whatever the file holds."""

from collections.abc import Iterable
from itertools import islice

EXAMPLES = 5
CUT_OFF = "Was the file cut off? Save or copy it again."


def quote(text: str, limit: int = 40) -> str:
    shown = "".join(letter if letter.isprintable() else "\ufffd" for letter in text[:limit])
    return f"“{shown}{'…' if len(text) > limit else ''}”"


def plural(noun: str) -> str:
    return noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def some(examples: Iterable[str], total: int) -> str:
    """The first few of `total` examples, and how many more there are."""
    shown = list(islice(examples, EXAMPLES))
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")
