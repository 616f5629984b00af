"""OBO ontologies: Mondo, HPO, the Disease Ontology, MAxO and their like.

Only the few tags that a lexicon needs are parsed. Published files often break the grammar in
others (definitions, cross-references), and strict parsers then refuse them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from clinterm.base.files import listed
from clinterm.formats.limits import Unreadable
from clinterm.lexicon.entries import PREFERRED, SYNONYM, Entry, descendants, label_of

_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')
_ESCAPE = re.compile(r"\\(.)")
_REMARK = re.compile(r"\s(?:!\s.*|\{[^{}=]+=[^{}]*\}\s*(?:!.*)?)$")


@dataclass(slots=True)
class OboTerm:
    line: int
    id: str = ""
    name: str = ""
    synonyms: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    obsolete: bool = False


def read_obo(lines: Iterable[tuple[int, str]]) -> Iterator[Entry]:
    """The names and exact synonyms of the ontology's own, current terms, typed by their roots."""
    terms = [term for term in obo_terms(lines) if not term.obsolete]
    if nameless := next((term for term in terms if not term.id), None):
        raise Unreadable(f"line {nameless.line} starts a term with no id")
    prefixes = Counter(_prefix(term.id) for term in terms if term.name)
    own = max(prefixes, key=prefixes.__getitem__, default="")
    types = _types(terms)
    for term in terms:
        if term.name and _prefix(term.id) == own:
            kind = types.get(term.id) or types.get(own, "")
            parents = "|".join(each for each in term.parents if _prefix(each) == own)
            entry = Entry(term.name, term.id, term.name, label_of(kind), kind, rank=PREFERRED)
            yield entry._replace(parents=parents)
            for synonym in term.synonyms:
                yield entry._replace(term=synonym, rank=SYNONYM)


def _prefix(identifier: str) -> str:
    return identifier.partition(":")[0]


def obo_terms(lines: Iterable[tuple[int, str]]) -> list[OboTerm]:
    terms: list[OboTerm] = []
    # The header, and stanzas other than terms, are read into a term that is not kept.
    term = OboTerm(0)
    for number, line in lines:
        tag, _, value = line.strip().partition(":")
        if tag.startswith("["):
            term = OboTerm(number)
            if tag == "[Term]":
                terms.append(term)
        elif tag == "id":
            term.id = _plain(value)
        elif tag == "name":
            term.name = _plain(value)
        elif tag == "is_a":
            term.parents.extend(value.split()[:1])
        elif tag == "is_obsolete":
            term.obsolete = _plain(value) == "true"
        elif tag in ("synonym", "exact_synonym"):
            if not (quoted := _SYNONYM.match(value.lstrip())):
                raise Unreadable(f"line {number} has a synonym that is not in quotes")
            if quoted[2] == "EXACT" or tag == "exact_synonym":
                term.synonyms.append(_ESCAPE.sub(r"\1", quoted[1]))
    return terms


def _plain(value: str) -> str:
    return _ESCAPE.sub(r"\1", _REMARK.sub("", value)).strip()


def _types(terms: list[OboTerm]) -> dict[str, str]:
    """The type of each term that descends from a listed root, and of each listed prefix."""
    children = defaultdict(list)
    for term in terms:
        for parent in term.parents:
            children[parent].append(term.id)
    types: dict[str, str] = {}
    for root, kind in (line.split("\t") for line in listed("obo_roots.tsv")):
        types = dict.fromkeys(descendants(root, children), kind) | types
    return types
