"""Any text as LaTeX that pdfLaTeX compiles with no packages, in a document or in a BibTeX field."""

import re
import unicodedata
from functools import lru_cache

from anyascii import anyascii
from pylatexenc.latexencode import get_builtin_uni2latex_dict

# Beyond these, pylatexenc's commands need a package or another font encoding.
_IN_PLAIN_LATEX = re.compile(r"(?![«»ÐÞðþĄąĐđĘęĦħĮįŉŊŋŦŧŲų])[ -ſΑ-ω–—‘’“”†‡…€™ℓ←→∞≈≠≤≥]")
_COMMANDS = {
    code: text for code, text in get_builtin_uni2latex_dict().items() if _IN_PLAIN_LATEX.match(chr(code))
}
_OWN = {
    # BibTeX counts even escaped braces.
    "{": r"\textbraceleft",
    "}": r"\textbraceright",
    "|": r"\textbar",
    "`": r"\textasciigrave",
    # The text forms of these may come from a bitmap font, which publishers refuse.
    "†": r"\ensuremath{\dagger}",
    "‡": r"\ensuremath{\ddagger}",
    "§": r"\ensuremath{\mathsection}",
    # At the start of a row, these would be read as arguments of the line break before it.
    "[": "[",
    "]": "]",
    "*": "*",
}
_ESCAPES = {code: f"{{{text}}}" for code, text in (_COMMANDS | {ord(k): v for k, v in _OWN.items()}).items()}


def _spell_out(match: re.Match[str]) -> str:
    return match[0] if ord(match[0]) in _ESCAPES else anyascii(match[0])


def latin(text: str) -> str:
    """On one line, with other scripts and emoji spelt out, since pdfLaTeX has no fonts for them."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    spelt = re.sub(r"[^\s -~]", _spell_out, unicodedata.normalize("NFC", text))
    return re.sub(r"[\0-\x1f\x7f]", "", " ".join(spelt.split()))


@lru_cache(maxsize=4096)
def tex(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", latin(text).translate(_ESCAPES))
