"""Pieces of messages, each of bounded length whatever the file holds."""

import re
from collections.abc import Iterable
from itertools import islice

EXAMPLES = 5
CUT_OFF = "Was the file cut off? Save or copy it again."
PICKLE = (
    "The file is or holds a pickle (from pickle, torch.save, joblib or an object array), which is never "
    "loaded, as it can run code. Save plain numbers: numpy.save('scores.npy', scores), for a tensor with "
    "scores.detach().float().cpu().numpy(), and names as numpy.array(names, dtype=str)."
)
OCTAVE = "This is one of Octave's own formats. Save the file with save -v7."
UNCLEAR_MARKS = (
    "A column of ones and zeros could say whether each label is present, or something else. "
    "Head it present, or take it out."
)
PRINTED = (
    "This is an array as Python prints it, which often rounds it or cuts it short with dots. "
    "Save the array itself, with numpy.save or DataFrame.to_csv."
)


def quote(text: str, limit: int = 40) -> str:
    """Every piece of a file gets into a message through this function, so that `unquoted` can find it."""
    shown = "".join(letter if letter.isprintable() else "\ufffd" for letter in text[:limit]).replace("”", '"')
    return f"“{shown}{'…' if len(text) > limit else ''}”"


def unquoted(message: str) -> str:
    """The message without anything that it quotes from the file."""
    return re.sub("“.*?”", "“…”", message)


def plural(noun: str) -> str:
    return noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def some(examples: Iterable[str], total: int) -> str:
    """The first few of `total` examples, and how many more there are."""
    shown = list(islice(examples, EXAMPLES))
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")


def spelled(number: int) -> str:
    return "five" if number == 5 else str(number)


def numbers_for_words(noun: str) -> str:
    return (
        f"These look like {noun} numbers, which some programs count from 0 and some from 1: "
        f"write each {noun} itself."
    )
