"""Form fields for text that is typed or pasted."""

import unicodedata
from typing import Any

from django import forms

# Persian, the Indic scripts and emoji are spelt with these.
JOINERS = "\u200c\u200d"


def _is_kept(character: str) -> bool:
    return character.isspace() or character in JOINERS or unicodedata.category(character) not in ("Cc", "Cf")


class LineField(forms.CharField):
    """A name, without invisible characters that could blank it, reverse a line or steer a terminal."""

    def to_python(self, value: Any) -> str:
        visible = "".join(filter(_is_kept, super().to_python(value) or ""))
        return " ".join(visible.split()).strip(JOINERS + " ")


class ParagraphsField(forms.CharField):
    """A browser counts a line break as one character against the limit, but sends two."""

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")
