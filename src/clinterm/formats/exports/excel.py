"""Excel workbooks. Text is stored as text, so no cell is a formula and long ids stay whole."""

from collections.abc import Iterable
from tempfile import TemporaryDirectory
from typing import IO, Any

from clinterm.base.errors import ClintermError
from clinterm.base.table import Table
from clinterm.formats.catalogue import Writer
from clinterm.formats.exports.parts import alike

SHEET_ROWS = 1_048_576  # Excel's limits; further rows go on in a further sheet
_CELL_CHARACTERS = 32_767
_WIDE = {"document", "text", "term", "name", "variants", "example", "long_form", "snippet"}


def _save(parts: Iterable[Table], file: IO[bytes]) -> None:
    from xlsxwriter.exceptions import FileCreateError

    try:
        _write_book(parts, file)
    except FileCreateError as error:  # it wraps the OSError of a full disk
        raise error.args[0] from None


def _write_book(parts: Iterable[Table], file: IO[bytes]) -> None:
    import xlsxwriter

    # Rows wait in a private folder, which goes however the job ends.
    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        with xlsxwriter.Workbook(file, options) as book:
            sheet, at = None, 0
            for part in alike(parts):
                if sheet is None:
                    sheet = _new_sheet(book, list(part.columns))
                for row in part.rows():
                    if (at := at + 1) == SHEET_ROWS:
                        sheet, at = _new_sheet(book, list(part.columns)), 1
                    _write_row(sheet, at, row)


def _new_sheet(book: Any, names: list[str]) -> Any:
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    for column, name in enumerate(names):
        sheet.set_column(column, column, 36 if name in _WIDE else max(10, len(name) + 3))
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


WRITER = Writer(_save, table=lambda table: table)
