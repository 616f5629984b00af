"""The one table of formats. Reading, writing, `--help` and the manual's list follow from it."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import IO, Any, NamedTuple

from clinterm.base.errors import UsageError

LETTER, TABLE, ANNOTATED, EXPORT, TERMS = "letter", "table", "annotated", "export", "terms"


class Writer(NamedTuple):
    """How a format is written: pieces are encoded where they are computed, then saved in order."""

    save: Callable[..., None] | None = None  # (pieces, binary file), if it can be one file
    documents: Callable[..., Any] | None = None  # (Tagged, a Counter of what is lost) -> piece
    table: Callable[..., Any] | None = None  # (Table) -> piece
    files: Callable[..., Any] | None = None  # (pieces) -> entries, if it can be a folder


def concatenate(pieces: Iterable[bytes], file: IO[bytes]) -> None:
    """How most formats are saved."""
    for piece in pieces:
        file.write(piece)


class Format(NamedTuple):
    name: str
    kind: str
    suffixes: str
    reader: str | None  # a function from a File and a Reading to Documents
    writer: str | None  # a Writer, or for an export a function that makes one


FORMATS = {
    row[0]: Format(*row)
    for row in [
        ("text", LETTER, ".txt .text .md", "letters.reader.read", "letters.plain.WRITER"),
        ("word", LETTER, ".docx .doc .docm .dotx .dot", "letters.reader.read", None),
        ("rtf", LETTER, ".rtf", "letters.reader.read", None),
        ("odt", LETTER, ".odt", "letters.reader.read", None),
        ("pdf", LETTER, ".pdf", "letters.reader.read", None),
        ("html", LETTER, ".html .htm .xhtml", "letters.reader.read", None),
        ("csv", TABLE, ".csv", "notes.read_rows", "exports.delimited.CSV"),
        ("tsv", TABLE, ".tsv .tab", "notes.read_rows", "exports.delimited.TSV"),
        ("xlsx", TABLE, ".xlsx .xlsm .xls .ods", "notes.read_rows", "exports.excel.WRITER"),
        ("parquet", TABLE, ".parquet", "notes.read_rows", "exports.parquet.WRITER"),
        ("jsonl", ANNOTATED, ".jsonl .ndjson", "json_files.read_jsonl", "annotations.jsonl.WRITER"),
        ("json", TABLE, ".json", "json_files.read_json", None),
        ("hl7", TABLE, ".hl7", "interchange.hl7v2.read", None),
        ("cda", TABLE, ".cda", "interchange.cda.read", None),
        ("brat", ANNOTATED, ".ann", "annotations.brat.read", "annotations.brat.WRITER"),
        ("i2b2", ANNOTATED, ".con .ast", "annotations.i2b2.read", "annotations.i2b2.WRITER"),
        (
            "conll",
            ANNOTATED,
            ".conll .bio .iob",
            "annotations.conll.read",
            "annotations.conll.WRITER",
        ),
        (
            "pubtator",
            ANNOTATED,
            ".pubtator",
            "annotations.pubtator.read",
            "annotations.pubtator.WRITER",
        ),
        ("bioc", ANNOTATED, ".xml .bioc", "json_files.read_bioc", "annotations.bioc.XML"),
        ("bioc-json", ANNOTATED, ".json", "json_files.read_json", "annotations.bioc.JSON"),
        ("biocreative", ANNOTATED, ".in", "annotations.biocreative.read", None),
        ("omop", EXPORT, "", None, "exports.omop.writer"),
        ("fhir", EXPORT, "", "json_files.read_fhir", "exports.fhir.writer"),
        ("tbx", TERMS, ".tbx", None, "exports.terminology.TBX"),
        ("skos", TERMS, ".ttl", None, "exports.terminology.SKOS"),
    ]
}
READ = {name: each for name, each in FORMATS.items() if each.reader}
WRITTEN = {name: each for name, each in FORMATS.items() if each.writer}
BY_SUFFIX = {suffix: each for each in reversed(READ.values()) for suffix in each.suffixes.split()}


def named(name: str, among: dict[str, Format]) -> Format:
    """The format that an option names, by its name or its usual extension."""
    wanted = name.lower().lstrip(".")
    for each in among.values():
        if wanted == each.name or f".{wanted}" in each.suffixes.split()[:1]:
            return each
    raise UsageError(f"{name!r} is not one of these formats: {', '.join(among)}.")


def load(place: str | None) -> Any:
    """A format's reader or writer, imported when it is first needed."""
    module, name = str(place).rsplit(".", 1)
    return getattr(import_module(f"{__package__}.{module}"), name)
