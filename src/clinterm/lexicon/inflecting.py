"""Teaching a lexicon the inflections that the lemmatiser does not undo, from SPECIALIST's LRAGR.

They become further entries, so that matching needs nothing but the lexicon itself.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from clinterm.lexicon.entries import SYNONYM, Entry
from clinterm.lexicon.normalising import exact


def missed_forms(inflections: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    """For each word in normal form, the other forms of its base word that normalise otherwise."""
    families = defaultdict[str, set[str]](set)
    for inflected, base in inflections:
        if inflected.isalpha() and base.isalpha() and len(base) > 3:
            families[base.lower()].update((inflected.lower(), base.lower()))
    forms = defaultdict[str, set[str]](set)
    for family in families.values():
        spellings = {exact(word): word for word in sorted(family)}
        for form, word in spellings.items() if len(spellings) > 1 else ():
            forms[form] |= set(spellings.values()) - {word}
    return dict(forms)


def with_forms(entries: Iterable[Entry], forms: dict[str, set[str]]) -> Iterator[Entry]:
    """Each entry, and a copy for each other form of each of its words."""
    for entry in entries:
        yield entry
        words = entry.term.split()
        for at, word in enumerate(words):
            for other in sorted(forms.get(exact(word), ())):
                term = " ".join([*words[:at], other, *words[at + 1 :]])
                yield entry._replace(term=term, frequency=0, rank=entry.rank + SYNONYM)
