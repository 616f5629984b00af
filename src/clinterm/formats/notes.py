"""Documents from rows: a table's, a JSON file's or a data frame's."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from clinterm.base.errors import UsageError
from clinterm.base.messages import log
from clinterm.formats.annotations import jsonl, tools
from clinterm.formats.files import File
from clinterm.formats.limits import Unreadable
from clinterm.formats.reading import Reading
from clinterm.formats.records import Numbered, Record, frame_records
from clinterm.formats.rows import as_text, column_key
from clinterm.text.document import Document

_TEXT_NAMES = (
    *("text", "note", "notes", "note_text", "clinical_note", "letter", "letter_text", "report"),
    *("report_text", "document_text", "free_text", "full_text", "body", "content", "narrative"),
    "transcription",
)
_ID_NAMES = ("id", "note_id", "document_id", "doc_id", "letter_id", "report_id", "row_id")
_LINE_NAME = re.compile(
    r"(?:(?:note|text|report|letter|doc|document)_?)?(?:line|part|chunk|segment)"
    r"_?(?:no|nr|nbr|num|number|seq|index|#)?"
)
# These may number a patient's notes, so they count as lines only beside an id of notes.
_SEQUENCE_NAME = re.compile(r"(?:text_)?seq(?:uence)?_?(?:no|nr|nbr|num|number)?")
_COLUMN_WORDS = frozenset(
    "id no number date time patient mrn name type clinic ward author age sex line history findings "
    "summary comment comments description diagnosis plan impression assessment title subject "
    "specialty visit encounter dialogue question answer reason result".split()
).union(*(name.split("_") for name in _TEXT_NAMES))
_WHOLE = re.compile(r"\d+(?:\.\d*)?(?:[eE]\+?\d\d?)?")
_SAMPLE = 50  # rows in which to look for the text


@dataclass
class _Columns:
    text: str
    id: str | None
    line: str | None  # if a note may be split over rows, the column that puts them in order
    kept: dict[str, str]  # the name that the user gave, and the table's own


def read_rows(file: File, reading: Reading) -> Iterator[Document]:
    from clinterm.formats.tables import open_table, too_wide

    given = [reading.text_column] if reading.text_column else [*_TEXT_NAMES, *_ID_NAMES]
    table = open_table(file, given)
    header = [name.strip() for name in table.header]
    if not set(map(column_key, header)) & set(map(column_key, given)) and any(
        map(_is_data, header)
    ):
        raise _no_header(file)
    # Of two columns with one name, neither may hide the other.
    header = [
        f"{x} {at + 1}".strip() if not x or x in header[:at] else x for at, x in enumerate(header)
    ]
    rows = (
        (line, dict(zip(header, cells, strict=False)) if len(cells) <= len(header) else None)
        for line, cells in table.cells
    )
    yield from documents_of(file, rows, reading, too_wide)
    for sheet, cause in table.skipped.items():
        yield Document(f"{file.name} (sheet {sheet})", "", error=cause)


def _no_header(file: File) -> UsageError:
    return UsageError(
        f"{file.path} seems to have no header row. Add one, or give `text_column=` if it has."
    )


def _is_data(name: str) -> bool:
    """Whether a cell of the first row is more like a note, an id or a date than a column's name."""
    return (
        len(name) > 40
        or name.count(" ") > 2
        or bool(re.fullmatch(r"[A-Z]?[\d/:. -]+|.* .*\.", name))
    )


def read_frame(frame: Any, file: File, reading: Reading) -> Iterator[Document]:
    """`file` only names the frame."""
    return documents_of(file, frame_records(frame), reading, str)


def documents_of(
    file: File,
    rows: Iterator[Numbered],
    reading: Reading,
    malformed: Callable[[int], str],
    single: bool = False,
) -> Iterator[Document]:
    rows = tools.translated(rows, file.path)
    top = list(islice(rows, _SAMPLE))
    sample = [record for _, record in top if record is not None]
    if not sample:
        if top:
            raise Unreadable(malformed(top[0][0]))
        return
    columns = _choose(file, sample, reading)
    parts = _parts(file, chain(top, rows), columns, reading, malformed, single)
    if columns.line:
        from clinterm.formats.split_notes import joined

        yield from joined(parts)
    else:
        yield from (document for document, _ in parts)


def _parts(
    file: File,
    rows: Iterable[Numbered],
    columns: _Columns,
    reading: Reading,
    malformed: Callable[[int], str],
    single: bool,
) -> Iterator[tuple[Document, float]]:
    """Each row as a document, and its line number within its note."""
    for number, (line, record) in enumerate(rows, 1):
        name = file.name if single and not file.alone else file.row_id(number)
        if columns.id and file.alone:  # a bare number could be another note's id
            name = f"(row {number})"
        try:
            if record is None:
                raise Unreadable(malformed(line))
            if columns.id and columns.text in record:  # else the id may be the rest of a note
                name = as_text(record.get(columns.id)).strip() or name
            document = _document(name, record, columns, reading, file.path, line)
            yield document, _line_number(record, columns.line, line) if columns.line else 0
        except Unreadable as error:
            yield Document(name, "", error=f"{file.path}: {error}"), -number


