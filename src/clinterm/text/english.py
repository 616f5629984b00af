"""General English: word frequencies (wordfreq), inflections (simplemma), and American spelling.

Both packages take most of a second to load, so their English data is compiled once into a trie.
"""

import functools
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import marisa_trie
import numpy as np

from clinterm.base import archive
from clinterm.base.cache import cached, package_file, stamp
from clinterm.base.files import listed
from clinterm.base.messages import log

_KIND, _FORMAT = "word list", 2


class _English(NamedTuple):
    number_of: Any  # word -> its number, or None
    word_at: Any
    centizipfs: memoryview
    bases: memoryview  # the number of the word's base form, or -1 if it is in no dictionary
    fingerprint: str


def _compile(path: Path) -> None:
    import wordfreq
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    log.info("Compiling the English word list; this is done once.")
    dictionary = DefaultDictionaryFactory().get_dictionary("en")
    bases = {word: base for word, base in dictionary.items() if word.islower() and base.islower()}
    bands = wordfreq.get_frequency_list("en")  # one for each centibel, from a frequency of 1 down
    centizipfs = {word: 900 - band for band, words in enumerate(bands) for word in words}
    trie = marisa_trie.Trie([*centizipfs, *bases, *bases.values()], num_tries=1)
    words = [word for word, _ in sorted(trie.items(), key=lambda item: item[1])]
    arrays: archive.Arrays = {
        "trie": np.frombuffer(trie.tobytes(), np.uint8),
        "centizipfs": np.array([centizipfs.get(word, 0) for word in words], np.uint16),
        "bases": np.array([trie[bases[word]] if word in bases else -1 for word in words], np.int32),
    }
    content = (json.dumps(each, sort_keys=True).encode() for each in (centizipfs, bases))
    archive.save(path, _KIND, _FORMAT, {"fingerprint": archive.checksum_of(content)}, arrays)


def _open(path: Path) -> _English:
    meta, arrays = archive.load(path, _KIND, _FORMAT)
    trie = marisa_trie.Trie().frombytes(arrays["trie"].tobytes())
    columns = arrays["centizipfs"].data, arrays["bases"].data
    return _English(trie.get, trie.restore_key, *columns, meta["fingerprint"])


def stamps() -> list[tuple[str, int, int]]:
    """The versions of the data, for the keys of whatever is compiled from it."""
    return [
        stamp(package_file("wordfreq", "data/large_en.*")),
        stamp(package_file("simplemma", "strategies/dictionaries/data/en.*")),
    ]


@functools.cache
def _english() -> _English:
    return cached("english", (_FORMAT, stamps()), _compile, _open)


def fingerprint() -> str:
    """A checksum of the frequencies and base forms, which trained models depend on."""
    return _english().fingerprint


@functools.lru_cache(1 << 16)
def _number(word: str) -> int | None:
    try:
        number: int | None = _english().number_of(word)
    except UnicodeEncodeError:  # half of a surrogate pair
        return None
    return number


@functools.lru_cache(1 << 16)
def zipf(word: str) -> float:
    """log10 of a lower-case word's uses in a billion words: 7.7 for "the", 0 if it is unknown."""
    number = _number(word)
    return 0.0 if number is None else _english().centizipfs[number] / 100


def dictionary_form(word: str) -> str | None:
    """The base form that a general dictionary gives, or None for names and most technical words."""
    number, english = _number(word), _english()
    if number is None or (base := english.bases[number]) < 0:
        return None
    return word if base == number else english.word_at(base)


def is_ordinary(word: str) -> bool:
    """Whether a lower-case word is everyday English: "all" and "aids", but not "copd" or "mri"."""
    frequency = zipf(word)
    return frequency >= 5 or (frequency >= 3 and dictionary_form(word) is not None)


# Few words hold any of these, and only they meet the rules.
_MAYBE_BRITISH = re.compile("[ao]e|our|[iy]s[aei]|[tb]re|ulph|euc|ogu|mme|ence|grey|oul|ll[ei]")


@functools.cache
def _spellings() -> list[tuple[str, re.Pattern[str], str]]:
    rows = (line.split("\t") for line in listed("spellings.tsv"))
    return [(cue, re.compile(british), folded) for cue, british, folded in rows]


@functools.lru_cache(1 << 16)
def american(word: str) -> str:
    """A lower-case word in its American spelling: anaemia, oedema, tumour, catheterised."""
    if _MAYBE_BRITISH.search(word):
        for cue, british, folded in _spellings():
            if cue in word:
                word = british.sub(folded, word)
    return word
