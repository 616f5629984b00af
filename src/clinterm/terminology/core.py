"""The built-in terminology, compiled on first use and kept in the cache."""

import functools
from pathlib import Path
from typing import Any

from clinterm.base import archive
from clinterm.base.cache import cached, checksums, stamp
from clinterm.base.files import DATA
from clinterm.base.messages import log
from clinterm.lexicon.builtin import rules_key
from clinterm.lexicon.entries import Entry, rules_stamp
from clinterm.lexicon.lexicon import Lexicon
from clinterm.terminology import long_tail
from clinterm.terminology.concept import Concept, Terminology
from clinterm.terminology.files import FOLDER, written
from clinterm.terminology.heads import Heads
from clinterm.terminology.names import OBLIQUE
from clinterm.terminology.stored import Stored
from clinterm.terminology.words import words_of

_KIND, _FORMAT = "terminology", 1


@functools.cache
def core() -> Terminology:
    """The core and, beneath it, the long tail. Iterating over it gives the core's concepts."""
    return Terminology(stored())


class _Cached(Stored):
    def __reduce__(self) -> tuple[Any, ...]:
        """A worker maps the file from its own cache."""
        return stored, ()


@functools.cache
def stored() -> Stored:
    return cached(_KIND, cache_key(), _compile, _open)


@functools.cache
def as_lexicon() -> Lexicon:
    """The terminology's names as a lexicon, for finding those that are only like a phrase."""
    return cached("names", (cache_key(), rules_key()), _compile_lexicon, Lexicon.load)


@functools.lru_cache(1 << 16)
def builtin_named(phrase: str, label: str = "") -> Concept | None:
    """The concept that a name, a synonym or a code means, with no words around it."""
    if found := core().get(phrase) or (
        ":" in phrase and next(iter(core().with_code(phrase)), None)
    ):
        return found
    readings = Heads(stored().names, core()).whole(words_of(phrase), label)
    return next((core().get(x.sense.concept) for x in readings if not x.sense.cues), None)


def cache_key() -> object:
    """What changes whenever the terminology may."""
    own = [*FOLDER.glob("*.t*"), DATA / "wording.txt", *Path(__file__).parent.glob("*.py")]
    return checksums(sorted(own)), rules_stamp(), list(map(stamp, long_tail.files()))


def _compile_lexicon(path: Path) -> None:
    from clinterm.lexicon.building import build

    log.info("Compiling the terminology's index of near names; this is done once.")
    names = stored().names
    senses = sorted((x for key in names.rows for x in names.senses(key)), key=lambda x: x.rank)
    entries = (
        # As a row of a user's table would, it names the concept of ours that it is a synonym of.
        Entry(x.text, concept.code or "", x.concept, x.label, rank=x.rank, parents=x.concept)
        for x in senses
        if not x.cues and x.rank != OBLIQUE and (concept := core().get(x.concept))
    )
    build([entries]).save(path)


def _compile(path: Path) -> None:
    from clinterm.terminology.compiling import compiled

    log.info("Compiling the terminology; this is done once.")
    built = compiled(written(), [*long_tail.phenotypes(), *long_tail.diagnoses()])
    archive.save(path, _KIND, _FORMAT, {"size": built.size}, built.arrays)


def _open(path: Path) -> Stored:
    meta, arrays = archive.load(path, _KIND, _FORMAT)
    return _Cached(meta["size"], arrays)
