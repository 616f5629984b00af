"""SNOMED CT in Release Format 2, from a snapshot or a full release."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from clinterm.lexicon.entries import PREFERRED, SYNONYM, Entry, descendants, label_of
from clinterm.lexicon.sources.choice import Choice
from clinterm.lexicon.sources.rows import beside, tabbed_rows

_FULLY_SPECIFIED, _SYNONYM = "900000000000003001", "900000000000013009"
_PREFERRED, _IS_A = "900000000000548007", "116680003"
_TESTS = ("386053000", "103693007", "363679005")  # evaluation, diagnostic and imaging procedures
_INGREDIENT_OF = ("127489000", "762949000")  # has (precise) active ingredient
_US, _GB = "900000000000509007", "900000000000508004"  # the International release's language sets
_TAGGED = re.compile(r"(.*\S) \(([^()]+)\)")


def _concept_files(path: Path) -> list[Path]:
    return beside(path, "SCT2_CONCEPT_*")


def _relationship_files(path: Path) -> list[Path]:
    return beside(path, "SCT2_RELATIONSHIP_*")


def _language_files(path: Path) -> list[Path]:
    released = sorted(path.resolve().parent.parent.glob("Refset/Language/der2_cRefset_*Language*"))
    return released or beside(path, "DER2_CREFSET_*LANGUAGE*")


def _of_all(files: Callable[[Path], list[Path]], paths: list[Path]) -> list[Path]:
    return list(dict.fromkeys(each for path in paths for each in files(path)))


def companion_files(paths: list[Path]) -> list[Path]:
    kinds = _concept_files, _relationship_files, _language_files
    return [each for files in kinds for each in _of_all(files, paths)]


def _latest(paths: list[Path], *columns: str) -> dict[str, list[str]]:
    """Each component's latest date and state and, if that is active, its columns."""
    latest: dict[str, list[str]] = {}
    for path in paths:
        for identifier, *row in tabbed_rows(path, ("id", "effectiveTime", "active", *columns)):
            if identifier not in latest or row[0] >= latest[identifier][0]:
                latest[identifier] = row if row[1] == "1" else row[:2]
    return latest


def _current(paths: list[Path], *columns: str) -> dict[str, list[str]]:
    """The columns of each component whose latest version is active, by its id."""
    return {key: row[2:] for key, row in _latest(paths, *columns).items() if row[1] == "1"}


def _hierarchy(paths: list[Path]) -> tuple[dict[str, list[str]], set[str], set[str]]:
    """Each concept's parents; the tests, which are tagged "procedure"; and drugs' substances."""
    parents, children, ingredients = defaultdict(list), defaultdict(list), set()
    links = _current(_of_all(_relationship_files, paths), "sourceId", "destinationId", "typeId")
    for child, parent, kind in links.values():
        if kind == _IS_A:
            children[parent].append(child)
            parents[child].append(f"SNOMED:{parent}")
        elif kind in _INGREDIENT_OF:
            ingredients.add(parent)
    return parents, {x for root in _TESTS for x in descendants(root, children)}, ingredients


def _preferences(paths: list[Path], choice: Choice) -> dict[str, int]:
    """The preferred descriptions, each with its standing: 0 in an extension's language set, 1 in
    the chosen dialect's, and 2 in the other's."""
    is_british = any(each.upper().endswith("-GB") for each in choice.languages)
    standings = {_GB: 1, _US: 2} if is_british else {_US: 1, _GB: 2}
    columns = "refsetId", "referencedComponentId", "acceptabilityId"
    preferred: dict[str, int] = {}
    for refset, described, grade in _current(_of_all(_language_files, paths), *columns).values():
        if grade == _PREFERRED:
            preferred[described] = min(standings.get(refset, 0), preferred.get(described, 2))
    return preferred


def read_rf2(paths: list[Path], choice: Choice) -> Iterator[Entry]:
    """Description files, with the concept, relationship and language files of their releases.

    They are read as one, since an extension adds to the International concepts, and changes them.
    """
    (parents, tests, ingredients), languages = _hierarchy(paths), choice.language_codes
    retired = {x for x, row in _latest(_of_all(_concept_files, paths)).items() if row[1] != "1"}
    preferred = _preferences(paths, choice)
    descriptions = _current(paths, "conceptId", "languageCode", "typeId", "term")
    tags, best = {}, dict[str, int]()
    for identifier, (concept, language, kind, term) in list(descriptions.items()):
        if kind == _FULLY_SPECIFIED and (tagged := _TAGGED.fullmatch(term)):
            tags[concept], descriptions[identifier][3] = tagged[2], tagged[1]
        is_foreign = languages and language.upper() not in languages
        if concept in retired or is_foreign or kind not in (_FULLY_SPECIFIED, _SYNONYM):
            del descriptions[identifier]
        elif kind == _SYNONYM and identifier in preferred:
            best[concept] = min(preferred[identifier], best.get(concept, 2))
    for identifier, (concept, _, kind, term) in descriptions.items():
        if kind == _FULLY_SPECIFIED:  # the name to fall back on
            rank = SYNONYM
        else:
            rank = PREFERRED if preferred.get(identifier, -1) == best.get(concept) else SYNONYM + 1
        tag = tags.get(concept, "")
        if tag == "procedure" and concept in tests:
            tag = "diagnostic procedure"
        label = label_of(tag)
        if tag == "substance" and (concept in ingredients or not ingredients):
            label = "treatment"
        above = "|".join(parents.pop(concept, ()))  # its first name carries them
        yield Entry(term, f"SNOMED:{concept}", "", label, tag, rank=rank, parents=above)
