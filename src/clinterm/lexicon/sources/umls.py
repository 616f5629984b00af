"""The UMLS and RxNorm in Rich Release Format, and the SPECIALIST lexicon's inflections."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from clinterm.base.messages import log
from clinterm.lexicon.entries import INGREDIENT, PREFERRED, SYNONYM, Entry, label_of
from clinterm.lexicon.sources.choice import Choice
from clinterm.lexicon.sources.rows import beside, parts_of, piped_rows

_RXNORM_SYNONYMS = ("SY", "TMSY", "PSN", "ET")
_DOSE_FORMS = ("DF", "DFG")  # such as "Oral Tablet", which is no drug
_BENEATH = ("tradename_of", "form_of", "has_part", "has_ingredient", "consists_of", "contains")


def _is_rxnorm(path: Path) -> bool:
    return path.name.upper().startswith("RXN")


def type_files(path: Path) -> list[Path]:
    return beside(path, "RXNSTY*" if _is_rxnorm(path) else "MRSTY*")[:1]


def _relation_files(path: Path) -> list[Path]:
    return beside(path, "RXNREL*")[:1] if _is_rxnorm(path) else []


def companion_files(path: Path) -> list[Path]:
    whole = (path, *type_files(path), *_relation_files(path))
    return [part for each in whole for part in parts_of(each)]


def _parents(path: Path) -> dict[str, dict[str, None]]:
    """Of RxNorm's brands, salts and products. A row relates its second concept to its first."""
    parents: dict[str, dict[str, None]] = defaultdict(dict)
    for file in _relation_files(path):
        for row in piped_rows(file, 16):
            if row[0] and row[7] in _BENEATH and row[10] == "RXNORM":
                parents[row[4]][f"RXNORM:{row[0]}"] = None
    return parents


def read_rrf(path: Path, choice: Choice) -> Iterator[Entry]:
    """MRCONSO.RRF or RXNCONSO.RRF, typed by the MRSTY.RRF or RXNSTY.RRF beside it."""
    types, identifiers = _semantic_types(path)
    # A type may be chosen by its name, "Disease or Syndrome", as well as by its id.
    chosen = tuple(identifiers.get(kind.lower(), kind) for kind in choice.types)
    return replace(choice, types=chosen).apply(_atoms(path, choice, types))


def _semantic_types(path: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Each concept's types, and each type's id by its name."""
    types: dict[str, str] = {}
    identifiers, shared = {}, dict[str, str]()  # millions of concepts share a few hundred strings
    for file in type_files(path):
        for concept, identifier, _, name, *_ in piped_rows(file, 6):
            kind = identifier
            if concept in types:
                kind = "+".join(sorted({*types[concept].split("+"), identifier}))
            types[concept] = shared.setdefault(kind, kind)
            identifiers[name] = identifier
    if not types and not _is_rxnorm(path):
        log.warning("There is no MRSTY.RRF beside %s, so its names have no type or label.", path)
    return types, {name.lower(): identifier for name, identifier in identifiers.items()}


def _atoms(path: Path, choice: Choice, types: dict[str, str]) -> Iterator[Entry]:
    rxnorm, languages, sources = _is_rxnorm(path), choice.language_codes, choice.source_names
    prefix, default = ("RXNORM:", "drug") if rxnorm else ("UMLS:", "")
    parents = _parents(path)
    for row in piped_rows(path, 18):
        concept, language, source, term, suppressed = row[0], row[1], row[11], row[14], row[16]
        if suppressed not in ("N", "") or (languages and language not in languages):
            continue
        if sources and source.upper() not in sources:
            continue
        kind = types.get(concept, default)
        if rxnorm and row[12] in _DOSE_FORMS:
            continue
        if rxnorm and (source, row[12]) == ("RXNORM", "IN"):
            kind += f"+{INGREDIENT}"
        if rxnorm:  # it leaves the UMLS's three marks of preference empty
            preferred = source == "RXNORM" and row[12] not in _RXNORM_SYNONYMS
        else:
            preferred = row[2] == "P" and row[4] == "PF" and row[6] == "Y"
        label = "treatment" if rxnorm else label_of(kind)
        rank, above = PREFERRED if preferred else SYNONYM, "|".join(parents.pop(concept, ()))
        yield Entry(term, prefix + concept, "", label, kind, 0, rank, parents=above)


def read_inflections(path: Path) -> Iterator[tuple[str, str]]:
    """LRAGR's (inflected form, base form) pairs."""
    return ((row[1], row[5]) for row in piped_rows(path, 6))
