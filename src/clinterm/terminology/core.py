"""The core terminology, read from the text files in data/terminology."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path

from clinterm.terminology.concept import Concept, Terminology

FOLDER = Path(__file__).parents[1] / "data" / "terminology"
_KEYED = re.compile(r"(is|implies|codes|unit|range|convert|brands|kind): *(.*)")


@functools.cache
def core() -> Terminology:
    return Terminology(each for path in sorted(FOLDER.glob("*.txt")) for each in read(path))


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
        ingredients = {"class": (), "product": tuple(above)}.get(kind, tuple(name.split(" + ")))
    limits = [float(each) for each in fields.get("range", "").split()]
    return Concept(
        name,
        "treatment" if kind else label,
        kind,
        listed(""),
        listed("brands"),
        (*above, *listed("is"), *(ingredients if kind == "combination" else ())),
        listed("implies"),
        tuple(fields.get("codes", "").split()),
        ingredients,
        fields.get("unit"),
        (limits[0], limits[1]) if limits else None,
        {
            u: (float(f), float(sum(map(float, o))))
            for u, f, *o in map(str.split, listed("convert"))
        },
    )
