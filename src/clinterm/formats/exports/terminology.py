"""A table of terms as TBX-Basic (version 3) or as SKOS in Turtle."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import IO
from urllib.parse import quote

from clinterm import __version__
from clinterm.base.table import Table
from clinterm.formats.catalogue import Writer
from clinterm.formats.markup import escape

_SOURCE = f"Terms mined by clinterm {__version__}"
_TBX_HEAD = f"""<?xml version="1.0" encoding="UTF-8"?>
<tbx type="TBX-Basic" style="dca" xml:lang="en" xmlns="urn:iso:std:iso:30042:ed-2">
<tbxHeader><fileDesc><sourceDesc><p>{_SOURCE}</p></sourceDesc></fileDesc></tbxHeader>
<text><body>
"""
_SKOS_HEAD = f"""@prefix skos: <http://www.w3.org/2004/02/skos/core#> .

<urn:clinterm:terms> a skos:ConceptScheme ; skos:prefLabel "{_SOURCE}"@en .
"""
_COLUMNS = ("term", "concept", "variants", "long_form", "example", "code", "parent")
_OBO = "http://purl.obolibrary.org/obo/"
_ADDRESSES = {  # where the concepts of each vocabulary have their IRIs
    "MESH": "http://id.nlm.nih.gov/mesh/",
    "SNOMED": "http://snomed.info/id/",
    "SNOMEDCT": "http://snomed.info/id/",
    "ICD10CM": "http://purl.bioontology.org/ontology/ICD10CM/",
    "RXNORM": "http://purl.bioontology.org/ontology/RXNORM/",
    **{name: f"{_OBO}{name}_" for name in ("HP", "DOID", "MONDO", "MAXO", "SYMP", "CHEBI")},
}


@dataclass
class _Entry:
    """A concept, with all the terms that name it."""

    term: str
    others: list[str] = field(default_factory=list)
    long_form: str = ""
    example: str = ""
    codes: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)


def _id(term: str) -> str:
    """It follows from the term, so that it is the same in the next export."""
    return "c" + hashlib.sha256(term.encode()).hexdigest()[:16]


def _entries(tables: Iterable[Table]) -> Iterable[_Entry]:
    entries: dict[str, _Entry] = {}
    for row in (row for table in tables for row in table):
        term, concept, variants, long_form, example, codes, parents = (
            str(row.get(name) or "") for name in _COLUMNS
        )
        if term and str(row.get("accepted")).lower() != "false":
            name = concept or term
            entry = entries.setdefault(name, _Entry(name))
            entry.others = _with(entry.others, [term, long_form, *variants.split("|")], name)
            entry.codes = _with(entry.codes, codes.split("|"), name)
            entry.parents = _with(entry.parents, parents.split("|"), name)
            entry.long_form, entry.example = entry.long_form or long_form, entry.example or example
    for parent in [parent for entry in entries.values() for parent in entry.parents]:
        entries.setdefault(parent, _Entry(parent))
    return entries.values()


def _with(held: list[str], more: list[str], but: str) -> list[str]:
    return [each for each in dict.fromkeys([*held, *more]) if each not in ("", but)]


def _save_tbx(tables: Iterable[Table], file: IO[bytes]) -> None:
    file.write(_TBX_HEAD.encode())
    for entry in _entries(tables):
        lines = [f'<conceptEntry id="{_id(entry.term)}">']
        for parent in entry.parents:  # TBX-Basic has no other way to relate two concepts
            link = f'<ref type="crossReference" target="{_id(parent)}">'
            lines.append(f"  {link}Broader concept: {escape(parent)}</ref>")
        lines += [f"  <note>Close match: {escape(code)}</note>" for code in entry.codes]
        lines.append('  <langSec xml:lang="en">')
        for term in [entry.term, *entry.others]:
            kind = "fullForm" if term == entry.long_form else "variant"
            notes = f'<termNote type="termType">{kind}</termNote>' if term != entry.term else ""
            if term == entry.term and entry.example:
                notes = f'<descrip type="context">{escape(entry.example)}</descrip>'
            lines.append(f"    <termSec><term>{escape(term)}</term>{notes}</termSec>")
        file.write("\n".join([*lines, "  </langSec>", "</conceptEntry>\n"]).encode())
    file.write(b"</body></text>\n</tbx>\n")


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # Turtle has JSON's escapes


def _save_skos(tables: Iterable[Table], file: IO[bytes]) -> None:
    file.write(_SKOS_HEAD.encode())
    for entry in _entries(tables):
        facts = ["skos:inScheme <urn:clinterm:terms>", f"skos:prefLabel {_literal(entry.term)}@en"]
        facts += [f"skos:altLabel {_literal(other)}@en" for other in entry.others]
        facts += [f"skos:example {_literal(entry.example)}@en"] * bool(entry.example)
        facts += [f"skos:closeMatch <{_address(code)}>" for code in entry.codes]
        facts += [f"skos:broader <urn:clinterm:terms:{_id(each)}>" for each in entry.parents]
        head = f"\n<urn:clinterm:terms:{_id(entry.term)}> a skos:Concept"
        file.write((" ;\n    ".join([head, *facts]) + " .\n").encode())


def _address(code: str) -> str:
    prefix, _, local = code.partition(":")
    if prefix.upper() in _ADDRESSES:
        return _ADDRESSES[prefix.upper()] + quote(local, safe="")
    return "urn:clinterm:code:" + quote(code, safe=":")


TBX = Writer(_save_tbx, table=lambda table: table)
SKOS = Writer(_save_skos, table=lambda table: table)
