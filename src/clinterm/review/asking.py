"""Asking: `find`'s queries on the page, and checking their counts on samples."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, NamedTuple

from clinterm.base.errors import ClintermError, UsageError
from clinterm.cleaning.steps import clean
from clinterm.query.completion import completions
from clinterm.query.folder import Folder
from clinterm.query.search import Search
from clinterm.review import estimates
from clinterm.review.hiding import Sweeper
from clinterm.review.strata import HITS, NEAR, STRATA, Strata, Unit, mentions_of, shuffled, units_of
from clinterm.store.checks import UNSURE, Check, Verdict
from clinterm.store.folder import Store
from clinterm.store.work import NO, YES, Conflict

PAGE = 20  # hits
DEAL = 30  # cards from a stratum at a time
_PATIENCE = 5  # seconds to wait for an identifier to be hidden in the tables

Json = dict[str, Any]


class Texts(NamedTuple):
    """Every document, in the order of documents.csv."""

    keys: list[str]
    given: list[str]
    readable: list[str]


class Standing:
    """A check at one moment. Each stratum is in its random order, and is dealt from the top."""

    def __init__(self, check: Check, strata: Strata, verdicts: Mapping[str, Verdict]) -> None:
        self.check, self.strata, self.verdicts = check, strata, verdicts
        self.dealt = {name: strata.units[name][: check.dealt.get(name, 0)] for name in STRATA}
        # Verdicts beyond a gap wait for it to be filled. With them, the sample would not be random.
        self.judged = {
            name: [verdicts[x.key] for x in takewhile(lambda x: x.key in verdicts, dealt)]
            for name, dealt in self.dealt.items()
        }
        self.samples = {name: self._sample(name) for name in STRATA}
        self.precision = self.samples[HITS].share()
        self.corrected = estimates.total(self.samples[name] for name in (HITS, NEAR))
        self.overall = estimates.total(self.samples.values())  # it assumes nothing of the rest
        self.left = sum(x.key not in verdicts for dealt in self.dealt.values() for x in dealt)

    def following(self) -> str | None:
        """The strata take turns, so that there is an estimate from early on."""
        open_ = [name for name in STRATA if len(self.judged[name]) < len(self.dealt[name])]
        name = min(open_, key=lambda each: len(self.judged[each]), default=None)
        return name and self.dealt[name][len(self.judged[name])].key

    def find(self, key: str) -> tuple[str, Unit]:
        for found in ((name, x) for name in STRATA for x in self.dealt[name] if x.key == key):
            return found
        raise Conflict("That was not saved, as a new run has changed the sample.")

    def _sample(self, name: str) -> estimates.Sample:
        said = Counter(each.verdict for each in self.judged[name])
        return estimates.Sample(len(self.strata.units[name]), said[YES], said[NO], said[UNSURE])


class Asking:
    """The page knows a letter or a patient by the letters' numbers, and never by an id."""

    def __init__(self, store: Store, sweeper: Sweeper) -> None:
        self._store, self._sweeper, self.checks = store, sweeper, store.checks()
        self._texts = functools.lru_cache(1)(self._read_texts)  # by the store's stamp
        self._strata = functools.lru_cache(8)(self._stratified)

    def outline(self) -> Json:
        with self._folder() as folder:
            checks = [each._asdict() for each in self.checks.all()]
            return {"patients": folder.settings["patients"], "checks": checks}

    def completions(self, typed: str) -> list[Json]:
        with self._folder() as folder:
            found = completions(folder, typed, 8)
        return [{"name": name, "label": label, "matched": by} for name, label, by in found]

    def answer(self, query: str, patients: bool, offset: int) -> Json:
        """The count, how the query was read, and a page of hits with their evidence."""
        with self._folder() as folder:
            search, held = Search(folder, query, patients), units_of(folder, patients)
            page = f"SELECT unit FROM {search.verdicts} WHERE picked ORDER BY unit LIMIT ? OFFSET ?"
            units, found = folder.column(page, PAGE, offset), search.evidence(PAGE, offset)
        hide, evidence = self._store.marks().hide, defaultdict(list)
        for row in found:
            text, start = hide(row["sentence"]), row["offset"]
            end = start + len(row["text"])
            said = {name: row[name] and hide(row[name]) for name in ("concept", "status", "value")}
            shown = {
                "number": row["number"] + 1,
                "excerpt": [text[:start], text[start:end], text[end:]],
            }
            evidence[row["number"]].append(said | shown)
        return {
            "count": search.count,
            "total": search.total,
            "meanings": [hide(str(each)) for each in search.meanings],
            "offset": offset,
            "page": PAGE,
            "hits": [
                {
                    "numbers": [number + 1 for number in held[unit]],
                    "evidence": [each for number in held[unit] for each in evidence[number]],
                }
                for unit in units
            ],
        }

    def begin(self, query: str, patients: bool) -> str:
        """A query has one check. Dealing afresh would let one choose the better of two samples."""
        check = self.checks.new(query, patients, {HITS: DEAL, NEAR: DEAL})
        self._strata(check.id, check.query, patients, self._stamp())  # a wrong query is not stored
        self.checks.add(check)
        return check.id

    def standing(self, name: str) -> Standing:
        check = self.checks.get(name)
        strata = self._strata(check.id, check.query, check.patients, self._stamp())
        return Standing(check, strata, self.checks.verdicts(name))

    def deal(self, name: str, stratum: str, was: int) -> None:
        """`was` is how many the page shows as dealt, so that a second click deals no more."""
        if stratum not in STRATA:
            raise UsageError(f"The strata are {', '.join(STRATA)}.")
        self.checks.deal(name, stratum, was + DEAL)

    def judge(self, name: str, key: str, reviewer: str, verdict: Any, was: Any) -> None:
        if verdict not in (YES, NO, UNSURE, None):
            raise UsageError("A verdict is yes, no or unsure.")
        self.standing(name).find(key)
        self.checks.judge(name, key, reviewer, verdict, was)

    def shown(self, name: str, key: str | None = None) -> Json:
        """The check, with that card, or else with the next that has no verdict."""
        standing = self.standing(name)
        key, said = key or standing.following(), standing.verdicts

        def cards(stratum: str) -> Iterator[Json]:
            for unit in standing.dealt[stratum]:
                verdict = said[unit.key].verdict if unit.key in said else None
                yield {"key": unit.key, "number": unit.numbers[0] + 1, "verdict": verdict}

        found = {x: getattr(standing, x) for x in ("precision", "corrected", "overall")}
        return {
            **standing.check._asdict(),
            **{name: each and each._asdict() for name, each in found.items()},
            "strata": {x: standing.samples[x]._asdict() | {"cards": [*cards(x)]} for x in STRATA},
            "left": standing.left,
            "deal": DEAL,
            "card": self._card(standing, key) if key else None,
        }

    def _card(self, standing: Standing, key: str) -> Json:
        """Its letters, with the words that bear on the query marked, but not how they were read."""
        (stratum, unit), texts = standing.find(key), self._texts(self._stamp())
        marked = defaultdict(list)
        readable = [texts.readable[number] for number in unit.numbers]
        for at, *extent in standing.strata.words.found_in(readable):
            marked[unit.numbers[at]].append(tuple(extent))
        with self._folder() as folder:
            for number, start, end in mentions_of(standing.strata.meanings, folder, unit.numbers):
                cleaned = clean(texts.given[number])
                marked[number].append(cleaned.forward(start, end) if cleaned else (start, end))
        letters = [
            {"number": number + 1, "text": text, "marked": _merged(marked[number])}
            for number, text in zip(unit.numbers, readable, strict=True)
        ]
        said = standing.verdicts.get(key)
        verdict = said._asdict() if said else {"verdict": None}
        return {"key": key, "stratum": stratum, "letters": letters, **verdict}

    def _stamp(self) -> tuple[int, int]:
        """The store's, once no marked identifier is left in it or in the folder's tables."""
        state = self._sweeper.state(_PATIENCE)
        if state["busy"] or state["fault"] or not self._store.is_swept():
            raise ClintermError(
                "Questions wait until the marked identifiers are hidden everywhere."
            )
        return self._store.stamp()

    @contextmanager
    def _folder(self) -> Iterator[Folder]:
        self._stamp()
        with Folder(self._store.results) as folder:
            yield folder

    def _read_texts(self, _: object) -> Texts:
        keys, given = list[str](), list[str]()
        for packed, tagged in self._store.letters.batches():
            keys += [key or f"empty-{at}" for at, key in enumerate(packed.keys, len(keys))]
            given += [each.text for each in tagged.documents]
        return Texts(keys, given, [x.text if (x := clean(text)) else text for text in given])

    def _stratified(self, seed: str, query: str, patients: bool, stamp: object) -> Strata:
        texts = self._texts(stamp)
        with self._folder() as folder:
            strata = Strata(folder, query, patients, texts.keys, texts.readable)
        strata.units = {name: shuffled(units, seed) for name, units in strata.units.items()}
        return strata


def _merged(extents: list[tuple[int, ...]]) -> list[list[int]]:
    merged: list[list[int]] = []
    for start, end in sorted(extents):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return merged
