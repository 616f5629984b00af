"""The folder's table of concepts: the part of the terminology that its queries need."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import orjson

from clinterm.base.table import Table
from clinterm.facts.units import usual_unit
from clinterm.query.conditions import ALLERGY, is_allergy
from clinterm.query.rows import Wording
from clinterm.terminology.concept import Concept, Terminology

_TYPES: dict[str, Any] = {
    **{"concept": str, "concept_number": int, "label": str, "kind": str, "mentions": int},
    **{"known": bool, "shareable": bool, "unit": str, "scale": str},
    **dict.fromkeys(
        ("parents", "broader", "implies", "names", "codes", "broader_codes"), list[str]
    ),
}


def concepts_of(wordings: Mapping[Wording, int], terminology: Terminology) -> Table:
    """Each concept that is mentioned, and all under which one of those counts. None is shareable.

    They are numbered down the hierarchy, so that a concept's narrower ones are near it.
    """
    mentions, labels = Counter[str](), dict[str, str]()
    for wording, count in sorted(wordings.items(), key=lambda each: (each[1], each[0])):
        mentions[wording.concept] += count
        labels[wording.concept] = wording.label
    rows: dict[str, dict[str, Any]] = {}
    waiting = list(labels)
    while waiting:
        if (name := waiting.pop()) not in rows:
            known = terminology.get(name)
            row = rows[name] = _row(known or Concept(name, labels.get(name, "")), terminology)
            row |= {"known": bool(known), "mentions": mentions[name]}
            row["names"] = _names(known) if known else []
            waiting += row["broader"] + row["implies"]
    ordered = [rows[name] for name in sorted(rows, key=lambda name: _path(name, rows))]
    columns = {name: [row.get(name) for row in ordered] for name in _TYPES}
    return Table(columns | {"concept_number": list(range(len(rows)))}, _TYPES)


def _row(concept: Concept, terminology: Terminology) -> dict[str, Any]:
    broader = {concept.name, *terminology.ancestors(concept.name)}
    implied = _implied(broader, terminology)
    if is_allergy(concept.name):
        implied |= _allergens(broader, terminology)
    scale = {"range": concept.range, "conversions": concept.conversions}
    return {
        "concept": concept.name,
        **{x: getattr(concept, x) for x in ("label", "kind", "parents", "codes", "broader_codes")},
        "unit": usual_unit(concept),
        "scale": concept.unit and orjson.dumps(scale).decode(),
        "broader": sorted(broader),
        "implies": sorted(implied - broader),
    }


def _names(concept: Concept) -> list[str]:
    """In lower case, and without those that mean it only near certain words."""
    synonyms = (each for each in concept.synonyms if not each.endswith("]"))
    return sorted({each.lower() for each in (concept.name, *synonyms, *concept.brands)})


def _implied(names: set[str], terminology: Terminology) -> set[str]:
    """The problems that follow from these concepts, and all that is broader than those."""
    found = set[str]()
    while names:
        direct = {x for name in names if (each := terminology.get(name)) for x in each.implies}
        names = direct.union(*map(terminology.ancestors, direct)) - found
        found |= names
    return found


def _allergens(names: set[str], terminology: Terminology) -> set[str]:
    """A mention of penicillin allergy says of penicillin what "allergic to penicillin" does."""
    stems = (re.sub(ALLERGY, "", name) for name in names if is_allergy(name))
    found = (terminology.get("medication" if stem == "drug" else stem) for stem in stems)
    drugs = {each.name for each in found if each and each.kind}
    return drugs.union(*map(terminology.ancestors, drugs))


def _path(name: str, rows: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """From the top down, by first parents. A user's lexicon may have a cycle."""
    path = [name]
    while (parents := rows[path[-1]]["parents"]) and parents[0] not in path:
        path.append(parents[0])
    return path[::-1] if rows[name]["known"] else ["", name]
