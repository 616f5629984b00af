"""Telling what kind of vocabulary a path holds."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from clinterm.base.errors import ClintermError
from clinterm.formats.catalogue import ANNOTATED, LETTER
from clinterm.formats.discovery import named_file
from clinterm.formats.files import File
from clinterm.formats.limits import Unreadable
from clinterm.formats.reading import Reading
from clinterm.formats.recognition import is_zip, recognise
from clinterm.formats.rows import column_key
from clinterm.formats.tables import read_table
from clinterm.lexicon.entries import Entry
from clinterm.lexicon.sources import mesh, omop, snomed, tables, umls
from clinterm.lexicon.sources.choice import Choice
from clinterm.lexicon.sources.obo import read_obo
from clinterm.lexicon.sources.rows import numbered_lines, parts_of

# In a release's folder, the files to read. The first pattern that finds any decides.
_RELEASES = (
    r"(MR|RXN)CONSO\.RRF(\.\w\w)?(\.GZ)?",
    r"SCT2_DESCRIPTION_\w*SNAPSHOT.*",
    r"SCT2_DESCRIPTION_\w*FULL.*",
    r"CONCEPT\.CSV(\.GZ)?",
)
_SIGNS = re.compile(
    r"(?P<rrf>\AC?\d+\|[A-Z]{3}\|)|(?P<lragr>\AE\d+\|)|(?P<rf2>\Aid\teffectiveTime\t.*\tconceptId)"
    r"|(?P<omop>\A(?i:\W?concept_id\W+concept_name))|(?P<medic>^#? ?DiseaseName[\t,]DiseaseID)"
    r"|(?P<obo>^format-version:|^\[Term\]\s*$)|(?P<mesh><(Descriptor|Supplemental)RecordSet)"
    r"|(?P<page>\A(?i:<!doctype html|<html))",
    re.MULTILINE,
)
_HEADER = re.compile(r"""(?im)^(.*[\t,;|] *)?["']?terms?["']? *([\t,;|]|\r?$)""")


class Source(NamedTuple):
    files: list[Path]  # all that its entries depend on
    entries: Callable[[], Iterable[Entry]] = tuple
    inflections: Callable[[], Iterable[tuple[str, str]]] = tuple
    private: bool = False  # its entries are words of patients' documents


def sources_at(path: Path, choice: Choice) -> list[Source]:
    if path.is_dir():
        files = sorted(each for each in path.rglob("*") if each.is_file())
        for pattern in _RELEASES:
            if found := [each for each in files if re.fullmatch(pattern, each.name.upper())]:
                if pattern.startswith("SCT2"):
                    return [_snomed(path, found, choice)]
                return [_source(each, choice) for each in found]
        return [
            Source(files, _naming(path, choice, lambda: tables.read_annotated(path)), private=True)
        ]
    if not path.is_file():
        raise ClintermError(f"{path}: there is no such lexicon, file or folder.")
    try:
        return [_source(path, choice)]
    except Unreadable as error:
        raise ClintermError(f"{path}: {error}.") from error


def _source(path: Path, choice: Choice) -> Source:
    def source(read: Callable[[], Iterable[Entry]], others: Iterable[Path] = ()) -> Source:
        return Source([path, *others], _naming(path, choice, read))

    if path != parts_of(path)[0]:  # it is read with the first
        return Source(parts_of(path))
    file = named_file(path)
    # Without zero bytes and byte-order marks, UTF-16 shows the same signs as UTF-8.
    head = file.head().replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n").decode("latin-1")
    sign = _SIGNS.search(head)
    match sign.lastgroup if sign else file.suffix.removeprefix("."):
        case "rrf":
            unfiltered = _naming(path, Choice(), lambda: umls.read_rrf(path, choice))
            return Source(umls.companion_files(path), unfiltered)
        case "lragr":
            return Source([path], inflections=lambda: umls.read_inflections(path))
        case "rf2":
            return _snomed(path, [path], choice)
        case "omop":
            return source(lambda: omop.read_omop(path, choice), omop.companion_files(path))
        case "medic":
            return source(lambda: mesh.read_medic(path))
        case "mesh":
            return source(lambda: mesh.read_mesh_xml(path))
        case "obo":
            return source(lambda: read_obo(numbered_lines(path)))
        case "page":
            raise ClintermError(f"{path} is a web page, not a lexicon. See `lexicon crawl`.")
    parts = (Path(part.path) for part in file.companions.values())
    if _is_annotated(file, head):
        return source(lambda: tables.read_annotated(path), parts)._replace(private=True)
    return source(lambda: _read_own(path, file, head), parts)


def _snomed(path: Path, descriptions: list[Path], choice: Choice) -> Source:
    files = [*descriptions, *snomed.companion_files(descriptions)]
    return Source(files, _naming(path, choice, lambda: snomed.read_rf2(descriptions, choice)))


def _is_annotated(file: File, head: str) -> bool:
    form = recognise(file, Reading())
    annotated = '"term"' not in head if form.name in ("jsonl", "json") else form.kind == ANNOTATED
    return bool(annotated or file.companions or is_zip(file))


def _read_own(path: Path, file: File, head: str) -> Iterable[Entry]:
    form = recognise(file, Reading())
    if form.name == "text" and not _HEADER.search(head):
        return tables.read_word_list(path)
    if form.kind == LETTER and form.name != "text":
        raise Unreadable("it is a document, not a vocabulary. Save its terms as text, one a line")
    table = read_table(path, tables.TERM_COLUMNS)
    keys = set(map(column_key, table.names))
    if {"id", "name", "tree_numbers"} <= set(table.names):
        return mesh.read_mesh_table(table)
    if not keys.isdisjoint(tables.TERM_COLUMNS):
        return tables.read_terms(table)
    if len(table.header) > 1:
        raise Unreadable("it has no column named term")
    terms = [*table.header, *(cells[0] for _, cells in table.cells)]
    return (Entry(term.strip()) for term in terms)


def _naming(
    path: Path, choice: Choice, read: Callable[[], Iterable[Entry]]
) -> Callable[[], Iterator[Entry]]:
    """Filter a reader's entries, name the file in its errors, and refuse a file with no entries."""

    def entries() -> Iterator[Entry]:
        entry = None
        try:
            for entry in choice.apply(read()):
                yield entry
        except Unreadable as error:
            raise ClintermError(f"{path}: {error}.") from error
        if entry is None:
            raise ClintermError(f"{path} has no terms or annotated mentions that can be kept.")

    return entries
