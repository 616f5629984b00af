"""What is drawn on one page of a PDF: its words, the answers in its form, and its pictures."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from clinterm.formats.letters.fields import check_box
from clinterm.formats.letters.layout import Phrase
from clinterm.formats.letters.symbols import in_font, is_symbolic, raised

# PDFium puts a mark in place of a hyphen at the end of a line, and no line end after it.
_HYPHENS = "\x02\ufffe"
_WORD = re.compile(f"[^\\s{_HYPHENS}]+[{_HYPHENS}]?|[{_HYPHENS}]")
_ALREADY_SIGNS = "µ×÷¬®"  # in a Symbol font these come from PDFium, and are not codes
_AFTER_DIGIT = re.compile(r"(?<=\d)(?=\s{0,2}([-−]?\d\d?))")  # PDFium may add a line end
_FIELD_HEIGHT = 11.0  # points
_DIRECTIONS = 24  # in which text is told apart, such as a stamp across the page


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2


class DrawnPage:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._page, self._text = page, page.get_textpage()
        self._rules: list[Box] = []  # level lines, which may strike words out
        self._squares: list[Box] = []
        self._marks: list[Box] = []  # small shapes, which may tick a square
        self._has_symbols = self.has_ocr = self.has_pictures = False
        covered = 0.0
        for each in page.get_objects():
            if each.type == raw.FPDF_PAGEOBJ_TEXT:
                self._has_symbols |= is_symbolic(each.get_font().get_base_name())
                mode = raw.FPDFTextObj_GetTextRenderMode(each)
                self.has_ocr |= mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            elif each.type == raw.FPDF_PAGEOBJ_PATH:
                self._sort_shape(each, _bounds(each))
            elif each.type == raw.FPDF_PAGEOBJ_IMAGE:
                box, self.has_pictures = _bounds(each), True
                covered += box.width * box.height
        self.is_picture = 2 * covered > math.prod(page.get_size())

    def _sort_shape(self, path: pypdfium2.PdfObject, box: Box) -> None:
        if box.height < 2.5 < box.width:
            self._rules.append(box)
        elif min(box.width, box.height) > 3 and max(box.width, box.height) < 20:
            square = abs(box.width - box.height) < 1 and raw.FPDFPath_CountSegments(path) in (5, 6)
            (self._squares if square and box.width > 6 else self._marks).append(box)

    def words(self) -> list[list[Phrase]]:
        """The words in each direction of writing, each turned upright; the commonest first."""
        directions = defaultdict(list)
        for direction, word in self._typed():
            directions[direction].append(word)
        fields = list(self._annotations())
        directions[0] = self._with_boxes(self._unstruck(directions[0]), fields) + fields
        return sorted(directions.values(), key=len, reverse=True)

    def _typed(self) -> Iterator[tuple[int, Phrase]]:
        handle = self._text.raw
        codes = (raw.FPDFText_GetUnicode(handle, at) for at in range(self._text.count_chars()))
        text = "".join(chr(code) if 0 < code <= 0x10FFFF else "\ufffd" for code in codes)
        if self._has_symbols:
            text = "".join(map(self._in_its_font, text, range(len(text))))
        text = self._with_powers(in_font("", text))
        matrix, box = raw.FS_MATRIX(), raw.FS_RECTF()
        x, y = ctypes.c_double(), ctypes.c_double()
        for word in _WORD.finditer(text):
            first = word.start()
            raw.FPDFText_GetMatrix(handle, first, matrix)
            raw.FPDFText_GetCharOrigin(handle, first, x, y)
            raw.FPDFText_GetLooseCharBox(handle, word.end() - 1, box)
            turns = math.atan2(matrix.b, matrix.a) / math.tau
            turns += 0.5 * (raw.FPDFText_GetFontSize(handle, first) < 0)
            direction = round(turns * _DIRECTIONS) % _DIRECTIONS
            cos, sin = (f(direction * math.tau / _DIRECTIONS) for f in (math.cos, math.sin))
            shown = word[0][:-1] + "-" if word[0][-1] in _HYPHENS else word[0]
            if not shown.isascii():  # a character beyond 16 bits comes as two halves
                shown = shown.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            phrase = Phrase(
                shown,
                left=x.value * cos + y.value * sin,
                right=max(box.left * cos, box.right * cos) + max(box.bottom * sin, box.top * sin),
                baseline=y.value * cos - x.value * sin,
                height=max(
                    4, abs((box.top - box.bottom) * cos) + abs((box.right - box.left) * sin)
                ),
                drawn=first,
                spaced=text[first - 1 : first] == " " and self._is_typed(first - 1),
            )
            yield direction, phrase

    def _with_powers(self, text: str) -> str:
        characters = list(text)
        for found in _AFTER_DIGIT.finditer(text):
            base, (start, end) = found.start() - 1, found.span(1)
            if self._is_raised(start, base) and self._is_raised(end - 1, base):
                characters[start:end] = raised(found[1], text[base])
        return "".join(characters)

    def _is_raised(self, at: int, base: int) -> bool:
        """Whether a character is smaller than the one at `base`, and stands at its shoulder."""
        own, other = (Box(*self._text.get_charbox(x, loose=True)) for x in (at, base))
        return (
            own.height < 0.9 * other.height
            and other.bottom + 0.2 * other.height < own.bottom < other.top
            and other.left < own.left < other.right + other.height
        )

    def _is_typed(self, at: int) -> bool:
        """PDFium adds spaces of its own, even between two parts of a word."""
        return not raw.FPDFText_IsGenerated(self._text, at)

    def _in_its_font(self, character: str, at: int) -> str:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._text, at, name, len(name), None)
        font = "" if character in _ALREADY_SIGNS else name.value.decode("latin-1")
        return in_font(font, character)

    def _unstruck(self, words: list[Phrase]) -> list[Phrase]:
        struck: set[int] = set()
        for rule in self._rules:
            level = rule.centre[1]
            crossed = [
                x
                for x in words
                if 0.12 < (level - x.baseline) / x.height < 0.45
                and min(x.right, rule.right) - max(x.left, rule.left) > 0.6 * (x.right - x.left)
            ]
            # A line of a table or a form that runs through words also runs on past them.
            if crossed and rule.width < 2 * crossed[0].height + (
                max(x.right for x in crossed) - min(x.left for x in crossed)
            ):
                struck.update(x.drawn for x in crossed)
        for word, following in pairwise(words):  # close the gap, or it would pass for a table's
            if word.drawn in struck and 0 <= following.left - word.right < word.height:
                following.left = word.left
        return [word for word in words if word.drawn not in struck]

    def _with_boxes(self, words: list[Phrase], fields: list[Phrase]) -> list[Phrase]:
        """Word processors draw a check box as a square, with lines inside if it is ticked."""
        boxes: list[Phrase] = []
        for square in self._squares:
            taken = (((x.left + x.right) / 2, x.baseline + 2) for x in (*boxes, *fields, *words))
            if not any(square.holds(*point) for point in taken):
                ticked = any(square.holds(*mark.centre) for mark in self._marks)
                boxes.append(_placed(check_box(ticked), square))
        # With no tick on the page, squares may as well be bullets.
        return words + boxes if any(x.text == check_box(True) for x in boxes) else words

    def _annotations(self) -> Iterator[Phrase]:
        """What was filled in or typed onto the page. Lines drawn to strike out join the rules."""
        for index in range(raw.FPDFPage_GetAnnotCount(self._page)):
            annotation = raw.FPDFPage_GetAnnot(self._page, index)
            kind, rect = raw.FPDFAnnot_GetSubtype(annotation), raw.FS_RECTF()
            raw.FPDFAnnot_GetRect(annotation, rect)
            box = _spanned((rect.left, rect.right), (rect.bottom, rect.top))
            text = ""
            if raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                pass
            elif kind == raw.FPDF_ANNOT_WIDGET and self._page.formenv:
                text = _answer(self._page.formenv, annotation)
            elif kind == raw.FPDF_ANNOT_FREETEXT:
                text = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
            elif kind == raw.FPDF_ANNOT_STRIKEOUT:
                self._rules += _struck_lines(annotation)
            raw.FPDFPage_CloseAnnot(annotation)
            if lines := text.strip().splitlines():
                yield _placed("\n".join(lines), box)


def _bounds(shape: pypdfium2.PdfObject) -> Box:
    """On the page, though it may be drawn within another object."""
    bounds, outer = shape.get_bounds(), shape.container
    while outer:
        bounds, outer = outer.get_matrix().on_rect(*bounds), outer.container
    return Box(*bounds)


def _spanned(xs: tuple[float, ...], ys: tuple[float, ...]) -> Box:
    return Box(min(xs), min(ys), max(xs), max(ys))


def _placed(text: str, box: Box) -> Phrase:
    """In the middle of a box for one line, and at the top of a taller one."""
    middle = box.top - min(box.height, 2.2 * _FIELD_HEIGHT) / 2
    return Phrase(text, box.left, box.right, middle - 3, _FIELD_HEIGHT, -1, is_field=True)


def _struck_lines(annotation: Any) -> Iterator[Box]:
    quad = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        yield _spanned((quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4))


def _answer(form: Any, field: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return check_box(raw.FPDFAnnot_IsChecked(form, field))
    if kind in (raw.FPDF_FORMFIELD_PUSHBUTTON, raw.FPDF_FORMFIELD_SIGNATURE):
        return ""
    options = range(raw.FPDFAnnot_GetOptionCount(form, field))  # a list's value may be a code
    chosen = (n for n in options if raw.FPDFAnnot_IsOptionSelected(form, field, n))
    labels = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, field, n) for n in chosen)
    return labels or _string(raw.FPDFAnnot_GetFormFieldValue, form, field)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = (raw.FPDF_WCHAR * (size // 2))()
    getter(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16le", "replace")
