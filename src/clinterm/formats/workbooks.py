"""A workbook's sheets, as text. This runs in the process that `isolation` keeps."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from clinterm.formats import limits
from clinterm.formats.limits import Unreadable
from clinterm.formats.rows import Row, as_text

_PADDED = re.compile(r"0[0 -]*0")  # a number format such as 00000000 or 000-00-0000


class Sheet(NamedTuple):
    name: str
    is_hidden: bool
    rows: list[Row]


def sheets(data: bytes) -> list[Sheet]:
    import python_calamine as calamine

    try:
        book = calamine.load_workbook(io.BytesIO(data))
    except calamine.PasswordError:
        raise Unreadable(limits.ENCRYPTED) from None
    cells = {
        sheet.name: [
            [*map(as_text, row)]
            for row in book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
        ]
        for sheet in book.sheets_metadata
    }
    for name, row, column, pattern in _padded_cells(data):
        if (number := cells[name][row][column]).isdigit():
            digits = iter(reversed(number.zfill(pattern.count("0"))))
            shown = "".join(next(digits) if char == "0" else char for char in reversed(pattern))
            cells[name][row][column] = (shown + "".join(digits))[::-1]
    return [
        Sheet(
            x.name, x.visible != calamine.SheetVisibleEnum.Visible, [*enumerate(cells[x.name], 1)]
        )
        for x in book.sheets_metadata
    ]


def _padded_cells(data: bytes) -> Iterator[tuple[str, int, int, str]]:
    """The numbers that an .xlsx shows with leading zeros, which calamine does not tell."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/styles.xml" not in archive.namelist():
            return

        def elements(part: str, path: str) -> list[ElementTree.Element]:
            return ElementTree.fromstring(archive.read(f"xl/{part}")).findall(path)

        codes = {
            each.get("numFmtId"): re.sub(r'[\\"]', "", each.get("formatCode", ""))
            for each in elements("styles.xml", "{*}numFmts/*")
        }
        patterns = {
            str(style): code
            for style, each in enumerate(elements("styles.xml", "{*}cellXfs/*"))
            if _PADDED.fullmatch(code := codes.get(each.get("numFmtId"), ""))
        }
        if not patterns:
            return
        parts = {x.get("Id"): x.get("Target", "") for x in elements("_rels/workbook.xml.rels", "*")}
        for sheet in elements("workbook.xml", "{*}sheets/*"):
            [link] = (value for key, value in sheet.items() if key.endswith("}id"))
            with archive.open(posixpath.join("xl", parts[link]).lstrip("/")) as part:
                for _, cell in ElementTree.iterparse(part):
                    is_number = cell.get("t", "n") == "n" and cell.find("{*}v") is not None
                    if is_number and (pattern := patterns.get(cell.get("s", ""))) and cell.get("r"):
                        yield sheet.attrib["name"], *_place(cell.attrib["r"]), pattern
                    if cell.tag.endswith("}row"):
                        cell.clear()


def _place(reference: str) -> tuple[int, int]:
    """From "B7" to its row and column, from 0."""
    letters = reference.rstrip("0123456789")
    column = sum((ord(char) - 64) * 26**power for power, char in enumerate(reversed(letters)))
    return int(reference[len(letters) :]) - 1, column - 1
