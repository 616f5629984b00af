"""An entry of a lexicon, as readers give it, and the semantic types that entries have."""

import functools
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from clinterm.base.cache import checksums
from clinterm.base.files import DATA, listed
from clinterm.text import english
from clinterm.text.phrases import grouped

PREFERRED, SYNONYM = 0, 1
INGREDIENT = "ingredient"  # the last of the types of an ingredient of drugs
_RULES = "lemmas.tsv spellings.tsv semantic_types.txt mesh_branches.tsv obo_roots.tsv".split()


class Entry(NamedTuple):
    """One name for a concept. Text that is not known is empty."""

    term: str
    code: str = ""
    name: str = ""  # the concept's preferred name; by default its first term of the best rank
    label: str = ""  # problem, test, treatment, or a label of the user's
    type: str = ""  # the semantic type; several are joined by "+"
    frequency: int = 0
    rank: int = SYNONYM  # among entries of one spelling and frequency, the lowest is linked to
    page: str = ""  # where a crawled term was found
    parents: str = ""  # the codes or names of the concepts above it, joined by "|"


def rules_stamp() -> object:
    """What changes with the tables by which entries are normalised and typed."""
    return english.stamps(), checksums(DATA / name for name in _RULES)


@functools.cache
def _labels() -> dict[str, str]:
    return dict(grouped("semantic_types.txt"))


@functools.lru_cache(1 << 14)
def label_of(semantic_type: str) -> str:
    """problem, test, treatment or "", from the first of a compound's types that has a label."""
    return next(filter(None, map(_labels().get, semantic_type.split("+"))), "")


@functools.cache
def _branches() -> list[tuple[str, tuple[str, ...]]]:
    rows = (line.split("\t") for line in listed("mesh_branches.tsv"))
    return [(name, tuple(prefixes.split())) for name, prefixes in rows]


def mesh_type(tree_numbers: Iterable[str]) -> str:
    """The semantic type of a MeSH heading."""
    ranks = list(map(_branch_of, {number[:15] for number in tree_numbers}))
    best = min(ranks, default=len(_branches()))
    return _branches()[best][0] if best < len(_branches()) else "other"


@functools.lru_cache(1 << 14)
def _branch_of(number: str) -> int:
    fits = (at for at, (_, prefixes) in enumerate(_branches()) if number.startswith(prefixes))
    return next(fits, len(_branches()))


def descendants(root: str, children: Mapping[str, list[str]]) -> set[str]:
    """The root, and all below it in a hierarchy."""
    found, waiting = set(), [root]
    while waiting:
        if (concept := waiting.pop()) not in found:
            found.add(concept)
            waiting += children.get(concept, ())
    return found


def natural_order(name: str) -> str:
    """An inverted name, "Abdomen, Acute", as "Acute Abdomen". Lists of things stay as they are."""
    parts = name.split(", ")
    if len(parts) == 1 or any(part.startswith(("and ", "or ", "with")) for part in parts):
        return name
    return " ".join(reversed(parts))
