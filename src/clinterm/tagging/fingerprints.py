"""Fingerprints of the data that a model's features read, but that its file does not hold.

A model would give other answers, in silence, if any of these changed. So its file records their
fingerprints, and loading it checks those that it reads.
"""

import functools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from clinterm.base import archive
from clinterm.base.errors import ClintermError
from clinterm.base.files import DATA, listed
from clinterm.lexicon.frozen.compiled import feature_lexicon
from clinterm.sequence.model import KIND, VERSION
from clinterm.tagging.classes import builtin_classes
from clinterm.text import english

POS_FILE = DATA / "pos.model"

ENGLISH = "English word list"
WORD_FORMS = "table of lemmas and spellings"
FEATURE_LEXICON = "feature lexicon"
WORD_CLASSES = "table of word classes"
POS = "part-of-speech model"

# Files of format 1 that record no fingerprints were written by clinterm 0.1.0, which had these.
# Never change them: to improve a source, add it under a new name, for new models to read.
RELEASED = {
    ENGLISH: "bab30fa0",
    WORD_FORMS: "ebb7356c",
    FEATURE_LEXICON: "539303ff",
    WORD_CLASSES: "701cb69c",
    POS: "83abd3e3",
}


def _word_forms() -> str:
    lines = [*listed("lemmas.tsv"), *listed("spellings.tsv")]
    return archive.checksum_of(["\n".join(lines).encode()])


def _pos() -> str:
    arrays = archive.load(POS_FILE, KIND, VERSION)[1]
    return archive.checksum_of(arrays[name] for name in sorted(arrays))


_SOURCES: dict[str, Callable[[], str]] = {
    ENGLISH: english.fingerprint,
    WORD_FORMS: _word_forms,
    FEATURE_LEXICON: lambda: feature_lexicon().fingerprint,
    WORD_CLASSES: lambda: archive.checksum_of([builtin_classes().keys, builtin_classes().classes]),
    POS: _pos,
}


@functools.cache
def installed(source: str) -> str:
    return _SOURCES[source]()


def current() -> dict[str, str]:
    """What a model that is trained now records."""
    return {source: installed(source) for source in _SOURCES}


def recorded(meta: Mapping[str, Any]) -> dict[str, str]:
    """What a stored model was trained with, from its header."""
    return dict(meta.get("fingerprints", RELEASED))


def check(path: Path, trained_with: Mapping[str, str], sources: Iterable[str]) -> None:
    """Refuse the model at `path` if any of these sources is not the one it was trained with."""
    for source in sources:
        if trained_with.get(source) != installed(source):
            raise ClintermError(
                f"{path} was trained with another {source} (fingerprint "
                f"{trained_with.get(source)}) than the one installed ({installed(source)}), and "
                "would give different answers. Install clinterm again with the versions of the "
                "packages that it requires (`pip check` lists any that differ), or train the "
                "model again."
            )
