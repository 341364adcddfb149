"""Any text as LaTeX that pdfLaTeX compiles with no packages, in a document or in a BibTeX field."""

import re
import unicodedata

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
    # At the start of a row, these would be read as arguments of the line break before it.
    "[": "[",
    "]": "]",
    "*": "*",
}
_ESCAPES = {code: f"{{{text}}}" for code, text in (_COMMANDS | {ord(k): v for k, v in _OWN.items()}).items()}


def _spell_out(match: re.Match[str]) -> str:
    return match[0] if ord(match[0]) in _ESCAPES else anyascii(match[0])


def tex(text: str) -> str:
    """Other scripts and emoji are spelt out in Latin letters, since pdfLaTeX has no fonts for them."""
    latin = re.sub(r"[^\s -~]", _spell_out, unicodedata.normalize("NFC", text))
    printable = "".join(c for c in " ".join(latin.split()) if c >= " " and c != "\x7f")
    return re.sub(r"-(?=-)", "-{}", printable.translate(_ESCAPES))
