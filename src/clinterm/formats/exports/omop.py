"""Mentions as the NOTE_NLP table of the OMOP Common Data Model, version 5.4."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import IO

from clinterm import __version__
from clinterm.base.errors import ClintermError
from clinterm.base.table import Table
from clinterm.formats.catalogue import Writer
from clinterm.formats.tagged import Tagged
from clinterm.text.document import Document, Span

Concepts = dict[str, tuple[int, int]]  # a code's standard concept and its own; 0 if it has none

_LONGEST = 250  # of a snippet or a lexical variant
_AROUND = 60
_EXISTS = {"present": "Y", None: None}  # all else is not the patient's finding, or not for certain
_MODIFIERS = ("label", "assertion", "laterality", "section", "code", "confidence")
_PREFIXES = {  # OMOP's vocabulary ids, and the prefixes that their codes have in a lexicon
    "MeSH": ["MESH", "MSH"],
    "SNOMED": ["SNOMED", "SNOMEDCT", "SCTID"],
    "RxNorm": ["RXNORM", "RXCUI"],
    "ICD10CM": ["ICD10CM"],
    "ICD10": ["ICD10"],
    "LOINC": ["LOINC"],
    "HPO": ["HP"],
}


def writer(container: Writer, vocabulary: str | PathLike[str] | None) -> Writer:
    """NOTE_NLP inside a kind of table, with concept ids from an Athena CONCEPT.csv if given."""

    def save(parts: Iterable[Table], file: IO[bytes]) -> None:
        assert container.save and container.table
        concepts = _concepts(Path(vocabulary)) if vocabulary else {}
        container.save(map(container.table, _completed(parts, concepts)), file)

    return Writer(save, _encode)


def _encode(tagged: Tagged, lost: Counter[str]) -> Table:
    names = ("note_id", "snippet", "offset", "variant", "code", "exists", "temporal", "modifiers")
    documents = tagged.to_documents(readable=True)
    return Table.from_rows(names, (_row(x, span) for x in documents for span in x.spans))


def _row(document: Document, span: Span) -> tuple[object, ...]:
    if not (number := re.fullmatch(r"([0-9]{1,18})(\.[a-zA-Z]+)?", document.id)):
        raise ClintermError(
            f"OMOP's note_id is a whole number, and the id {document.id!r} is not. Read the NOTE "
            "table with note_id as `id_column=`, or name each file by its note_id."
        )
    snippet = document.text[max(0, span.start - _AROUND) : span.end + _AROUND]
    modifiers = ((name, getattr(span, name)) for name in _MODIFIERS)
    return (
        int(number[1]),
        " ".join(snippet.split())[:_LONGEST],
        str(span.start),
        document.text[span.start : span.end][:_LONGEST],
        span.code or "",
        _EXISTS.get(span.assertion, "N"),
        "past" if span.historical else None,
        ";".join(f"{name}={value}" for name, value in modifiers if value)[:2000],
    )


def _completed(parts: Iterable[Table], concepts: Concepts) -> Iterator[Table]:
    """What only the writing process knows: the rows' numbers, the time and the vocabulary."""
    first, now = 1, datetime.datetime.now().replace(microsecond=0)
    for part in parts:
        size = len(part)
        ids = [_concept_ids(codes, concepts) for codes in part["code"]]
        yield Table(
            {
                "note_nlp_id": list(range(first, first + size)),
                "note_id": part["note_id"],
                "section_concept_id": [0] * size,
                "snippet": part["snippet"],
                "offset": part["offset"],
                "lexical_variant": part["variant"],
                "note_nlp_concept_id": [standard for standard, _ in ids],
                "note_nlp_source_concept_id": [source for _, source in ids],
                "nlp_system": [f"clinterm {__version__}"] * size,
                "nlp_date": [now.date()] * size,
                "nlp_datetime": [now] * size,
                "term_exists": part["exists"],
                "term_temporal": part["temporal"],
                "term_modifiers": part["modifiers"],
            }
        )
        first += size


def _concept_ids(codes: str, concepts: Concepts) -> tuple[int, int]:
    for code in codes.upper().split("|"):
        if re.fullmatch(r"OMOP:[0-9]{1,18}", code):
            return int(code[5:]), int(code[5:])
        if code in concepts:
            return concepts[code]
    return 0, 0


def _concepts(path: Path) -> Concepts:
    """A concept that is not standard is mapped by CONCEPT_RELATIONSHIP.csv, if that is beside."""
    from clinterm.formats.tables import read_table

    def rows(path: Path, *names: str) -> Iterator[tuple[str, ...]]:
        table = read_table(path, names)
        if not set(names) <= set(table.names):
            raise ClintermError(f"{path} is not OMOP's table: it needs {', '.join(names)}.")
        return (tuple(map(row.__getitem__, names)) for _, row in table)

    relationships, maps_to = path.with_name("CONCEPT_RELATIONSHIP.csv"), {}
    if relationships.exists():
        links = rows(
            relationships, "concept_id_1", "concept_id_2", "relationship_id", "invalid_reason"
        )
        maps_to = {
            a: b for a, b, kind, invalid in links if kind == "Maps to" and a != b and not invalid
        }
    concepts = {}
    columns = ("concept_id", "vocabulary_id", "concept_code", "standard_concept")
    for own, vocabulary, code, standard in rows(path, *columns):
        mapped = own if standard == "S" else maps_to.get(own, "0")
        for prefix in _PREFIXES.get(vocabulary, ()) if (own + mapped).isdecimal() else ():
            concepts[f"{prefix}:{code.upper().removeprefix('HP_')}"] = int(mapped), int(own)
    return concepts
