"""The core's text files in data/terminology. Their format is in docs/terminology.md."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from clinterm.base.files import DATA
from clinterm.terminology.concept import Concept

FOLDER = DATA / "terminology"
LOOKED_UP = FOLDER / "codes.tsv"
_KEYED = re.compile(r"(is|implies|codes|unit|range|convert|brands|kind): *(.*)")


def written() -> list[Concept]:
    """The concepts as their files have them, without the codes that were looked up."""
    return [concept for path in sorted(FOLDER.glob("*.txt")) for concept in read(path)]


def with_looked_up_codes(concepts: list[Concept]) -> list[Concept]:
    if not LOOKED_UP.exists():
        return concepts
    lines = (x for x in LOOKED_UP.read_text("utf-8").splitlines() if not x.startswith("#"))
    rows = {x["concept"]: x for x in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)}
    return [_coded(each, rows[each.name]) if each.name in rows else each for each in concepts]


def _coded(concept: Concept, row: dict[str, str]) -> Concept:
    codes, broader = _marked(f"{row['code']}|{row['codes']}".split("|"))
    return replace(
        concept,
        code=row["code"].lstrip("~") or None,
        codes=tuple(dict.fromkeys([*codes, *concept.codes])),
        broader_codes=tuple(dict.fromkeys([*broader, *concept.broader_codes])),
    )


def _marked(codes: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """All the codes, and those that `~` marks as broader."""
    return tuple(x.lstrip("~") for x in codes if x), tuple(x[1:] for x in codes if x[:1] == "~")


def read(path: Path) -> Iterator[Concept]:
    label, above = "", list[str]()
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("label:"):
            label = line.removeprefix("label:").strip()
        elif line.strip() and not line.lstrip().startswith("#"):
            above = above[: (len(line) - len(line.lstrip())) // 2]
            concept = _concept(line, label, above[-1:])
            above.append(concept.name)
            yield concept


def _concept(line: str, label: str, above: list[str]) -> Concept:
    name, *parts = (part.strip() for part in line.split("|"))
    fields = dict((x[1], x[2]) if (x := _KEYED.match(part)) else ("", part) for part in parts)

    def listed(key: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, fields.get(key, "").split(";"))))

    kind, ingredients = None, tuple[str, ...]()
    if label == "drug":
        kind = fields.get("kind", "combination" if " + " in name else "ingredient")
        ingredients = () if kind in ("class", "product") else tuple(name.split(" + "))
    limits = [float(each) for each in fields.get("range", "").split()]
    codes, broader = _marked(fields.get("codes", "").split())
    parents = (*above, *listed("is"), *(ingredients if kind == "combination" else ()))
    return Concept(
        name,
        "treatment" if kind else label,
        kind,
        listed(""),
        listed("brands"),
        tuple(dict.fromkeys(parents)),
        listed("implies"),
        codes,
        ingredients,
        fields.get("unit"),
        (limits[0], limits[1]) if limits else None,
        {
            unit: (float(factor), float(offset[0]) if offset else 0.0)
            for unit, factor, *offset in map(str.split, listed("convert"))
        },
        broader_codes=broader,
    )
