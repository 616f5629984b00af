"""MeSH, as the NLM's XML or as a table, and MEDIC, the diseases of MeSH and OMIM."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from clinterm.base.errors import ClintermError
from clinterm.formats.discovery import named_file
from clinterm.formats.tables import OpenTable
from clinterm.lexicon.entries import PREFERRED, SYNONYM, Entry, label_of, mesh_type, natural_order
from clinterm.lexicon.sources.rows import malformed

# Supplementary records have a class in place of tree numbers.
_CLASSES = {"1": "compound", "2": "therapy", "3": "disease", "4": "organism"}
_CHEMICALS, _DRUG_ACTIONS = "D", "D27.505"  # the other actions are toxic or industrial
_DRUG_GROUPS = ("D20", "D26", _DRUG_ACTIONS)  # vaccines, preparations and classes have no actions
# "Hand, Foot and Mouth Disease" is a list, where "Neoplasms, Head and Neck" is inverted.
_LIST = re.compile(r"[\w-]+, [\w, -]+ (and|or) .*\b(Disease|Disorder|Syndrome|Infection)s?")


class _Heading(NamedTuple):
    code: str
    name: str
    synonyms: list[str]
    kind: str
    tree_numbers: Sequence[str] = ()
    parents: Sequence[str] = ()  # besides those that its tree numbers give
    actions: Sequence[str] | None = None  # the codes of its pharmacological actions, if known


def _entries(headings: Iterable[_Heading]) -> Iterator[Entry]:
    """A heading's parents are those whose tree numbers its own continue."""
    headings = list(headings)
    at = {number: each.code for each in headings for number in each.tree_numbers if number}
    not_of_drugs = set(at.values()) - {
        code for number, code in at.items() if number.startswith(_DRUG_ACTIONS)
    }
    actions = {x.code: [a for a in x.actions or () if a not in not_of_drugs] for x in headings}
    above_drugs = {
        number.rpartition(".")[0] for x in headings if actions[x.code] for number in x.tree_numbers
    }
    for code, name, synonyms, kind, numbers, parents, listed in headings:
        label = label_of(kind)
        is_chemical = kind == "compound" or any(x.startswith(_CHEMICALS) for x in numbers)
        if listed is not None and is_chemical:  # heparin is a drug, and creatinine is not
            is_group = any(x in above_drugs or x.startswith(_DRUG_GROUPS) for x in numbers)
            label = "treatment" if actions[code] or (is_group and label) else ""
        in_tree = (at.get(each.rpartition(".")[0]) for each in numbers)
        above = filter(None, [*parents, *in_tree, *actions[code]])
        entry = Entry(_as_said(name), code, name, label, kind, rank=PREFERRED)
        yield entry._replace(parents="|".join(dict.fromkeys(above)))
        for synonym in filter(None, synonyms):
            yield entry._replace(term=_as_said(synonym), rank=SYNONYM)


def _as_said(name: str) -> str:
    return name if _LIST.fullmatch(name) else natural_order(name)


def read_mesh_xml(path: Path) -> Iterator[Entry]:
    """Descriptors (desc2025.xml) or supplementary records (supp2025.xml)."""
    return _entries(_xml_headings(path))


def _xml_headings(path: Path) -> Iterator[_Heading]:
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


def _record(record: ElementTree.Element) -> Iterator[_Heading]:
    # Only direct children will do: a record also holds the ids of the headings that it refers to.
    stem = "Descriptor" if record.tag == "DescriptorRecord" else record.tag
    identifier, name = record.findtext(f"{stem}UI"), record.findtext(f"{stem}Name/String")
    if identifier and name:
        trees = [number.text or "" for number in record.iterfind("TreeNumberList/TreeNumber")]
        kind = _CLASSES.get(record.get("SCRClass", "")) or mesh_type(trees)
        terms = record.iterfind("ConceptList/Concept/TermList/Term")
        written = (term for term in terms if term.get("IsPermutedTermYN") != "Y")
        synonyms = [term.findtext("String", "") for term in written]
        # A supplementary record is mapped to descriptors, of which a star marks the main ones.
        parents, actions = (
            [
                f"MESH:{(each.text or '').strip('* ')}"
                for each in record.iterfind(f"{part}/*/DescriptorReferredTo/DescriptorUI")
            ]
            for part in ("HeadingMappedToList", "PharmacologicalActionList")
        )
        yield _Heading(f"MESH:{identifier.strip()}", name, synonyms, kind, trees, parents, actions)


def read_mesh_table(table: OpenTable) -> Iterator[Entry]:
    """Columns id, name, synonyms and tree_numbers; lists are joined by `|`."""
    return _entries(_table_headings(table))


def _table_headings(table: OpenTable) -> Iterator[_Heading]:
    for line, row in table:
        if not (row["id"] and row["name"]):
            raise malformed(Path(table.path), line, "lacks an id or a name")
        code, trees = f"MESH:{row['id'].removeprefix('MESH:')}", row["tree_numbers"].split("|")
        synonyms = row.get("synonyms", "").split("|")
        yield _Heading(code, row["name"], synonyms, mesh_type(trees), trees)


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
            parents = row.get("ParentIDs", "").split("|")
            yield from _entries([_Heading(row["DiseaseID"], cells[0], synonyms, kind, (), parents)])


def _medic_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    file = named_file(path)
    for number, line in file.numbered_lines():
        if line.strip():
            yield number, next(csv.reader([line])) if file.suffix == ".csv" else line.split("\t")
