"""The text of a .docx as it prints, with tracked changes accepted, less comments and struck words.

The styles are most of the file, so they are parsed only if one of them could change the text.
"""

import functools
import posixpath
import re
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from clinterm.formats import limits
from clinterm.formats.letters.fields import Field, check_box
from clinterm.formats.letters.package import Look, attribute, inherited, local, parse, read
from clinterm.formats.letters.paragraphs import joined_parts, table_row
from clinterm.formats.letters.symbols import in_font, raised

_KINDS = ("header", "document", "footnotes", "endnotes", "footer")  # in the order of reading
_PART = re.compile(rf"word/({'|'.join(_KINDS)})\d*\.xml")
_SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "rPr", "tblPr", "tblGrid", "tcPr", "sectPr", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CONTROLS = ("checkBox", "ddList")
_STYLES = "word/styles.xml"
_UNSEEN = ("vanish", "strike", "dstrike")
_CHANGES_TEXT = (b'"Symbol', b'"Wingdings', b":vanish", b"strike", b"superscript")
_known_styles: dict[tuple[int, int], dict[str, Look]] = {}


def text_parts(names: list[str]) -> list[str]:
    """Empty if it is not a Word file."""
    found = [match for name in names if (match := _PART.fullmatch(name))]
    found.sort(key=lambda match: (_KINDS.index(match[1]), match[0]))
    return [match[0] for match in found] if any(x[1] == "document" for x in found) else []


def text_of(archive: ZipFile, parts: list[str], embedded: Callable[[str, bytes], str]) -> str:
    """`embedded` reads the HTML or RTF that report writers put whole into a document."""

    def chunk(part: str, element: Element) -> str:
        links = parse(archive, f"word/_rels/{posixpath.basename(part)}.rels")
        target = {x.get("Id"): x.attrib["Target"] for x in links}[attribute(element, "id")]
        name = posixpath.normpath(posixpath.join("/word", target))[1:]
        return embedded(name, read(archive, name))

    styles = _styles(archive)
    walks = {part: _Walk(functools.partial(chunk, part), styles) for part in parts}
    return joined_parts(
        (walk.paragraphs(parse(archive, part), 0) for part, walk in walks.items()),
        pictures=any(name.startswith("word/media/") for name in archive.namelist()),
    )


def _child(element: Element | None, *path: str) -> Element | None:
    for name in path:
        children, element = element, None
        for child in () if children is None else children:
            if local(child.tag) == name:
                element = child
                break
    return element


def _is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch) not in ("0", "false", "off")


def _look(properties: Element | None) -> Look:
    look: Look = {}
    for each in () if properties is None else properties:
        name = local(each.tag)
        if name in _UNSEEN:
            look[name] = _is_on(each)
        elif name == "vertAlign":
            look["raised"] = attribute(each) == "superscript"
        elif name == "rFonts" and attribute(each, "asciiTheme"):
            look["font"] = ""
        elif name == "rFonts" and (font := attribute(each, "ascii")):
            look["font"] = font
    return look


def _styles(archive: ZipFile) -> dict[str, Look]:
    """A clinic's letters share a few templates, so each set of styles is read once."""
    if _STYLES not in archive.namelist():
        return {}
    member = archive.getinfo(_STYLES)
    checksum = member.CRC, member.file_size
    if (known := _known_styles.get(checksum)) is None:
        if len(_known_styles) > 100:
            _known_styles.clear()
        known = _known_styles[checksum] = _read_styles(archive)
    return known


def _read_styles(archive: ZipFile) -> dict[str, Look]:
    data = read(archive, _STYLES)
    if not any(sign in data for sign in _CHANGES_TEXT):
        return {}
    styles = {attribute(x, "styleId") or "": x for x in parse(archive, _STYLES)}
    return inherited(
        {name: _look(_child(style, "rPr")) for name, style in styles.items()},
        {name: attribute(_child(style, "basedOn")) for name, style in styles.items()},
    )


