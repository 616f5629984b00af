"""The text of an OpenDocument file, with headers and comments, without tracked deletions."""

from xml.etree.ElementTree import Element
from zipfile import ZipFile

from clinterm.formats import limits
from clinterm.formats.letters.package import attribute, local, parse, read
from clinterm.formats.letters.paragraphs import joined_parts, table_row
from clinterm.formats.limits import Unreadable

_SKIPPED = {"tracked-changes", "note-citation", "desc", "binary-data", "number"}
_CHARACTERS = {"tab": "\t", "line-break": "\n", "s": " "}


def text_of(archive: ZipFile) -> str:
    names = archive.namelist()
    manifest = "META-INF/manifest.xml"
    if manifest in names and b"encryption-data" in read(archive, manifest):
        raise Unreadable(limits.ENCRYPTED)
    styles = list(parse(archive, "styles.xml").iter()) if "styles.xml" in names else []
    parts = [
        *(each for each in styles if local(each.tag) in ("header", "header-first", "header-left")),
        *(each for each in parse(archive, "content.xml") if local(each.tag) == "body"),
        *(each for each in styles if local(each.tag) in ("footer", "footer-first", "footer-left")),
    ]
    shown = (_paragraphs(part, 0) for part in parts if attribute(part, "display") != "false")
    return joined_parts(shown, pictures=any(name.startswith("Pictures/") for name in names))


def _paragraphs(element: Element, depth: int) -> list[str]:
    limits.check_nesting(depth)
    done: list[str] = []
    for child in element:
        name = local(child.tag)
        if name in ("p", "h", "title"):
            inside: list[str] = []
            done += [_inline(child, depth + 1, inside), *inside]
        elif name == "table-row":
            done += table_row(_paragraphs(cell, depth + 2) for cell in child)
        elif name not in _SKIPPED:
            done += _paragraphs(child, depth + 1)
    return done


def _inline(element: Element, depth: int, inside: list[str]) -> str:
    """A paragraph's text. Its notes, comments and text boxes go to `inside`, to follow it."""
    limits.check_nesting(depth)
    parts = [element.text or ""]
    for child in element:
        name = local(child.tag)
        if name in _CHARACTERS:
            parts.append(_CHARACTERS[name])
        elif name in ("note", "annotation") or ":drawing:" in child.tag:
            inside += _paragraphs(child, depth + 1)
        elif name not in _SKIPPED:
            parts.append(_inline(child, depth + 1, inside))
        parts.append(child.tail or "")
    return "".join(parts)
