"""MeSH, as the NLM's XML or as a table, and MEDIC, the diseases of MeSH and OMIM."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from clinterm.base.errors import ClintermError
from clinterm.formats.discovery import named_file
from clinterm.formats.tables import Rows
from clinterm.lexicon.entries import PREFERRED, SYNONYM, Entry, label_of, mesh_type, natural_order
from clinterm.lexicon.sources.rows import malformed

# Supplementary records have a class in place of tree numbers.
_CLASSES = {"1": "compound", "2": "therapy", "3": "disease", "4": "organism"}


def _heading(code: str, name: str, synonyms: Iterable[str], kind: str) -> Iterator[Entry]:
    label = label_of(kind)
    yield Entry(natural_order(name), code, name, label, kind, rank=PREFERRED)
    for synonym in filter(None, synonyms):
        yield Entry(natural_order(synonym), code, name, label, kind, rank=SYNONYM)


def read_mesh_xml(path: Path) -> Iterator[Entry]:
    """Descriptors (desc2025.xml) or supplementary records (supp2025.xml)."""
    with named_file(path).open() as stream:
        try:
            for _, element in ElementTree.iterparse(stream):
                if element.tag in ("DescriptorRecord", "SupplementalRecord"):
                    yield from _record(element)
                    element.clear()
        except ElementTree.ParseError as error:
            raise malformed(path, error.position[0], "is not well-formed XML") from error
        except (LookupError, ValueError) as error:
            raise ClintermError(f"{path} is in an encoding that XML does not know.") from error


def _record(record: ElementTree.Element) -> Iterator[Entry]:
    # Only direct children will do: a record also holds the ids of the headings that it refers to.
    stem = "Descriptor" if record.tag == "DescriptorRecord" else record.tag
    identifier, name = record.findtext(f"{stem}UI"), record.findtext(f"{stem}Name/String")
    if identifier and name:
        trees = (number.text or "" for number in record.iterfind("TreeNumberList/TreeNumber"))
        kind = _CLASSES.get(record.get("SCRClass", "")) or mesh_type(trees)
        terms = record.iterfind("ConceptList/Concept/TermList/Term")
        written = (term for term in terms if term.get("IsPermutedTermYN") != "Y")
        synonyms = (term.findtext("String", "") for term in written)
        yield from _heading(f"MESH:{identifier.strip()}", name, synonyms, kind)


def read_mesh_table(table: Rows) -> Iterator[Entry]:
    """Columns id, name, synonyms and tree_numbers; lists are joined by `|`."""
    for line, row in table:
        if not (row["id"] and row["name"]):
            raise malformed(Path(table.path), line, "lacks an id or a name")
        kind = mesh_type(row["tree_numbers"].split("|"))
        code = f"MESH:{row['id'].removeprefix('MESH:')}"
        yield from _heading(code, row["name"], row.get("synonyms", "").split("|"), kind)


def read_medic(path: Path) -> Iterator[Entry]:
    """CTD_diseases.tsv or .csv, whose header is the comment that starts with DiseaseName."""
    header: list[str] = []
    for line, cells in _medic_rows(path):
        if cells[0].lstrip("# ") == "DiseaseName":
            header = [cell.lstrip("# ") for cell in cells]
        elif not cells[0].startswith("#"):
            row = dict(zip(header, cells, strict=False))
            if len(cells) > len(header) or ":" not in row.get("DiseaseID", ""):
                raise malformed(path, line, "does not have the columns that the header names")
            kind = mesh_type(row.get("TreeNumbers", "").split("|"))
            kind = kind if label_of(kind) == "problem" else "disease"
            synonyms = row.get("Synonyms", "").split("|")
            yield from _heading(row["DiseaseID"], cells[0], synonyms, kind)


def _medic_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    file = named_file(path)
    for number, line in file.numbered_lines():
        if line.strip():
            yield number, next(csv.reader([line])) if file.suffix == ".csv" else line.split("\t")
