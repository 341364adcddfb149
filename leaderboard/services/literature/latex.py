"""The LaTeX of a BibTeX field as plain Unicode text."""

import html
import re
import unicodedata
from typing import NoReturn

from django.core.exceptions import ValidationError
from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

# Crossref's titles carry these.
HTML_TAG = re.compile(r"</?(i|b|em|strong|sub|sup|scp|tt|mml:\w+)( [^<>]*)?>")
# DBLP and Springer write a character by its number.
NUMBERED_CHARACTER = re.compile(r"\\unicode\s*\{(\d{1,7}|x[0-9a-fA-F]{1,6})\}")
EMPTY_ACCENT = re.compile(r"\\([~^])\{\}")

# What pylatexenc lacks: commands that stand for text, and commands that only style the text after them.
SYMBOLS = {
    "textbar": "|",
    "textless": "<",
    "textgreater": ">",
    "textunderscore": "_",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textasciicircum": "^",
    "textquotedbl": '"',
    "textellipsis": "…",
    "slash": "/",
    "hyphen": "-",
    "-": "",
    "LaTeX": "LaTeX",
    "TeX": "TeX",
    "BibTeX": "BibTeX",
}
STYLES = """bf it em sc rm sf tt sl cal bfseries itshape scshape rmfamily sffamily ttfamily upshape normalfont
    small texttt textsf textup textmd textnormal textsuperscript textsubscript mbox hbox boldsymbol bm
    operatorname enquote mkbibquote mkbibemph NoCaseChange relax protect xspace ignorespaces
    allowbreak @ / t"""


def _refuse_command(node: object, macroname: str) -> NoReturn:
    raise ValidationError(f"The LaTeX command \\{macroname} is unknown here. Write its text plainly.")


def _converter() -> LatexNodes2Text:
    context = get_default_latex_context_db()
    macros = [
        *(MacroTextSpec(name, text) for name, text in SYMBOLS.items()),
        *(MacroTextSpec(name, discard=False) for name in STYLES.split()),
    ]
    context.add_context_category("bibliographies", macros=macros, prepend=True)
    # By default an unknown command vanishes, and with it the text that it stands for.
    context.set_unknown_macro_spec(MacroTextSpec("", _refuse_command))
    return LatexNodes2Text(context)


CONVERTER = _converter()


def plain(latex: str) -> str:
    """The text that LaTeX would print. Raises ValidationError rather than lose any of it."""
    text = NUMBERED_CHARACTER.sub(r"&#\1;", HTML_TAG.sub("", latex))
    text = re.sub(r"\\?(&#?\w+;)", lambda entity: html.unescape(entity[1]), text)
    text = EMPTY_ACCENT.sub(lambda sign: r"{\textasciitilde}" if sign[1] == "~" else "^", text)
    # People leave these unescaped; LaTeX would take them for a comment, a column break and a formula.
    special = "%&$" if len(re.findall(r"(?<!\\)\$", text)) % 2 else "%&"
    try:
        text = CONVERTER.latex_to_text(re.sub(rf"(?<!\\)([{special}])", r"\\\1", text))
    except (LookupError, TypeError, AttributeError, RecursionError) as error:  # A command lacks arguments.
        raise ValidationError(
            f"The LaTeX in “{latex[:60]}” cannot be read. Write it as plain text."
        ) from error
    return " ".join(unicodedata.normalize("NFC", text).split())
