"""The text of a web page as a browser shows it."""

import re
from html.parser import HTMLParser

from clinterm.formats import limits
from clinterm.formats.decoding import decode
from clinterm.formats.letters.paragraphs import joined_parts, table_row

_BLOCK = re.compile(
    r"p|div|h[1-6]|li|[uod]l|d[td]|table|caption|pre|blockquote|hr|address|section|article|aside"
    r"|header|footer|main|nav|form|fieldset|legend|figure|figcaption|details|summary|center|body"
)
_UNSEEN = ("script", "style", "title", "template", "del", "xml")
_HIDING = re.compile(r"display\s*:\s*none", re.IGNORECASE)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.done: list[str] = []  # the paragraphs of the page, or of the open cell
        self.line: list[str] = []
        self.tables: list[tuple[list[str], list[list[str]]]] = []  # what holds each, and its row
        self.unseen: list[str] = []  # the element that hides its text, once for each level
        self.preformatted = self.pictures = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if self.unseen:
            self.unseen += [tag] * (tag == self.unseen[0])
            return
        # An element whose end tag may be left out is not hidden, or the rest would be lost.
        hidden = "hidden" in given or _HIDING.search(given.get("style") or "")
        if tag in _UNSEEN or (hidden and tag in ("div", "span", "table", "section")):
            self.unseen = [tag]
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

    def handle_endtag(self, tag: str) -> None:
        if self.unseen:
            if tag == self.unseen[0]:
                self.unseen.pop()
        elif tag in ("tr", "table") and self.tables:
            self.end_row()
            if tag == "table":
                self.tables.pop()
        elif _BLOCK.fullmatch(tag):
            self.end_paragraph()
            self.preformatted &= tag != "pre"

    def handle_data(self, data: str) -> None:
        if not self.unseen:
            self.line.append(data if self.preformatted else re.sub(r"\s+", " ", data))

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
    page = _Page()
    page.feed(decode(data))
    page.close()
    while page.tables:
        page.end_row()
        page.tables.pop()
    page.end_paragraph()
    return joined_parts([page.done], pictures=page.pictures)
