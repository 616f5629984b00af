"""From streams of entries to the arrays of a `Lexicon`."""

import hashlib
from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np

from clinterm.base.archive import Arrays
from clinterm.base.errors import ClintermError
from clinterm.base.kernels import Array, bounds_of, hash_strings
from clinterm.base.messages import progress
from clinterm.lexicon.entries import Entry
from clinterm.lexicon.index import NameIndex
from clinterm.lexicon.lexicon import Lexicon
from clinterm.lexicon.matcher import CHUNK, LONGEST_NAME, Matcher, name_forms
from clinterm.lexicon.strings import Strings

MOST_ENTRIES = 30_000_000  # all of the UMLS, in every language, has about half as many
_LONGEST_TERM = 10 * LONGEST_NAME  # characters; longer ones are descriptions and formulae
_UNUSUAL = 0.22  # how far linking marks down a concept that annotated sources never use
_TELLING = 100  # with this many concepts in use, that counts half
_SHARE_POWER = 0.15  # of the part of a name's uses that an entry's concept has
_NAMED = "\0"  # marks the name that stands for the code of a concept with none
_COLUMNS = ("concept", "label", "type", "frequency", "rank", "page")


class _Gathered:
    """Entries as columns of numbers. In each numbering, 0 is the empty string."""

    def __init__(self) -> None:
        self.terms: list[str] = []
        self.numbers = array("I")
        self.codes, self.labels, self.types, self.pages = ({"": 0} for _ in range(4))
        self.names, self._name_ranks = [""], [-1]
        self.parents: dict[int, tuple[str, ...]] = {}
        self._first_rank = 0

    def add(self, source: Iterable[Entry]) -> None:
        """Add a source's entries, ranked after those of earlier sources."""
        codes, labels, types, pages = self.codes, self.labels, self.types, self.pages
        names, name_ranks, first_rank = self.names, self._name_ranks, self._first_rank
        for term, code, name, label, kind, frequency, rank, page, parents in progress(
            source, "Reading", unit="names"
        ):
            if len(term) > _LONGEST_TERM:
                continue
            rank += first_rank
            # With no code, an entry has a concept only if it says more than its own term.
            is_named = not code and (parents or name not in ("", term))
            concept = codes.setdefault(_NAMED + (name or term) if is_named else code, len(codes))
            if parents and parents not in self.parents.get(concept, ()):
                self.parents[concept] = (*self.parents.get(concept, ()), parents)
            name_rank = 2 * first_rank if name else 2 * rank + 1
            if concept == len(names):
                names.append(name or term)
                name_ranks.append(name_rank)
            elif name_rank < name_ranks[concept]:
                names[concept], name_ranks[concept] = name or term, name_rank
            self.terms.append(term)
            self.numbers.extend(
                (
                    concept,
                    labels.setdefault(label, len(labels)),
                    types.setdefault(kind, len(types)),
                    min(frequency, 1 << 31),
                    rank,
                    pages.setdefault(page, len(pages)),
                )
            )
            if len(self.terms) > MOST_ENTRIES:
                raise ClintermError(
                    f"A lexicon holds at most {MOST_ENTRIES:,} names. Choose fewer with "
                    "`languages=`, `vocabularies=` or `types=`."
                )
        self._first_rank = int(self.columns()["rank"].max(initial=0)) + 1

    def hierarchy(self) -> tuple[list[str], list[str]]:
        """Each concept's parents, and those of all that are not this lexicon's codes.

        A parent that has the prefix of its codes, and is not one, was left out of the lexicon.
        """
        prefixes = {code.partition(":")[0] for code in self.codes if ":" in code}
        parents, outside = [""] * len(self.codes), set[str]()
        for concept, given in self.parents.items():
            kept = [
                each
                for each in dict.fromkeys(filter(None, map(str.strip, "|".join(given).split("|"))))
                if each in self.codes or ":" not in each or each.partition(":")[0] not in prefixes
            ]
            parents[concept] = "|".join(kept)
            outside.update(each for each in kept if each not in self.codes)
        return parents, sorted(outside)

    def columns(self) -> dict[str, Array]:
        table = np.frombuffer(self.numbers, np.uint32).reshape(-1, len(_COLUMNS))
        return dict(zip(_COLUMNS, table.T, strict=True))


