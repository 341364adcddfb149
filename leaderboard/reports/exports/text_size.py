"""Estimates of the room that text takes in Computer Modern, the widest of the usual fonts, in em."""

from functools import cache, lru_cache
from string import ascii_uppercase, digits

from .tex import latin

SPACE = 0.34
USUAL = 0.53
WIDTHS = {
    **dict.fromkeys(ascii_uppercase + "&+=<>", 0.76),
    **dict.fromkeys("ijlf.,:;!'|[]", 0.3),
    **dict.fromkeys("rstI()-", 0.39),
    **dict.fromkeys("mw#%@", 0.84),
    **dict.fromkeys("MW—…™←→∞", 1.03),
    # As in a bold figure.
    **dict.fromkeys(digits, 0.58),
    " ": SPACE,
}


@lru_cache(maxsize=4096)
def width(text: str) -> float:
    return sum(map(_letter_width, latin(text)))


@cache
def _letter_width(letter: str) -> float:
    return WIDTHS.get(letter, 0.76 if letter.isupper() else USUAL)


def widest_word(text: str) -> float:
    return max(map(width, text.split()), default=0)


def pieces(word: str, room: float) -> list[str]:
    """A word that is wider than the room, cut into pieces that fit."""
    if width(word) <= room:
        return [word]
    letters, step = latin(word), int(room / max(WIDTHS.values()))
    return [letters[start : start + step] for start in range(0, len(letters), step)]


def wrap(text: str, room: float) -> list[str]:
    """The lines of a paragraph. A word that is wider than the room gets a line of its own."""
    lines: list[str] = []
    used = room
    for word in text.split():
        used += SPACE + width(word)
        if used > room:
            lines.append(word)
            used = width(word)
        else:
            lines[-1] += f" {word}"
    return lines


@lru_cache(maxsize=4096)
def height(text: str, room: float) -> int:
    """In lines, where a word that is too wide is broken."""
    return sum(1 + int(width(line) / (room + 1e-9)) for line in wrap(text, room)) or 1
