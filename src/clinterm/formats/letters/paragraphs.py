"""From a word processor's paragraphs and tables to plain text, as its author would type it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from clinterm.formats.limits import IMAGE_ONLY, Unreadable

_FULL_LINE = range(50, 136)  # the lengths at which `text.sentences` takes a line to be wrapped


def table_row(cells: Iterable[list[str]]) -> list[str]:
    """A line with tabs between the cells, unless they hold paragraphs: then it is only layout."""
    filled = [[each.strip() for each in cell if each.strip()] for cell in cells]
    if any(len(cell) > 1 for cell in filled):
        return [paragraph for cell in filled for paragraph in cell]
    return ["\t".join(map("".join, filled)).rstrip()]


@dataclass
class Story:
    """The body, a header, a footer, a footnote or a text box."""

    done: list[str] = field(default_factory=list)
    line: list[str] = field(default_factory=list)
    cells: list[list[str]] = field(default_factory=list)  # of the open row
    cell: list[str] = field(default_factory=list)

    def end_paragraph(self, in_table: bool) -> None:
        # A character beyond 16 bits comes as two halves.
        text = "".join(self.line).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if in_table:
            self.cell.append(text)
        else:
            self.end_row()
            self.done.append(text)
        self.line = []

    def end_cell(self) -> None:
        self.end_paragraph(True)
        self.cells.append(self.cell)
        self.cell = []

    def end_row(self) -> None:
        if self.cells or self.cell:
            self.done += table_row([*self.cells, self.cell])
            self.cells, self.cell = [], []


def joined_parts(parts: Iterable[Iterable[str]], *, pictures: bool) -> str:
    """From the paragraphs of the headers, the body and so on. Headers that are alike count once."""
    text = "\n\n".join(dict.fromkeys(filter(str.strip, map(_as_text, parts))))
    if pictures and not text:
        raise Unreadable(IMAGE_ONLY)
    return text


def _as_text(paragraphs: Iterable[str]) -> str:
    """A line for each paragraph, and a blank one after any whose end could pass for a wrap."""
    listed, lines = list(paragraphs), []
    for at, paragraph in enumerate(listed):
        lines.append(paragraph)
        if _looks_wrapped(paragraph.strip(), listed[at + 1 : at + 3]):
            lines.append("")
    return "\n".join(lines).strip("\n")


def _looks_wrapped(paragraph: str, ahead: list[str]) -> bool:
    """Blank lines end lists and sections, so one is added only where prose seems to run on."""
    if not paragraph or paragraph[-1] in ".!?:" or not any("." in each for each in ahead):
        return False
    first = ahead[0].lstrip()[:1]
    if first.islower():
        # After a full line it is a wrap indeed, pasted from a system that wraps by hand.
        return len(paragraph) not in _FULL_LINE and not paragraph[0].islower()
    return first.isalpha() and len(paragraph) in _FULL_LINE and ":" not in ahead[0][:30]
