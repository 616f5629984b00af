"""JSON and JSON Lines files, whose first record tells which format they hold."""

from collections.abc import Iterator
from itertools import chain, islice

from clinterm.formats.annotations import bioc
from clinterm.formats.files import File
from clinterm.formats.notes import documents_of
from clinterm.formats.reading import Reading
from clinterm.formats.records import Numbered, json_lines, json_records
from clinterm.text.document import Document


def read_jsonl(file: File, reading: Reading) -> Iterator[Document]:
    return _json_documents(file, json_lines(file), reading)


def read_json(file: File, reading: Reading) -> Iterator[Document]:
    records = json_records(file)
    top = list(islice(records, 2))
    return _json_documents(file, chain(top, records), reading, single=len(top) == 1)


def read_bioc(file: File, reading: Reading) -> Iterator[Document]:
    is_json = file.head().lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"{", b"[")
    return read_json(file, reading) if is_json else bioc.read_xml(file, reading)


def _json_documents(
    file: File, records: Iterator[Numbered], reading: Reading, single: bool = False
) -> Iterator[Document]:
    top = list(islice(records, 1))
    records = chain(top, records)
    if top and top[0][1] and ("passages" in top[0][1] or "documents" in top[0][1]):
        return bioc.read_records(file, records, reading)
    return documents_of(file, records, reading, "line {} is not a JSON object".format, single)
