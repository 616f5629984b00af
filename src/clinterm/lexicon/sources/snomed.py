"""SNOMED CT in Release Format 2, from a snapshot or a full release."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from clinterm.lexicon.entries import PREFERRED, SYNONYM, Entry, descendants, label_of
from clinterm.lexicon.sources.choice import Choice
from clinterm.lexicon.sources.rows import beside, tabbed_rows

_FULLY_SPECIFIED, _SYNONYM = "900000000000003001", "900000000000013009"
_PREFERRED, _IS_A = "900000000000548007", "116680003"
_TESTS = ("386053000", "103693007", "363679005")  # evaluation, diagnostic and imaging procedures
_TAGGED = re.compile(r"(.*\S) \(([^()]+)\)")


def _concept_files(path: Path) -> list[Path]:
    return beside(path, "SCT2_CONCEPT_*")


def _relationship_files(path: Path) -> list[Path]:
    return beside(path, "SCT2_RELATIONSHIP_*")


def _language_files(path: Path) -> list[Path]:
    released = sorted(path.resolve().parent.parent.glob("Refset/Language/der2_cRefset_*Language*"))
    return released or beside(path, "DER2_CREFSET_*LANGUAGE*")


def companion_files(path: Path) -> list[Path]:
    return [*_concept_files(path), *_relationship_files(path), *_language_files(path)]


def _current(paths: list[Path], *columns: str) -> dict[str, list[str]]:
    """The columns of each component whose latest version is active, by its id."""
    latest: dict[str, list[str]] = {}
    for path in paths:
        for identifier, *row in tabbed_rows(path, ("id", "effectiveTime", "active", *columns)):
            if identifier not in latest or row[0] >= latest[identifier][0]:
                latest[identifier] = row if row[1] == "1" else row[:2]
    return {identifier: row[2:] for identifier, row in latest.items() if row[1] == "1"}


def _hierarchy(path: Path) -> tuple[dict[str, list[str]], set[str]]:
    """Each concept's parents, and the tests. These carry the tag "procedure", as operations do."""
    parents, children = defaultdict(list), defaultdict(list)
    links = _current(_relationship_files(path), "sourceId", "destinationId", "typeId")
    for child, parent, kind in links.values():
        if kind == _IS_A:
            children[parent].append(child)
            parents[child].append(f"SNOMED:{parent}")
    return parents, {concept for root in _TESTS for concept in descendants(root, children)}


def read_rf2(path: Path, choice: Choice) -> Iterator[Entry]:
    """A description file, with the concept, relationship and language files of its release."""
    (parents, tests), languages = _hierarchy(path), choice.language_codes
    concept_files = _concept_files(path)
    active = set(_current(concept_files))
    members = _current(_language_files(path), "referencedComponentId", "acceptabilityId")
    preferred = {described for described, grade in members.values() if grade == _PREFERRED}
    del members
    descriptions = _current([path], "conceptId", "languageCode", "typeId", "term")
    tags = {
        concept: tagged[2]
        for concept, _, kind, term in descriptions.values()
        if kind == _FULLY_SPECIFIED and (tagged := _TAGGED.fullmatch(term))
    }
    for identifier, (concept, language, kind, term) in descriptions.items():
        if (concept_files and concept not in active) or kind not in (_FULLY_SPECIFIED, _SYNONYM):
            continue
        if languages and language.upper() not in languages:
            continue
        if kind == _FULLY_SPECIFIED:  # the name to fall back on
            term, rank = (tagged[1] if (tagged := _TAGGED.fullmatch(term)) else term), SYNONYM
        else:
            rank = PREFERRED if identifier in preferred else SYNONYM + 1
        tag = tags.get(concept, "")
        if tag == "procedure" and concept in tests:
            tag = "diagnostic procedure"
        above = "|".join(parents.pop(concept, ()))  # its first name carries them
        yield Entry(term, f"SNOMED:{concept}", "", label_of(tag), tag, rank=rank, parents=above)