def build(sources: Iterable[Iterable[Entry]]) -> Lexicon:
    """Where sources give one name different codes, the commonest wins, and then the earliest."""
    gathered = _Gathered()
    for source in sources:
        gathered.add(source)
    terms, columns = gathered.terms, gathered.columns()
    parents, outside = gathered.hierarchy()
    codes = ["" if code.startswith(_NAMED) else code for code in gathered.codes]
    is_coded = np.array(list(map(bool, codes)))
    meta: dict[str, Any] = {
        "outside_names": outside,
        "labels": list(gathered.labels),
        "types": list(gathered.types),
        "pages": list(gathered.pages),
    }
    parts = {
        "codes": Strings.of(codes)._asdict(),
        "parents": Strings.of(parents)._asdict(),
        "names": Strings.of(gathered.names)._asdict(),
    }
    del gathered, codes, parents
    kinds, simple = _feature_types(columns, meta["types"], meta["labels"])

    forms = name_forms(terms, "features")
    features = Matcher.from_forms(forms, kinds, simple, "features")
    del forms
    forms = name_forms(terms, "exact")
    exact = Matcher.from_forms(forms, kinds, simple, "exact")
    starts = range(0, len(forms) + 1, CHUNK)
    rows = np.concatenate([exact.names.find(hash_strings(forms[at : at + CHUNK])) for at in starts])

    kept, columns = _best_first(rows, columns, is_coded)
    meta["features"], parts["features"] = features.to_arrays()
    meta["exact"], parts["exact"] = exact.to_arrays()
    parts["terms"] = Strings.of([terms[at] for at in kept.tolist()])._asdict()
    parts["entries"] = {name: _narrow(column) for name, column in columns.items()}
    counts = np.bincount(rows[kept], minlength=exact.names.size)
    parts["rows"] = {"first_entries": bounds_of(counts).astype(np.int32)}
    parts["labels"] = {"kindred": _kindred(columns, len(meta["labels"]))}
    # The index takes most memory to build, so each string is let go as it is read.
    forms = [forms[at] for at in kept[::-1].tolist()]
    del terms, rows, kept, kinds
    ordered = (forms.pop() for _ in range(len(forms)))
    parts |= NameIndex.of(
        ordered, columns["concept"], columns["label"], _priors(columns, counts)
    ).to_arrays()
    arrays: Arrays = {
        f"{part}.{name}": values for part, named in parts.items() for name, values in named.items()
    }
    digest = hashlib.sha256(repr(meta).encode())
    for values in arrays.values():
        digest.update(np.ascontiguousarray(values).data)
    return Lexicon({**meta, "fingerprint": digest.hexdigest()}, arrays)


def _feature_types(
    columns: dict[str, Array], types: list[str], labels: list[str]
) -> tuple[Array, list[str]]:
    """The type under which each entry is matched: its own, or else its label, or else "term"."""
    names = [*types, *(label or "term" for label in labels)]
    chosen = np.where(columns["type"] > 0, columns["type"], len(types) + columns["label"])
    simple = sorted({names[at] for at in np.unique(chosen).tolist()})
    numbers = {name: number for number, name in enumerate(simple)}
    return np.array([numbers.get(name, 0) for name in names], np.int32)[chosen], simple


def _best_first(
    rows: Array, columns: dict[str, Array], is_coded: Array
) -> tuple[Array, dict[str, Array]]:
    """Merge entries of one name, code and label, and sort them by name and then by merit."""
    concept, label = columns["concept"], columns["label"]
    order = np.lexsort((columns["rank"], label, concept, rows))
    order = order[rows[order] >= 0]
    fresh = np.arange(len(order)) == 0
    for key in (rows, concept, label):
        fresh[1:] |= key[order[1:]] != key[order[:-1]]
    kept = order[fresh]
    frequency = np.bincount(np.cumsum(fresh) - 1, columns["frequency"][order]).astype(np.int64)
    senses = np.cumsum(np.diff(rows[kept].astype(np.int64) << 32 | concept[kept], prepend=-1) != 0)
    under_any_label = np.bincount(senses, frequency)[senses]
    merit = (kept, columns["rank"][kept], -frequency, -under_any_label, ~is_coded[concept[kept]])
    best = np.lexsort((*merit, rows[kept]))
    merged = {name: column[kept[best]] for name, column in columns.items()}
    return kept[best], {**merged, "frequency": frequency[best]}


def _kindred(columns: dict[str, Array], labels: int) -> Array:
    """Two labels are kindred if a tenth of the concepts under either have the other too."""
    pairs = np.unique(columns["concept"].astype(np.int64) << 32 | columns["label"])
    concepts, theirs = np.divmod(pairs[pairs >> 32 > 0], 1 << 32)
    sizes = np.bincount(theirs, minlength=labels)
    shared = np.array(
        [
            np.bincount(theirs[np.isin(concepts, concepts[theirs == label])], minlength=labels)
            for label in range(labels)
        ]
    )
    kindred = (10 * shared > np.minimum.outer(sizes, sizes)) | np.eye(labels, dtype=bool)
    kindred[0] = kindred[:, 0] = True
    return kindred


def _priors(columns: dict[str, Array], counts: Array) -> Array:
    """Just under 1, and higher for a name's best entry, a common concept and an early source."""
    concept = columns["concept"]
    frequency = columns["frequency"] * (concept > 0)
    best = np.zeros(len(concept), bool)
    best[np.cumsum(counts) - counts] = True
    lateness = columns["rank"] / (1.0 + columns["rank"].max(initial=0))
    priors = 0.999 - 0.005 * ~best - 0.004 * (concept == 0) - 0.002 * lateness
    if not frequency.any():
        return priors
    uses = np.bincount(concept, np.sqrt(frequency))
    evidence = 1 - _TELLING / (_TELLING + np.count_nonzero(uses))
    priors -= _UNUSUAL * evidence / (1 + np.log1p(uses[concept]))
    names = np.cumsum(best)
    _, senses = np.unique(names << 32 | concept, return_inverse=True)
    of_sense, of_name = (np.bincount(each, frequency)[each] + 1 for each in (senses, names))
    return priors * (of_sense / of_name) ** _SHARE_POWER


def _narrow(column: Array) -> Array:
    return column.astype(np.min_scalar_type(int(column.max(initial=0))))
