"""The feature lexicon's names: the packaged vocabularies, cleaned, and clinterm's own lists."""

import functools
from collections.abc import Iterator

from clinterm.lexicon.entries import PREFERRED, SYNONYM, Entry, label_of
from clinterm.lexicon.frozen import packaged
from clinterm.lexicon.normalising import exact
from clinterm.text import english
from clinterm.text.phrases import grouped

_OWN_LISTS = ("problems", "tests", "treatments", "anatomy")


def sources() -> list[list[Entry]]:
    """The entries of each source, the most trusted first."""
    readers = (packaged.diseases, packaged.drugs, packaged.phenotypes, packaged.diagnoses)
    vocabularies = [list(map(_as_name, filter(_is_sound, read()))) for read in readers]
    return [list(_own_entries()), *vocabularies]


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


def _as_name(entry: Entry) -> Entry:
    """Without its code, which the terminology gives. A short form matches only in capitals."""
    is_short = entry.rank != PREFERRED and _is_short_form(entry.term)
    term = entry.term.upper() if is_short else entry.term
    return Entry(term, label=entry.label, type=entry.type, rank=entry.rank)


def _own_entries() -> Iterator[Entry]:
    for name in _OWN_LISTS:
        for synonyms, kind in grouped(f"feature_lexicon/{name}.txt"):
            terms = synonyms.split(" = ")
            for term in terms:
                rank = PREFERRED if term == terms[0] else SYNONYM
                yield Entry(term, label=label_of(kind), type=kind, rank=rank)
