"""A built lexicon: its entries in columns, and the matchers over their names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clinterm.base import archive
from clinterm.base.archive import Arrays
from clinterm.lexicon.entries import Entry
from clinterm.lexicon.index import NameIndex
from clinterm.lexicon.keys import are_below, are_bounds
from clinterm.lexicon.matcher import Matcher
from clinterm.lexicon.strings import Strings
from clinterm.lexicon.vocabulary import Vocabulary

KIND, FORMAT = "lexicon", 2


class Lexicon(Vocabulary):
    """Names with their codes, labels and semantic types. See `building` for the arrays.

    `features` matches as BioTagger-GM does, and `exact` keeps numbers. Entries are stored by their
    row in `exact`, the best first.
    """

    def __init__(self, meta: dict[str, Any], arrays: Arrays, path: Path | None = None) -> None:
        self._meta, self._arrays, self.path = meta, arrays, path
        parts = _parts(arrays)
        self.features, self.exact = (
            Matcher.from_arrays(meta[name], parts[name]) for name in ("features", "exact")
        )
        self.terms, self.codes, self.names, self.parents = (
            Strings(**parts[name]) for name in ("terms", "codes", "names", "parents")
        )
        self.outside_names = list(map(str, meta["outside_names"]))  # parents that are not its codes
        self.labels, self.types, self.pages = (
            list(map(str, meta[name])) for name in ("labels", "types", "pages")
        )
        self.columns = parts["entries"]
        self.first_entries = parts["rows"]["first_entries"]
        self.kindred_labels = parts["labels"]["kindred"]  # whether two can label one concept
        self.index = NameIndex.from_arrays(parts, len(self), len(self.labels))
        self._check()

    def _check(self) -> None:
        limits = {
            "concept": self.codes.size,
            "label": len(self.labels),
            "type": len(self.types),
            "page": len(self.pages),
            "frequency": 1 << 63,
            "rank": 1 << 63,
        }
        if not (
            all(
                strings.is_sound() for strings in (self.terms, self.codes, self.names, self.parents)
            )
            and self.kindred_labels.shape == (len(self.labels),) * 2
            and self.names.size == self.codes.size == self.parents.size
            and are_bounds(self.first_entries, len(self))
            and len(self.first_entries) == self.exact.names.size + 1
            and all(self.columns[name].shape == (len(self),) for name in limits)
            and all(self.columns[name].dtype.kind == "u" for name in limits)
            and all(are_below(self.columns[name], limit) for name, limit in limits.items())
        ):
            raise ValueError("not a lexicon")

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        meta, arrays = archive.load(path, KIND, FORMAT, oldest=1)
        try:
            if "parents.bounds" not in arrays:  # format 1, whose concepts have none
                none = Strings.of([""] * (len(arrays["codes.bounds"]) - 1))
                arrays |= {f"parents.{name}": array for name, array in none._asdict().items()}
                meta["outside_names"] = []
            return cls(meta, arrays, path.resolve())
        except (ValueError, KeyError, TypeError) as error:
            raise archive.damaged(path, KIND) from error

    def save(self, path: Path) -> None:
        archive.save(Path(path), KIND, FORMAT, self._meta, self._arrays, private=self.private)

    @property
    def private(self) -> bool:
        """Whether it holds words from annotated documents, so that only its owner may read it."""
        return bool(self._meta.get("private"))

    def as_private(self) -> "Lexicon":
        return Lexicon(self._meta | {"private": True}, self._arrays)

    def __reduce__(self) -> tuple[Any, ...]:
        return (Lexicon.load, (self.path,)) if self.path else (Lexicon, (self._meta, self._arrays))

    def __len__(self) -> int:
        return self.terms.size

    def __iter__(self) -> Iterator[Entry]:
        return map(self.entry, range(len(self)))

    def __repr__(self) -> str:
        return f"<Lexicon of {len(self):,} names and {self.code_count:,} codes>"

    @property
    def code_count(self) -> int:
        return int((self.codes.bounds[1:] > self.codes.bounds[:-1]).sum())

    @property
    def fingerprint(self) -> str:
        """A digest of the entries, for the keys of whatever is compiled from them."""
        return str(self._meta["fingerprint"])

    def entry(self, number: int) -> Entry:
        concept, label, kind, frequency, rank, page = (
            self.columns[name].item(number)
            for name in ("concept", "label", "type", "frequency", "rank", "page")
        )
        term, code = self.terms.at(number), self.codes.at(concept)
        name = self.names.at(concept) or term
        return Entry(
            term,
            code,
            name,
            self.labels[label],
            self.types[kind],
            frequency,
            rank,
            self.pages[page],
            self.parents.at(concept),
        )

    def concept_of(self, number: int) -> tuple[str, str]:
        """An entry's code and preferred name, or two empty strings."""
        concept = self.columns["concept"].item(number)
        return self.codes.at(concept), self.names.at(concept)

    def entries_of(self, row: int) -> range:
        """The entries of a row of `exact`, as `match` and `find` give it, the best first."""
        return range(*self.first_entries[row : row + 2].tolist()) if row >= 0 else range(0)


def _parts(arrays: Arrays) -> dict[str, Arrays]:
    """Arrays named "part.name", by part."""
    parts: dict[str, Arrays] = {}
    for key, values in arrays.items():
        part, name = key.split(".")
        parts.setdefault(part, {})[name] = values
    return parts
