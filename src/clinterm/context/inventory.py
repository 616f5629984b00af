"""Each document's abbreviations: those that it defines, and common ones from the inventory."""

import functools
from pathlib import Path

from clinterm.context.topics import opens_subject, topics
from clinterm.context.user_lists import required_rows
from clinterm.text.abbreviations import definitions
from clinterm.text.corpus import Corpus
from clinterm.text.document import Abbreviation
from clinterm.text.headings import SECTIONS, sections
from clinterm.text.phrases import Phrases, grouped

_ANY_TOPIC = "general"


class Inventory:
    """Short forms with their long forms. One that is listed in lower case matches in any case."""

    def __init__(self, users: tuple[tuple[str, str], ...]) -> None:
        self._senses: dict[str, tuple[str, str]] = {}
        for entry, topic in grouped("abbreviations.txt"):
            shorts, long = entry.split(" = ")
            self._senses |= dict.fromkeys(shorts.split(), (long, topic))
        for short, long in users:
            if short.islower():  # it stands for every spelling
                self._senses = {k: v for k, v in self._senses.items() if k.lower() != short}
            self._senses[short] = (long, _ANY_TOPIC)
        self._phrases = Phrases(list(self._senses))

    def _sense(self, written: str) -> tuple[str, str]:
        return self._senses.get(written) or self._senses.get(written.lower(), ("", _ANY_TOPIC))

    def expand(self, corpus: Corpus) -> list[list[Abbreviation]]:
        """Each document's definitions, then the inventory's, in order of first use."""
        found: list[dict[str | tuple[str, str], Abbreviation]] = [{} for _ in corpus.documents]
        shorts, longs = definitions(corpus)
        for document, short, long in zip(
            corpus.document_at(shorts.starts).tolist(),
            corpus.slices(shorts.starts, shorts.ends),
            corpus.slices(longs.starts, longs.ends),
            strict=True,
        ):
            defined = Abbreviation(short, " ".join(long.split()), "text")
            if found[document].setdefault(short, defined) != defined:  # defined again, otherwise
                found[document][short, defined.long] = defined

        firsts, stops, _ = self._phrases.outermost(corpus)
        if not len(firsts):
            return [list(each.values()) for each in found]
        # Letterheads and signatures are full of initials, degrees and postcodes.
        in_body = sections(corpus)[firsts] < SECTIONS.index("letterhead")
        in_body &= ~opens_subject(corpus, firsts)
        firsts, stops = firsts[in_body], stops[in_body]
        written = corpus.slices(corpus.starts[firsts], corpus.ends[stops - 1])
        about = {topic: each.tolist() for topic, each in topics(corpus).items()}
        uses = zip(corpus.document_of[firsts].tolist(), written, strict=True)
        for document, short in dict.fromkeys(uses):
            long, topic = self._sense(short)
            if long and (topic == _ANY_TOPIC or about[topic][document]):
                found[document].setdefault(short, Abbreviation(short, long, "inventory"))
        return [list(each.values()) for each in found]


@functools.lru_cache(4)
def inventory_with(users: tuple[tuple[str, str], ...]) -> Inventory:
    return Inventory(users)


def read_abbreviations(path: Path) -> list[tuple[str, str]]:
    """Each row of a user's table of `short` and `long`. An empty `long` turns a short form off."""
    return [(row["short"], row["long"]) for _, row in required_rows(path, "short", "long")]
