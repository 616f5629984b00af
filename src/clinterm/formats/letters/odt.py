"""The text of an OpenDocument file, with headers and comments, less deleted and struck words."""

from xml.etree.ElementTree import Element
from zipfile import ZipFile

from clinterm.formats import limits
from clinterm.formats.letters.fields import check_box
from clinterm.formats.letters.package import Look, attribute, inherited, local, parse, read
from clinterm.formats.letters.paragraphs import joined_parts, table_row
from clinterm.formats.letters.symbols import in_font, raised
from clinterm.formats.limits import Unreadable

_SKIPPED = {"tracked-changes", "note-citation", "desc", "binary-data", "number", "forms"}
_CHARACTERS = {"tab": "\t", "line-break": "\n", "s": " "}


def text_of(archive: ZipFile) -> str:
    names = archive.namelist()
    manifest = "META-INF/manifest.xml"
    if manifest in names and b"encryption-data" in read(archive, manifest):
        raise Unreadable(limits.ENCRYPTED)
    common = list(parse(archive, "styles.xml").iter()) if "styles.xml" in names else []
    content = list(parse(archive, "content.xml").iter())
    # Each of the two files has automatic styles of its own, which may have the same names.
    margins, body = _Walk(common), _Walk(common + content)
    parts = [
        *((margins, x) for x in common if local(x.tag).partition("-")[0] == "header"),
        *((body, x) for x in content if local(x.tag) == "body"),
        *((margins, x) for x in common if local(x.tag).partition("-")[0] == "footer"),
    ]
    shown = (walk.paragraphs(x, 0) for walk, x in parts if attribute(x, "display") != "false")
    return joined_parts(shown, pictures=any(name.startswith("Pictures/") for name in names))


def _look(style: Element, families: dict[str | None, str | None]) -> Look:
    look: Look = {}
    for each in (x for x in style if local(x.tag) == "text-properties"):
        name = attribute(each, "font-name")
        if font := families.get(name) or name or attribute(each, "font-family"):
            look["font"] = font
        if line := attribute(each, "text-line-through-style"):
            look["struck"] = line != "none"
        if position := attribute(each, "text-position"):  # "super", or a height such as "33%"
            look["raised"] = position.startswith(("super", *"123456789"))
        if display := attribute(each, "display"):
            look["hidden"] = display == "none"
    return look


class _Walk:
    def __init__(self, elements: list[Element]) -> None:
        faces = (x for x in elements if local(x.tag) == "font-face")
        families = {attribute(x, "name"): attribute(x, "font-family") for x in faces}
        styles = {attribute(x, "name") or "": x for x in elements if local(x.tag) == "style"}
        self.styles = inherited(
            {name: _look(style, families) for name, style in styles.items()},
            {name: attribute(style, "parent-style-name") for name, style in styles.items()},
        )
        self.controls = {attribute(x, "id"): x for x in elements if ":form:" in x.tag}

    def paragraphs(self, element: Element, depth: int) -> list[str]:
        limits.check_nesting(depth)
        done: list[str] = []
        for child in element:
            name = local(child.tag)
            if name in ("p", "h", "title"):
                inside: list[str] = []
                done += [self._inline(child, depth + 1, inside, {}), *inside]
            elif name == "table-row":
                done += table_row(self.paragraphs(cell, depth + 2) for cell in child)
            elif name == "control":
                done.append(self._control(child))
            elif name not in _SKIPPED:
                done += self.paragraphs(child, depth + 1)
        return done

    def _style(self, element: Element) -> Look:
        return self.styles.get(attribute(element, "style-name") or "", {})

    def _inline(self, element: Element, depth: int, inside: list[str], look: Look) -> str:
        """A paragraph's text. Its notes, comments and text boxes go to `inside`, to follow it."""
        limits.check_nesting(depth)
        look = look | self._style(element)
        seen = not (look.get("struck") or look.get("hidden"))

        def shown(text: str | None) -> str:
            return in_font(look.get("font", ""), text) if text and seen else ""

        parts = [shown(element.text)]
        for child in element:
            name = local(child.tag)
            if name in _CHARACTERS:
                parts.append(shown(_CHARACTERS[name]))
            elif name in ("fieldmark", "control"):
                field = _fieldmark(child) if name == "fieldmark" else self._control(child)
                parts.append(field if seen else "")
            elif name in ("note", "annotation") or ":drawing:" in child.tag:
                inside += self.paragraphs(child, depth + 1)
            elif name not in _SKIPPED:
                text = self._inline(child, depth + 1, inside, look)
                parts.append(raised(text, parts) if self._style(child).get("raised") else text)
            parts.append(shown(child.tail))
        return "".join(parts)

    def _control(self, shape: Element) -> str:
        """What a control of LibreOffice's own forms shows."""
        control = self.controls.get(attribute(shape, "control"))
        if control is None:
            return ""
        if local(control.tag) in ("checkbox", "radio"):
            state = attribute(control, "current-state") or attribute(control, "current-selected")
            label = attribute(control, "label") or ""
            return f"{check_box(state in ('checked', 'true'))} {label}".rstrip()
        chosen = (x for x in control if attribute(x, "current-selected") == "true")
        labels = ", ".join(attribute(option, "label") or "" for option in chosen)
        return labels or attribute(control, "current-value") or ""


def _fieldmark(mark: Element) -> str:
    """What a form field that came from Word shows."""
    given = [(attribute(each, "name"), attribute(each, "value") or "") for each in mark]
    if (attribute(mark, "type") or "").endswith("CHECKBOX"):
        return check_box(("Checkbox_Checked", "true") in given)
    entries = [value for name, value in given if name == "Dropdown_ListEntry"]
    choice = int(dict(given).get("Dropdown_Selected") or -1)
    return "".join(entries[choice : choice + 1])