def _line_number(record: Record, column: str, line: int) -> float:
    cell = as_text(record.get(column)).strip() or "0"
    if not _WHOLE.fullmatch(cell):
        raise Unreadable(f"line {line} has no number under {column!r}")
    return float(cell)


def _document(
    name: str, record: Record, columns: _Columns, reading: Reading, path: str, line: int
) -> Document:
    text = record.get(columns.text, {})
    if isinstance(text, dict):
        raise Unreadable(f"line {line} has no text under {columns.text!r}; is a note cut in two?")
    text = "\n".join(map(as_text, text)) if isinstance(text, list) else as_text(text)
    kept = {given: as_text(record.get(own)) for given, own in columns.kept.items()}
    document = Document(name, text, columns=kept)
    jsonl.annotate(document, record, path, line, reading.lossless)
    if reading.lossless:
        used = {
            columns.text,
            columns.id,
            columns.line,
            *columns.kept.values(),
            *jsonl.DOCUMENT_FIELDS,
        }
        others = {key: value for key, value in record.items() if key not in used}
        document.extra = {**(document.extra or {}), **others} or None
    return document


def _choose(file: File, sample: list[Record], reading: Reading) -> _Columns:
    names = list(dict.fromkeys(name for record in sample for name in record))

    def find(wanted: Iterable[str]) -> str | None:
        keys = {column_key(name): name for name in reversed(names)}
        found = (x if x in names else keys.get(column_key(x)) for x in wanted)
        return next(filter(None, found), None)

    def require(wanted: str) -> str:
        if found := find([wanted]):
            return found
        raise UsageError(f"{file.path} has no column {wanted!r}. {_shown(names)}")

    if {"document", "start", "end", "text", "label"} <= set(names) and not reading.text_column:
        raise UsageError(
            f"{file.path} is a table of mentions, and lacks their documents' texts. Give the "
            "folder that `run` wrote to `clinterm convert`, or have `tag` write .jsonl."
        )
    text = require(reading.text_column) if reading.text_column else find(["text"])
    given_id = reading.id_column and require(reading.id_column)
    note_id = given_id or find(_ID_NAMES[1:-1])  # `id` may be each row's own
    line = require(reading.line_column) if reading.line_column else None
    line = line or _line_column(sample, names, find(_ID_NAMES[1:-1]) == note_id and bool(note_id))
    id = (note_id if line else given_id) or find(_ID_NAMES)
    if line and not id:
        if reading.line_column:
            raise UsageError(f"{file.path}: with `line_column=`, give `id_column=` too.")
        log.warning(
            "%s has line numbers, but no id. To join its rows, give `id_column=`.", file.path
        )
        line = None
    return _Columns(
        text or _text_column(file, sample, names),
        id,
        line,
        {name: require(name) for name in reading.kept},
    )


def _line_column(sample: list[Record], names: list[str], has_note_id: bool) -> str | None:
    for name in names if "spans" not in names else ():
        key = column_key(str(name))
        if _LINE_NAME.fullmatch(key) or (has_note_id and _SEQUENCE_NAME.fullmatch(key)):
            cells = [*filter(None, (as_text(record.get(name)).strip() for record in sample))]
            if 2 * sum(bool(_WHOLE.fullmatch(cell)) for cell in cells) > len(cells):
                return name
    return None


def _text_column(file: File, sample: list[Record], names: list[str]) -> str:
    """The one column of prose or, of several, the one that is named as notes are."""
    words = {
        name: sum(len(x[name].split()) for x in sample if isinstance(x.get(name), str))
        for name in names
        if column_key(name) not in _ID_NAMES
    }
    most = max(words.values(), default=0)
    prose = [name for name, count in words.items() if count and 4 * count > most]
    likely = [name for name in prose if column_key(name) in _TEXT_NAMES]
    if not likely and len(prose) == 1 and (most >= 3 * len(sample) or len(names) == 1):
        likely = prose
    if len(likely) != 1:
        raise UsageError(
            f"{file.path}: which column holds the notes? Give `text_column=`. {_shown(names)}"
        )
    is_named = column_key(likely[0]) in _TEXT_NAMES
    if not is_named and _is_data(likely[0]):
        raise _no_header(file)
    if not file.found:
        column = repr(likely[0]) if is_named or _is_header(names) else names.index(likely[0]) + 1
        log.info("%s: reading the notes in column %s.", file.name, column)
    return likely[0]


def _is_header(names: Sequence[str]) -> bool:
    """Whether the first row plainly names columns. If not it may be data, and is not quoted."""
    words = (re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", name) for name in names)
    plain = [
        "_" in name or (bool(each) and _COLUMN_WORDS.issuperset(map(str.lower, each)))
        for name, each in zip(names, words, strict=True)
    ]
    return 2 * sum(plain) > len(names) or (sum(plain) > 1 and not any(map(_is_data, names)))


def _shown(names: Sequence[str]) -> str:
    if not _is_header(names):
        return "Its first row must name the columns."
    return f"Its columns are: {', '.join('...' if _is_data(x) else x for x in names[:30])}."
