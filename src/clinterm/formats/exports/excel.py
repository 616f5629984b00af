"""Excel workbooks. Text is stored as text, so no cell is a formula and long ids stay whole."""

from collections.abc import Iterable, Mapping
from itertools import chain, count
from tempfile import TemporaryDirectory
from typing import IO, Any

from clinterm.base.errors import ClintermError
from clinterm.base.table import Table
from clinterm.formats.catalogue import Writer
from clinterm.formats.exports.parts import alike

SHEET_ROWS = 1_048_576  # Excel's limits; further rows go on in a further sheet
_CELL_CHARACTERS = 32_767
_WIDE = {
    *("document", "text", "term", "name", "variants", "example", "long_form", "snippet"),
    *("concept", "parents", "codes", "ingredients", "mention", "sentence", "evidence"),
}


def save_sheets(sheets: Mapping[str, Iterable[Table]], file: IO[bytes]) -> None:
    """A workbook with a sheet of each name. Each table comes in parts."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    # Rows wait in a private folder, which goes however the job ends.
    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(file, options) as book:
                for name, parts in sheets.items():
                    _write_table(book, name, parts)
        except FileCreateError as error:  # it wraps the OSError of a full disk
            raise error.args[0] from None


def _write_table(book: Any, name: str, parts: Iterable[Table]) -> None:
    titles = chain([name], (f"{name} {number}" for number in count(2)))
    sheet, at = None, 0
    for part in alike(parts):
        if sheet is None:
            sheet = _new_sheet(book, next(titles), list(part.columns))
        for row in part.rows():
            if (at := at + 1) == SHEET_ROWS:
                sheet, at = _new_sheet(book, next(titles), list(part.columns)), 1
            _write_row(sheet, at, row)
        sheet.autofilter(0, 0, at, len(part.columns) - 1)


def _new_sheet(book: Any, title: str, names: list[str]) -> Any:
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
    for column, name in enumerate(names):
        sheet.set_column(column, column, 36 if name in _WIDE else max(11, len(name) + 4))
        sheet.write_string(0, column, name, bold)
    sheet.freeze_panes(1, 0)
    return sheet


def _write_row(sheet: Any, at: int, row: tuple[Any, ...]) -> None:
    for column, value in enumerate(row):
        if value is None or value != value or value == "":
            continue
        if isinstance(value, bool):
            sheet.write_boolean(at, column, value)
        elif isinstance(value, int | float) and abs(value) < 1e15:
            sheet.write_number(at, column, value)
        elif len(text := str(value)) > _CELL_CHARACTERS:
            raise ClintermError(
                f"Row {at + 1} has text past Excel's limit of {_CELL_CHARACTERS:,} characters "
                "in a cell. Write .csv, .jsonl or .parquet."
            )
        elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it as XML
            sheet.write_rich_string(at, column, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(at, column, text)


WRITER = Writer(lambda parts, file: save_sheets({"Sheet1": parts}, file), table=lambda table: table)
