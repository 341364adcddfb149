"""How a sheet fits the page of an article whose class we do not know. Widths are in em of the table's font.

Figures keep their width, and the columns of text share the rest of the line and wrap. Only a table that is
still too wide is scaled down. One that is too long continues in further floats, since a longtable fails in
two columns.
"""

from dataclasses import dataclass
from itertools import compress, islice

from django.utils.functional import cached_property

from leaderboard.services.literature.figures import decimals_in

from .legend import Footnote, legend, lettered_footnotes, symbols
from .sheet import Sheet
from .text_size import height, pieces, widest_word, width, wrap

# A column of a two-column article, and the text of a one-column one.
COLUMN_WIDTH, PAGE_WIDTH = 26.5, 40.5
PAGE_LINES = 52
COLUMN_GAP = 0.7
# What a column of text gets before it wraps, and the share of that which will do if it avoids scaling.
METHOD_WIDTH, TEXT_WIDTH = 11.0, 6.5
TIGHTEST = 0.8
# Leaves room for an author's name, where a style cites by author and year.
NARROWEST_METHOD = 8.0
# Keeps “# words” on one line.
HEADING_WIDTH = 4.0


def _heading_lines(heading: str, room: float) -> list[str]:
    words = (piece for word in heading.split() for piece in pieces(word, max(room, METHOD_WIDTH)))
    return wrap(" ".join(words), max(room, HEADING_WIDTH))


@dataclass(frozen=True)
class Plan:
    sheet: Sheet

    @cached_property
    def footnotes(self) -> list[dict[str, Footnote]]:
        return lettered_footnotes(self.sheet)

    @cached_property
    def marks(self) -> list[str]:
        """What follows each line's name as a superscript."""
        pairs = zip(self.sheet.lines, self.footnotes, strict=True)
        return [",".join(notes) + symbols(line) for line, notes in pairs]

    @cached_property
    def decimals(self) -> list[int]:
        """The most that each column of figures has."""
        return [max(map(decimals_in, texts), default=0) for texts in self._figure_texts]

    @cached_property
    def _figure_texts(self) -> list[set[str]]:
        return [{cell.text for cell in column} for column in self.sheet.figure_columns]

    @cached_property
    def groups(self) -> list[tuple[list[str], list[list[str]], float]]:
        """For each group of figures: the lines of its title, those of each heading, and its width."""
        digits = (
            max((width(text + "0" * (decimals - decimals_in(text))) for text in texts), default=0)
            for texts, decimals in zip(self._figure_texts, self.decimals, strict=True)
        )
        groups = []
        for title, names in self.sheet.groups:
            columns = list(zip(names, islice(digits, len(names)), strict=True))
            headings = [_heading_lines(name, room) for name, room in columns]
            room = sum(
                max(figures, *map(width, lines)) + COLUMN_GAP
                for (_, figures), lines in zip(columns, headings, strict=True)
            )
            lines = _heading_lines(title, room)
            groups.append((lines, headings, max([room, *map(width, lines)]) + COLUMN_GAP))
        return groups

    @cached_property
    def natural_widths(self) -> list[float]:
        """Of the method and each other column of text, unwrapped and with citations by number."""
        methods = (
            width(line.row.method + marks + " [00]" * len(line.row.refs))
            for line, marks in zip(self.sheet.lines, self.marks, strict=True)
        )
        others = (
            max([widest_word(it.heading), *map(width, set(it.values))]) for it in self.sheet.text_columns
        )
        return [max([NARROWEST_METHOD, *methods]), *others]

    @cached_property
    def wraps(self) -> list[bool]:
        """The method always may, since a citation's length depends on the style."""
        return [True, *(natural > TEXT_WIDTH for natural in self.natural_widths[1:])]

    @cached_property
    def fixed_width(self) -> float:
        """All but the columns that wrap."""
        texts = sum(self.natural_widths) - sum(compress(self.natural_widths, self.wraps))
        return texts + COLUMN_GAP * (len(self.wraps) - 1) + sum(room for *_, room in self.groups)

    @cached_property
    def _usual_widths(self) -> list[float]:
        method, *others = self.natural_widths
        return [min(method, METHOD_WIDTH), *(min(natural, TEXT_WIDTH) for natural in others)]

    @cached_property
    def _squeeze(self) -> float:
        """The share of their usual width that a page leaves the columns that wrap."""
        return (PAGE_WIDTH - self.fixed_width) / sum(compress(self._usual_widths, self.wraps))

    @property
    def needs_scaling(self) -> bool:
        return self._squeeze < TIGHTEST

    @cached_property
    def least_widths(self) -> list[float]:
        squeeze = 1 if self.needs_scaling else min(1, self._squeeze)
        return [
            it * squeeze if wraps else it for it, wraps in zip(self._usual_widths, self.wraps, strict=True)
        ]

    @cached_property
    def least_room(self) -> float:
        """What the columns that wrap need together. They share any room in the same proportions."""
        return sum(compress(self.least_widths, self.wraps))

    @cached_property
    def fits_a_column(self) -> bool:
        """Without wrapping."""
        return self.fixed_width + sum(compress(self.natural_widths, self.wraps)) <= COLUMN_WIDTH

    @property
    def _line_width(self) -> float:
        return COLUMN_WIDTH if self.fits_a_column else PAGE_WIDTH

    def _heights(self) -> list[int]:
        """Of each line at its tallest: on the narrowest page, with citations by author and year."""
        stretch = max(1, (self._line_width - self.fixed_width) / self.least_room)
        short = {paper.key: paper.short for paper in self.sheet.references}
        methods = [
            " ".join([line.row.method + marks, *[short[paper.key] for paper in line.row.refs]])
            for line, marks in zip(self.sheet.lines, self.marks, strict=True)
        ]
        columns = zip(
            [methods, *(it.values for it in self.sheet.text_columns)], self.least_widths, strict=True
        )
        heights = ([height(text, least * stretch) for text in texts] for texts, least in columns)
        return list(map(max, zip(*heights, strict=True)))

    def floats(self) -> list[range]:
        """The lines of each float: as few floats as will do, and of much the same length."""
        sheet, room = self.sheet, self._line_width
        head = max(len(title) + max(map(len, headings)) for title, headings, _ in self.groups)
        # A caption has a larger font, and rules and skips take some four lines.
        frame = head + 4 + 1.3 * height(f"Table 1: {sheet.title}, as of a day in some year [0].", room / 1.2)
        free = max(10, PAGE_LINES - frame - height(" ".join(legend(sheet, sheet.lines)), room))
        heights = self._heights()
        fewest = self._split(heights, free)
        evener = (self._split(heights, free * share / 10) for share in range(6, 10) if 1 < len(fewest) < 5)
        return next((split for split in evener if len(split) == len(fewest)), fewest)

    def _split(self, heights: list[int], free: float) -> list[range]:
        starts, used, printed = [0], 0.0, set[str]()
        for number, notes in enumerate(self.footnotes):
            if used and used + heights[number] + self._room_for(notes, printed) > free:
                starts.append(number)
                used, printed = 0, set()
            used += heights[number] + self._room_for(notes, printed)
            printed.update(notes)
        return list(map(range, starts, [*starts[1:], len(heights)]))

    def _room_for(self, notes: dict[str, Footnote], printed: set[str]) -> float:
        """The lines that those of the notes take whose letters have not been printed."""
        new = [note for letter, note in notes.items() if letter not in printed]
        texts = (" ".join(["a", note.text, *(paper.short for paper in note.papers)]) for note in new)
        return sum(map(width, texts)) / self._line_width if new else 0
