"""The feature lexicon's names: the packaged vocabularies, cleaned, and clinterm's own lists."""

import functools
import re
from collections.abc import Iterator

from clinterm.lexicon.entries import PREFERRED, SYNONYM, Entry, label_of, natural_order
from clinterm.lexicon.frozen import packaged
from clinterm.lexicon.normalising import exact
from clinterm.text import english
from clinterm.text.phrases import grouped

_DOSED_AS = re.compile(
    r"(?<= )((eye|ear|nasal|skin) )?(drop|cream|spray|tablet|inhaler|injection) $"
)
_OWN_LISTS = ("problems", "tests", "treatments", "anatomy")


def sources() -> list[list[Entry]]:
    """The entries of each source, the most trusted first."""
    readers = (packaged.diseases, packaged.drugs, packaged.phenotypes, packaged.diagnoses)
    vocabularies = [list(filter(_is_sound, read())) for read in readers]
    coded = _by_name(vocabularies)
    vocabularies = [list(_coded(entries, coded)) for entries in vocabularies]
    return [list(_own_entries(_by_name(vocabularies))), *vocabularies]


def _by_name(vocabularies: list[list[Entry]]) -> dict[tuple[str, str], Entry]:
    """For each normal form and label, the first entry that has a code."""
    coded: dict[tuple[str, str], Entry] = {}
    for entries in vocabularies:
        for entry in sorted(entries, key=lambda each: each.rank):
            if entry.code:
                coded.setdefault((exact(entry.term), entry.label), entry)
    return coded


@functools.cache
def _junk() -> frozenset[str]:
    return frozenset(exact(term) for term, _ in grouped("feature_lexicon/junk.txt"))


def _is_short_form(term: str) -> bool:
    return len(term) <= 3 or (len(term) == 4 and term.isupper())


def _is_sound(entry: Entry) -> bool:
    """Synonyms include everyday words ("combined"), and names that mostly mean something else."""
    form = exact(entry.term)
    everyday = entry.rank != PREFERRED and english.is_ordinary(form[:-1])
    return form not in _junk() and (_is_short_form(entry.term) or not everyday)


def _coded(entries: list[Entry], coded: dict[tuple[str, str], Entry]) -> Iterator[Entry]:
    """One idea gets one code: its name's in the first vocabulary that has any.

    Short forms have many senses, and get none.
    """
    for entry in entries:
        same = coded.get((_namesake(entry.name), entry.label), entry)
        if entry.rank != PREFERRED and _is_short_form(entry.term):
            yield entry._replace(term=entry.term.upper(), code="")
        elif same.code.partition(":")[0] != entry.code.partition(":")[0]:
            yield entry._replace(code=same.code, name=same.name)
        else:
            yield entry


@functools.lru_cache(1 << 15)
def _namesake(name: str) -> str:
    """The normal form of a concept's name, less any form of dosing: "timolol eye drops"."""
    return _DOSED_AS.sub("", exact(natural_order(name)))


def _own_entries(coded: dict[tuple[str, str], Entry]) -> Iterator[Entry]:
    """The package's lists. Names that mean the same take the code of the first that has one."""
    for name in _OWN_LISTS:
        for synonyms, kind in grouped(f"feature_lexicon/{name}.txt"):
            terms, label = synonyms.split(" = "), label_of(kind)
            spelt_out = (term for term in terms if not term.isupper())
            known = (coded.get((exact(term), label)) for term in spelt_out)
            concept = next(filter(None, known), Entry(""))
            for term in terms:
                rank = PREFERRED if term == terms[0] else SYNONYM
                yield Entry(term, concept.code, concept.name, label, kind, rank=rank)
