"""The text of a web page as a browser shows it."""

import re
from html.parser import HTMLParser

from clinterm.formats import limits
from clinterm.formats.decoding import decode
from clinterm.formats.letters.fields import check_box
from clinterm.formats.letters.paragraphs import joined_parts, table_row
from clinterm.formats.letters.symbols import in_font, raised

_BLOCK = re.compile(
    r"p|div|h[1-6]|li|[uod]l|d[td]|table|caption|pre|blockquote|hr|address|section|article|aside"
    r"|header|footer|main|nav|form|fieldset|legend|figure|figcaption|details|summary|center|body"
)
_UNSEEN = ("script", "style", "title", "template", "del", "s", "strike", "xml")
_HIDING = re.compile(r"display\s*:\s*none|line-through", re.IGNORECASE)
_FONT = re.compile(r"(?<![\w-])font-family\s*:([^;]*)", re.IGNORECASE)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.done: list[str] = []  # the paragraphs of the page, or of the open cell
        self.line: list[str] = []
        self.tables: list[tuple[list[str], list[list[str]]]] = []  # what holds each, and its row
        self.unseen: list[str] = []  # the element that hides its text, once for each level
        self.fonts = [""]  # one for each open span
        self.options: list[list[str]] | None = None  # of an open drop-down list
        self.chosen = 0
        self.preformatted = self.pictures = self.is_raised = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if self.unseen:
            self.unseen += [tag] * (tag == self.unseen[0])
            return
        # An element whose end tag may be left out is not hidden, or the rest would be lost.
        hidden = "hidden" in given or _HIDING.search(given.get("style") or "")
        if tag in _UNSEEN or (hidden and tag in ("div", "span", "table", "section")):
            self.unseen = [tag]
        elif tag in ("span", "font"):
            styled = _FONT.search(given.get("style") or "")
            self.fonts.append(styled[1] if styled else given.get("face") or self.fonts[-1])
        elif tag in ("input", "select", "option"):
            self.start_control(tag, given)
        elif tag == "sup":
            self.is_raised = True
        elif tag == "br":
            self.line.append("\n")
        elif tag in ("td", "th") and self.tables:
            self.end_paragraph()
            self.done = []
            self.tables[-1][1].append(self.done)
        elif tag == "tr":
            self.end_row()
        elif _BLOCK.fullmatch(tag):
            self.end_paragraph()
            self.preformatted |= tag == "pre"
            if tag == "table":
                self.tables.append((self.done, []))
                limits.check_nesting(len(self.tables))
        self.pictures |= tag == "img"

    def start_control(self, tag: str, given: dict[str, str | None]) -> None:
        kind = (given.get("type") or "text").lower()
        if tag == "select":
            self.options, self.chosen = [], 0
        elif tag == "option" and self.options is not None:
            self.chosen = len(self.options) if "selected" in given else self.chosen
            self.options.append([])
        elif kind in ("checkbox", "radio"):
            self.line.append(f" {check_box('checked' in given)} ")
        elif tag == "input" and kind in ("text", "number", "date"):
            self.line.append(f" {given.get('value') or ''} ")

    def handle_endtag(self, tag: str) -> None:
        if self.unseen:
            if tag == self.unseen[0]:
                self.unseen.pop()
        elif tag in ("span", "font"):
            del self.fonts[max(1, len(self.fonts) - 1) :]
        elif tag == "sup":
            self.is_raised = False
        elif tag == "select" and self.options is not None:
            self.line += [" ", *self.options[self.chosen], " "] if self.options else []
            self.options = None
        elif tag in ("tr", "table") and self.tables:
            self.end_row()
            if tag == "table":
                self.tables.pop()
        elif _BLOCK.fullmatch(tag):
            self.end_paragraph()
            self.preformatted &= tag != "pre"

    def handle_data(self, data: str) -> None:
        if not self.unseen:
            text = data if self.preformatted else re.sub(r"\s+", " ", data)
            text = raised(text, self.line) if self.is_raised else text
            (self.options[-1] if self.options else self.line).append(in_font(self.fonts[-1], text))

    def end_paragraph(self) -> None:
        text, self.line = "".join(self.line), []
        if not self.preformatted:
            text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
        if text.strip():
            self.done.append(text.strip())

    def end_row(self) -> None:
        self.end_paragraph()
        if self.tables:
            self.done, cells = self.tables[-1]
            self.done += table_row(cells) if cells else []
            cells.clear()


def html_text(data: bytes) -> str:
    return page_text(decode(data))


def page_text(markup: str) -> str:
    page = _Page()
    page.feed(markup)
    page.close()
    while page.tables:
        page.end_row()
        page.tables.pop()
    page.end_paragraph()
    return joined_parts([page.done], pictures=page.pictures)
