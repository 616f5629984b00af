"""JSON and JSON Lines files, whose first record tells which format they hold."""

from collections.abc import Iterator
from itertools import chain, islice

from clinterm.formats.annotations import bioc
from clinterm.formats.files import File
from clinterm.formats.letters.reader import refuse_other_formats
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


def read_fhir(file: File, reading: Reading) -> Iterator[Document]:
    """A line at a time, unless the file is one indented resource."""
    lines = file.head().strip().splitlines()
    is_indented = len(lines) > 1 and not lines[0].rstrip().endswith(b"}")
    return (read_json if is_indented else read_jsonl)(file, reading)


def read_bioc(file: File, reading: Reading) -> Iterator[Document]:
    is_json = file.head().lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"{", b"[")
    if is_json:
        return read_json(file, reading)
    refuse_other_formats(file.head())
    return bioc.read_xml(file, reading)


def _json_documents(
    file: File, records: Iterator[Numbered], reading: Reading, single: bool = False
) -> Iterator[Document]:
    top = list(islice(records, 1))
    records = chain(top, records)
    first = (top and top[0][1]) or {}
    if "resourceType" in first and not isinstance(first.get("text"), str):
        from clinterm.formats.interchange import fhir

        return fhir.read_records(file, records, reading)
    if "passages" in first or "documents" in first:
        return bioc.read_records(file, records, reading)
    return documents_of(file, records, reading, "line {} is not a JSON object".format, single)
