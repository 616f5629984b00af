"""The built-in terminology as arrays, from which a concept is read only when it is wanted."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

import marisa_trie
import numpy as np
import orjson

from clinterm.base.archive import Arrays, section, under
from clinterm.lexicon.matcher import Matcher
from clinterm.lexicon.strings import Strings
from clinterm.terminology import paraphrases, spelling
from clinterm.terminology.concept import Concept
from clinterm.terminology.names import TAIL_NAME, Names

_FIELDS = [each.name for each in fields(Concept)]


class Stored:
    """The first `size` concepts are the core, and the rest the long tail."""

    def __init__(self, size: int, arrays: Arrays) -> None:
        self.size, self.arrays = size, arrays
        self._records = Strings(**section("concepts", arrays))
        self.get = functools.lru_cache(1 << 16)(self._get)

    @classmethod
    def of(cls, concepts: Sequence[Concept], size: int, names: Names, matcher: Matcher) -> "Stored":
        children, coded, classified = (defaultdict[str, list[str]](list) for _ in range(3))
        for concept in concepts:
            for parent in concept.parents:
                children[parent].append(concept.name)
            for code in dict.fromkeys([concept.code or "", *concept.codes]):
                (classified if code in concept.broader_codes else coded)[code.upper()].append(
                    concept.name
                )
        groups = list(map(names.senses, names.rows))
        words = {
            x for group in groups for s in group if s.rank < TAIL_NAME for x in s.spelt.split()
        }
        spelt, slips = spelling.indexed(words)
        tables = {
            "words": spelt,
            "names": [each.name for each in concepts],
            "children": children,
            "coded": coded,
            "classified": classified,
            "exchanges": list(paraphrases.learnt(names).items()),
        }
        arrays = {name: _bytes(orjson.dumps(table)) for name, table in tables.items()}
        arrays |= _rows("concepts", [[getattr(x, name) for name in _FIELDS] for x in concepts])
        arrays |= _rows("senses", [list(map(tuple, group)) for group in groups])
        arrays["keys"] = np.array(list(names.rows), np.int64)
        arrays["word_keys"] = np.array(sorted(names.word_keys), np.int64)
        arrays["spellings"] = _bytes(slips.tobytes())
        settings, held = matcher.to_arrays()
        arrays |= {"matching": _bytes(orjson.dumps(settings)), **under("matcher", held)}
        return cls(size, arrays)

    @functools.cached_property
    def matcher(self) -> Matcher:
        """Finds the core's names in running text."""
        return Matcher.from_arrays(self._table("matching"), section("matcher", self.arrays))

    @functools.cached_property
    def names(self) -> Names:
        keys, senses = self.arrays["keys"].tolist(), Strings(**section("senses", self.arrays))
        rows = dict(zip(keys, range(len(keys)), strict=True))
        word_keys = set(self.arrays["word_keys"].tolist())
        return Names(rows, lambda row: orjson.loads(senses.at(row)), word_keys)

    @functools.cached_property
    def exchanges(self) -> paraphrases.Exchanges:
        return dict(self._table("exchanges"))

    @functools.cached_property
    def speller(self) -> spelling.Speller:
        slips = marisa_trie.Trie().frombytes(self.arrays["spellings"].tobytes())
        return spelling.Speller(self._table("words"), slips)

    @functools.cached_property
    def numbers(self) -> dict[str, int]:
        """Each concept's position, by its name."""
        names = self._table("names")
        return dict(zip(names, range(len(names)), strict=True))

    def __iter__(self) -> Iterator[Concept]:
        return map(self.at, range(self.size))

    def at(self, number: int) -> Concept:
        record = orjson.loads(self._records.at(number))
        values: list[Any] = [tuple(x) if type(x) is list else x for x in record]
        concept = Concept(*values)
        for unit, (factor, offset) in concept.conversions.items():
            concept.conversions[unit] = factor, offset
        return concept

    def _get(self, name: str) -> Concept | None:
        return self.at(self.numbers[name]) if name in self.numbers else None

    def children(self, name: str) -> list[str]:
        return self._table("children").get(name, [])

    def coded(self, code: str) -> list[str]:
        return self._table("coded").get(code.upper(), [])

    def classified(self, code: str) -> list[str]:
        """In ICD-10-CM a code begins with its category: E11.3 is within E11."""
        wanted = code.upper().replace(".", "")
        if not wanted.startswith("ICD10CM:") or len(wanted) < len("ICD10CM:E11"):
            return []
        tables = (self._table(name).items() for name in ("coded", "classified"))
        return [
            name
            for table in tables
            for each, names in table
            if each.replace(".", "").startswith(wanted) and "-" not in each
            for name in names
        ]

    @functools.cache  # noqa: B019 (a process has one terminology, and keeps it)
    def _table(self, name: str) -> Any:
        return orjson.loads(self.arrays[name].data)


def _bytes(block: bytes) -> Any:
    return np.frombuffer(block, np.uint8)


def _rows(name: str, rows: list[Any]) -> Arrays:
    return under(name, Strings.of([orjson.dumps(row).decode() for row in rows])._asdict())
