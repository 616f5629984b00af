"""OMOP's standardised vocabularies: CONCEPT.csv, with its synonyms and relationships beside it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from clinterm.formats.tables import read_table
from clinterm.lexicon.entries import PREFERRED, Entry, label_of
from clinterm.lexicon.sources.choice import Choice
from clinterm.lexicon.sources.rows import beside, malformed, numbered_lines, tabbed_rows

_ENGLISH = "4180186"
_COLUMNS = "concept_id concept_name domain_id vocabulary_id standard_concept invalid_reason"


def _synonym_files(path: Path) -> list[Path]:
    return beside(path, "CONCEPT_SYNONYM.*")[:1]


def _relationship_files(path: Path) -> list[Path]:
    return beside(path, "CONCEPT_RELATIONSHIP.*")[:1]


def companion_files(path: Path) -> list[Path]:
    return [*_synonym_files(path), *_relationship_files(path)]


def _parents(path: Path) -> dict[str, list[str]]:
    parents = defaultdict(list)
    columns = ["concept_id_1", "concept_id_2", "relationship_id", "invalid_reason"]
    for file in _relationship_files(path):
        for child, parent, relationship, invalid in _rows(file, columns):
            if relationship == "Is a" and invalid.strip() not in ("D", "U"):
                parents[child].append(f"OMOP:{parent}")
    return parents


def _rows(path: Path, columns: list[str]) -> Iterator[list[str]]:
    """Athena writes tabs and no quoting, whatever the extension; databases export true CSV."""
    if "\t" in next(numbered_lines(path), (0, ""))[1]:
        return tabbed_rows(path, columns)
    table = read_table(path, columns)
    if missing := [name for name in columns if name not in table.names]:
        raise malformed(path, 1, f"should be a header with the column {missing[0]}")
    return ([row[name] for name in columns] for _, row in table)


def read_omop(path: Path, choice: Choice) -> Iterator[Entry]:
    """Valid concepts, typed by domain. Of two with one name, the standard one is linked to."""
    sources, synonyms = choice.source_names, _synonym_files(path)
    concepts, parents = {}, _parents(path)
    for identifier, name, domain, source, standard, invalid in _rows(path, _COLUMNS.split()):
        if invalid.strip() not in ("D", "U") and (not sources or source.upper() in sources):
            kind, rank = domain.lower(), PREFERRED if standard == "S" else PREFERRED + 2
            entry = Entry(name, f"OMOP:{identifier}", name, label_of(kind), kind, rank=rank)
            yield entry._replace(parents="|".join(parents.pop(identifier, ())))
            if synonyms:
                concepts[identifier] = kind, rank + 1
    columns = ["concept_id", "concept_synonym_name", "language_concept_id"]
    english_only = choice.language_codes == Choice().language_codes
    for file in synonyms:
        for identifier, term, language in _rows(file, columns):
            if identifier in concepts and (language == _ENGLISH or not english_only):
                kind, rank = concepts[identifier]
                yield Entry(term, f"OMOP:{identifier}", "", label_of(kind), kind, rank=rank)
