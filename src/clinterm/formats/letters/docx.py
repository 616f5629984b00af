"""The text of a .docx as it prints, with tracked changes accepted and without comments.

Only the parts that hold text are parsed. Libraries parse the styles too, which is most of the file.
"""

import functools
import posixpath
import re
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from clinterm.formats import limits
from clinterm.formats.letters.package import attribute, local, parse, read
from clinterm.formats.letters.paragraphs import joined_parts, table_row
from clinterm.formats.letters.symbols import symbols

_KINDS = ("header", "document", "footnotes", "endnotes", "footer")  # in the order of reading
_PART = re.compile(rf"word/({'|'.join(_KINDS)})\d*\.xml")
_SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "tblPr", "tblGrid", "tcPr", "sectPr", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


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

    return joined_parts(
        (_Walk(functools.partial(chunk, x)).paragraphs(parse(archive, x), 0) for x in parts),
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


class _Walk:
    def __init__(self, chunk: Callable[[Element], str]) -> None:
        self.chunk = chunk

    def paragraphs(self, element: Element, depth: int) -> list[str]:
        """Those of a part, a cell or a text box."""
        done: list[str] = []
        line: list[str] = []
        self._add(element, depth, done, line)
        return [*done, "".join(line)] if line else done

    def _add(self, element: Element, depth: int, done: list[str], line: list[str]) -> None:
        limits.check_nesting(depth)
        for child in element:
            name = local(child.tag)
            if name == "t":
                line.append(child.text or "")
            elif name == "r":
                self._add(child, depth + 1, done, line)
            elif name == "rPr":  # it comes first in its run
                if _is_on(_child(child, "vanish")):
                    return
            elif name in _SKIPPED:
                continue
            elif name == "p":
                self._add(child, depth + 1, done, line)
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
            elif name in ("sym", "checkBox", "ddList"):
                line.append(_shown(name, child))
            elif name == "altChunk":
                done.append(self.chunk(child))
            elif len(child) and not _is_on(_child(child, "sdtPr", "showingPlcHdr")):
                self._add(child, depth + 1, done, line)


def _cells(row: Element) -> Iterator[Element]:
    """A cell may be wrapped in a content control."""
    return (child for child in row if local(child.tag) in ("tc", "sdt", "customXml"))


def _shown(name: str, element: Element) -> str:
    """What a symbol or a form field shows."""
    if name == "sym":
        code = int(attribute(element, "char") or "20", 16) & 0xFF
        return symbols(attribute(element, "font") or "", bytes([code]))
    chosen = _child(element, "checked" if name == "checkBox" else "result")
    chosen = _child(element, "default") if chosen is None else chosen
    if name == "checkBox":
        return "☒" if _is_on(chosen) else "☐"
    entries = [attribute(each) or "" for each in element if local(each.tag) == "listEntry"]
    return "".join(entries[int(attribute(chosen) or 0) :][:1])
