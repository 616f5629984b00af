"""The structures of a binary Word file, under the names that [MS-DOC] gives them.

The text is stored in pieces. The properties of its characters and paragraphs are stored apart, by
their places in the file. Word 6 and 95 have the same structures, with narrower fields.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from struct import unpack_from
from typing import NamedTuple

from clinterm.formats.letters.fields import Field
from clinterm.formats.letters.symbols import ENCODINGS

Properties = dict[str, int]

# The properties that change what is read: each one's code (a "sprm") in Word 97, and in Word 6.
_SPRMS = {
    "deleted": (0x0800, 65),
    "struck": (0x0837, 87),
    "doubly struck": (0x2A53, None),
    "hidden": (0x083C, 92),
    "position": (0x2A48, 104),
    "font": (0x4A4F, 93),
    "symbol": (0x6A09, 74),
    "data": (0x6A03, 68),
    "character style": (0x4A30, 80),
    "in table": (0x2416, 24),
    "row end": (0x2417, 25),
    "stored apart": (0x6646, None),
}
_NAMES = {code: name for name, codes in _SPRMS.items() for code in codes}
_SIZES = (1, 1, 2, 4, 2, 2, None, 3)  # of an operand, by its sprm's top bits; None if it tells
_OLD_SIZES: dict[int, int | None] = {
    **dict.fromkeys(range(2, 119), 2),
    **dict.fromkeys((*range(4, 15), 24, 25, 29, 37, 44, 50, 51, 65, 66, 67, 71, 75), 1),
    **dict.fromkeys((*range(85, 93), 94, 98, 100, 102, 104, 117, 118), 1),
    **dict.fromkeys((3, 12, 15, 23, 68, 74, 81, 82, 103, 105, 106, 108), None),
    **{20: 4, 52: 0, 70: 4, 73: 3, 83: 0, 95: 3},
}
_TABLE_DEFINITION = 0xD608  # the one sprm whose size takes two bytes
_STYLES, _HEADERS, _CHARACTER_PAGES, _PARAGRAPH_PAGES, _FONTS, _PIECES = 1, 11, 12, 13, 15, 33
_PAGE = 512


def number(data: bytes, at: int, size: int = 2) -> int:
    return int.from_bytes(data[at : at + size], "little")


class Font(NamedTuple):
    name: str = ""
    encoding: str = "cp1252"


class Piece(NamedTuple):
    start: int  # counted in characters of the text
    end: int
    place: int  # counted in bytes of the file
    width: int  # bytes to a character
    properties: Properties


class Stretches:
    """Properties, by the stretch of the file to which they apply."""

    def __init__(self, stretches: list[tuple[int, int, Properties]]) -> None:
        self.stretches = sorted(stretches, key=lambda each: each[0])
        self.starts = [start for start, _, _ in self.stretches]

    def at(self, place: int) -> tuple[Properties, int]:
        """The properties at a place, and where they end."""
        after = bisect_right(self.starts, place)
        if after and place < self.stretches[after - 1][1]:
            return self.stretches[after - 1][2], self.stretches[after - 1][1]
        return {}, self.starts[after] if after < len(self.starts) else 1 << 32


class WordFile:
    def __init__(self, main: bytes, table: bytes, data: bytes) -> None:
        self.main, self.data = main, data
        self.old = number(main, 2) < 0xC0  # Word 6 or 95, which has one stream
        self.table = main if self.old else table
        # The text holds each kind of story in turn: the body, footnotes, headers and so on.
        self.lengths = unpack_from("<8I", main, 0x34 if self.old else 0x4C)
        self.fonts, self.styles = list(self._fonts()), list(self._styles())
        self.characters = Stretches(list(self._stretches(_CHARACTER_PAGES)))
        self.paragraphs = Stretches(list(self._stretches(_PARAGRAPH_PAGES)))
        self.pieces = list(self._pieces())

    def _structure(self, index: int) -> bytes:
        place, size = unpack_from("<II", self.main, (0x58 if self.old else 0x9A) + 8 * index)
        return self.table[place : place + size]

    def header_edges(self) -> tuple[int, ...]:
        """Where each header and footer starts, from the start of the first."""
        edges = self._structure(_HEADERS)
        return unpack_from(f"<{max(0, len(edges) // 4 - 1)}I", edges)

    def _properties(self, sprms: bytes) -> Properties:
        found, at = {}, 0
        while at + 1 < len(sprms):
            code = sprms[at] if self.old else number(sprms, at)
            if self.old and code not in _OLD_SIZES:
                break
            at += 1 if self.old else 2
            size = _OLD_SIZES[code] if self.old else _SIZES[code >> 13]
            if size is None:
                size = number(sprms, at, 2 if code == _TABLE_DEFINITION else 1)
                at += 1
            if code in _NAMES and (self.old or code > 0xFF):
                found[_NAMES[code]] = number(sprms, at, size)
            at += size
        return found

    def _pieces(self) -> Iterator[Piece]:
        clx, at, shared = self._structure(_PIECES), 0, []
        if not clx:
            yield Piece(0, sum(self.lengths), number(self.main, 0x18, 4), 1, {})
            return
        while clx[at] == 1:
            size = number(clx, at + 1)
            shared.append(self._properties(clx[at + 3 : at + 3 + size]))
            at += 3 + size
        count = number(clx, at + 1, 4) // 12
        edges = unpack_from(f"<{count + 1}I", clx, at + 5)
        for index, (start, end) in enumerate(pairwise(edges)):
            place, prm = unpack_from("<IH", clx, at + 5 + 4 * len(edges) + 8 * index + 2)
            name = _NAMES.get((prm & 0xFF) >> 1)
            properties = shared[prm >> 1] if prm & 1 else {name: prm >> 8} if name else {}
            narrow = place & 1 << 30
            place = (place - narrow) // 2 if narrow else place
            yield Piece(start, end, place, 1 if narrow or self.old else 2, properties)

    def _stretches(self, kind: int) -> Iterator[tuple[int, int, Properties]]:
        index, width = self._structure(kind), 2 if self.old else 4
        count = max(0, len(index) - 4) // (4 + width)
        pages = [number(index, 4 * (count + 1) + width * n, width) for n in range(count)]
        if self.old and pages:  # its index may stop short, and the other pages then follow
            total = number(self.main, 0x18E if kind == _CHARACTER_PAGES else 0x190)
            pages += range(pages[-1] + 1, pages[-1] + 1 + total - count)
        step = 1 if kind == _CHARACTER_PAGES else 7 if self.old else 13
        for page in (self.main[n * _PAGE : (n + 1) * _PAGE] for n in dict.fromkeys(pages)):
            edges = unpack_from(f"<{page[-1] + 1}I", page)
            for n, (start, end) in enumerate(pairwise(edges)):
                if not (at := 2 * page[4 * len(edges) + step * n]):
                    continue
                if kind == _CHARACTER_PAGES:
                    yield start, end, self._properties(page[at + 1 : at + 1 + page[at]])
                else:
                    yield start, end, self._paragraph(page, at)

    def _paragraph(self, page: bytes, at: int) -> Properties:
        if self.old or page[at]:
            stored = page[at + 1 : at + 2 * page[at] + self.old]
        else:
            stored = page[at + 2 : at + 2 + 2 * page[at + 1]]
        found = {"paragraph style": number(stored, 0)} | self._properties(stored[2:])
        if (place := found.get("stored apart")) is not None:
            found |= self._properties(self.data[place + 2 : place + 2 + number(self.data, place)])
        return found

    def _fonts(self) -> Iterator[Font]:
        table, at = self._structure(_FONTS), 2 if self.old else 4
        while at + 5 < len(table):
            font = table[at + 1 : at + 1 + table[at]]
            name = (
                font[5:].decode("latin-1") if self.old else font[39:].decode("utf-16le", "ignore")
            )
            encoding = ENCODINGS.get(number(font, 3, 1)) if self.old else None
            yield Font(name.partition("\0")[0], encoding or "cp1252")
            at += 1 + table[at]

    def _styles(self) -> Iterator[tuple[int, Properties]]:
        """The style that each is based on, and its own properties of characters."""
        sheet = self._structure(_STYLES)
        at, fixed, width = 2 + number(sheet, 0), number(sheet, 4), 1 if self.old else 2
        for _ in range(number(sheet, 2)):
            style = sheet[at + 2 : at + 2 + number(sheet, at)]
            at += 2 + len(style)
            base, kind = divmod(number(style, 2), 16)
            place = fixed + width * (number(style, fixed, width) + 2)  # past its name
            if kind == 1:  # a paragraph's style has the paragraph's properties first
                place += place % 2
                place += 2 + number(style, place)
            place += place % 2
            sprms = style[place + 2 : place + 2 + number(style, place)]
            yield base, self._properties(sprms) if kind in (1, 2) else {}

    def style(self, index: int | None, depth: int = 0) -> Properties:
        if index is None or index >= len(self.styles) or depth > 20:
            return {}
        base, own = self.styles[index]
        return applied(self.style(base, depth + 1), own)

    def font(self, index: int | None) -> Font:
        return self.fonts[index] if index is not None and index < len(self.fonts) else Font()

    def fill_form_field(self, field: Field, place: int) -> None:
        """Give a check box or a drop-down list the state that is stored for it (FFData)."""
        data, at = self.data, place + number(self.data, place + 4)
        kind, field.choice = data[at + 4] & 3, data[at + 4] >> 2 & 31
        at += 14 + 2 * number(data, at + 10)  # past its name
        field.default = number(data, at)
        at += 2
        for _ in range(5):  # its format, two help texts and two macros
            at += 4 + 2 * number(data, at)
        count, at = number(data, at + 2) if kind == 2 else 0, at + 6
        for _ in range(count):
            end = at + 2 + 2 * number(data, at)
            field.entries.append(data[at + 2 : end].decode("utf-16le", "replace"))
            at = end


def applied(style: Properties, own: Properties) -> Properties:
    """A switch may say "as in the style" (128) or "the opposite of the style" (129)."""
    relative = {
        name: style.get(name, 0) ^ (own[name] - 128)
        for name in ("struck", "hidden", "deleted", "doubly struck")
        if own.get(name, 0) >= 128
    }
    return style | own | relative