class _Walk:
    def __init__(self, chunk: Callable[[Element], str], styles: dict[str, Look]) -> None:
        self.chunk, self.styles = chunk, styles
        self.fields: list[Field] = []  # those that are open
        self.replaced: Field | None = None  # the one whose stored result is being passed over

    def _style(self, element: Element, *path: str) -> Look:
        return self.styles.get(attribute(_child(element, *path)) or "", {}) if self.styles else {}

    def paragraphs(self, element: Element, depth: int) -> list[str]:
        """Those of a part, a cell or a text box."""
        done: list[str] = []
        line: list[str] = []
        self._add(element, depth, done, line, {})
        return [*done, "".join(line)] if line else done

    def _add(
        self, element: Element, depth: int, done: list[str], line: list[str], look: Look
    ) -> None:
        limits.check_nesting(depth)
        for child in element:
            name = local(child.tag)
            if name == "t":
                if not self.replaced:
                    text = in_font(look.get("font", ""), child.text or "")
                    line.append(raised(text, line) if look.get("raised") else text)
            elif name == "r":
                own = look | self._style(child, "rPr", "rStyle") | _look(_child(child, "rPr"))
                if any(map(own.get, _UNSEEN)):  # it is still walked, as it may end a field
                    self._add(child, depth + 1, [], [], own)
                else:
                    self._add(child, depth + 1, done, line, own)
            elif name in ("fldChar", "instrText"):
                line.append(self._field(child, look))
            elif name == "fldSimple" and (sign := Field([attribute(child, "instr") or ""]).shown()):
                line.append(sign)
            elif name in _SKIPPED:
                continue
            elif name == "p":
                self._add(child, depth + 1, done, line, self._style(child, "pPr", "pStyle"))
                self.replaced = None
                if _child(child, "pPr", "rPr", "del") is None:  # else it was joined to the next
                    done.append("".join(line))
                    line.clear()
            elif name in _CHARACTERS:
                line.append(_CHARACTERS[name])
            elif name == "tr":
                if _child(child, "trPr", "del") is None:
                    done += table_row(self.paragraphs(x, depth + 2) for x in _cells(child))
            elif name == "txbxContent":  # before the paragraph that anchors it, not inside
                done += self.paragraphs(child, depth + 1)
            elif name in ("sym", *_CONTROLS):
                line.append(_shown(name, child))
            elif name == "altChunk":
                done.append(self.chunk(child))
            elif len(child) and not _is_on(_child(child, "sdtPr", "showingPlcHdr")):
                self._add(child, depth + 1, done, line, look)

    def _field(self, mark: Element, look: Look) -> str:
        """Follow a field through its marks, and give what it shows at each of them."""
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            self.fields.append(Field())
            form = _child(mark, "ffData")
            controls = () if form is None else form
            shown = [_shown(local(x.tag), x) for x in controls if local(x.tag) in _CONTROLS]
            self.replaced = self.fields[-1] if shown else self.replaced
            return "".join(shown)
        if not self.fields:
            return ""
        field = self.fields.pop() if kind == "end" else self.fields[-1]
        if kind is None:
            field.instruction.append(mark.text or "")
            field.font = look.get("font", "")
        elif field is self.replaced:
            self.replaced = None if kind == "end" else field
        elif sign := field.shown():
            self.replaced = None if kind == "end" else field
            return sign
        return ""


def _cells(row: Element) -> Iterator[Element]:
    """A cell may be wrapped in a content control."""
    return (child for child in row if local(child.tag) in ("tc", "sdt", "customXml"))


def _shown(name: str, element: Element) -> str:
    """What a symbol or a form field shows."""
    if name == "sym":
        code = int(attribute(element, "char") or "20", 16)
        return in_font(attribute(element, "font") or "", chr(code))
    chosen = _child(element, "checked" if name == "checkBox" else "result")
    chosen = _child(element, "default") if chosen is None else chosen
    if name == "checkBox":
        return check_box(_is_on(chosen))
    entries = [attribute(each) or "" for each in element if local(each.tag) == "listEntry"]
    return "".join(entries[int(attribute(chosen) or 0) :][:1])
