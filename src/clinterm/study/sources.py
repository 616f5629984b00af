"""The annotated sources of a study, and the ways to cut them up."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from clinterm.base.errors import ClintermError, UsageError
from clinterm.base.kernels import Array
from clinterm.base.messages import log
from clinterm.text.document import UNKNOWN, Document

MICRO = "micro"  # stands for all labels together, as in `evaluate`


class Sources:
    """The documents of all sources in one list, each source cut to `most_words` at random.

    Copies of a text, and the documents of one patient, form a group that no fold divides.
    """

    def __init__(
        self,
        named: Mapping[str, Sequence[Document]],
        seed: int = 0,
        most_words: int | None = None,
        patient_column: str | None = None,
    ) -> None:
        if not named or seed < 0 or (most_words is not None and most_words < 1):
            raise UsageError("A study needs a source, a seed of 0 or more, and some words.")
        self.names, self.seed = tuple(named), seed
        readable = ([each for each in documents if not each.error] for documents in named.values())
        parts = [sample(each, most_words, seed) if most_words else each for each in readable]
        self.documents = [document for part in parts for document in part]
        self.owners = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        self.words = _words(self.documents)
        labels = [
            {span.label for each in part for span in each.spans} - {UNKNOWN} for part in parts
        ]
        self.labels = tuple(sorted(set[str]().union(*labels)))
        self.annotates = np.array([[name in own for name in self.labels] for own in labels])
        for name, own in zip(self.names, labels, strict=True):
            if not own:
                raise ClintermError(f"The source {name} has no annotated spans.")
            if MICRO in own:
                raise UsageError(
                    f"Rename the label {MICRO} with `labels=`: a study uses that name."
                )
        self._groups = self._grouped(patient_column)
        self.distinct = len(np.unique(self._groups))

    def _grouped(self, patient_column: str | None) -> Array:
        """For each document, the first of those that a shared text or patient joins it to."""
        leaders, firsts = list(range(len(self.documents))), dict[object, int]()

        def leader(at: int) -> int:
            while leaders[at] != at:
                at = leaders[at]
            return at

        for at, document in enumerate(self.documents):
            keys: list[object] = [" ".join(document.text.split())]
            if patient := document.columns.get(patient_column or "", "").strip():
                keys.append((self.owners[at], patient))
            for key in keys:
                first, second = sorted((leader(firsts.setdefault(key, at)), leader(at)))
                leaders[second] = first
        return np.array([leader(at) for at in range(len(leaders))])

    def check_for_training(self) -> None:
        """Refuse what cannot be cross-validated, and name what would mislead."""
        for source, name in enumerate(self.names):
            if len(set(self._groups[self.owners == source].tolist())) < 2:
                raise ClintermError(
                    f"The source {name} has one distinct document or patient, and "
                    "cross-validation needs more. To join files, give each as NAME=PATH."
                )
        for warning in self.warnings():
            log.warning("%s", warning)

    def warnings(self) -> list[str]:
        """What would mislead those who read a study's figures."""
        found = [
            f"The source {name} has no span of {', '.join(missing)}, and is not scored on that. "
            "If the sources name one thing differently, merge the names with `labels=`."
            for name, annotated in zip(self.names, self.annotates, strict=True)
            if (missing := np.array(self.labels)[~annotated].tolist())
        ]
        if shared := np.count_nonzero(self.owners != self.owners[self._groups]):
            found.append(
                f"{shared:,} documents are also in an earlier source, which flatters the scores "
                "between those sources."
            )
        return found

    def of(self, sources: Iterable[int]) -> Array:
        """A mask of their documents."""
        return np.isin(self.owners, list(sources))

    def folds(self, count: int, repeat: int = 0) -> Array:
        """Each document's fold. Every source is spread evenly over the folds."""
        random = np.random.default_rng([self.seed, count, repeat])
        groups = random.permutation(np.unique(self._groups))
        groups = groups[np.argsort(self.owners[groups], kind="stable")]
        folds = np.empty(len(self.documents), np.intp)
        folds[groups] = np.arange(len(groups)) % count
        return folds[self._groups]

    def thinned(self, documents: Array, words: float, repeat: int) -> Array:
        """About so many words of a mask, in equal parts from each source that it holds."""
        order = np.random.default_rng([self.seed, repeat]).permutation(len(documents))
        held, kept = np.unique(self.owners[documents]), np.zeros_like(documents)
        for source in held:
            own = order[(documents & (self.owners == source))[order]]
            kept[_first(own, self.words, words / len(held))] = True
        return kept


def sample(documents: Sequence[Document], words: int, seed: int) -> list[Document]:
    """Documents of about so many words, chosen at random and left in their order."""
    order = np.random.default_rng(seed).permutation(len(documents))
    return [documents[at] for at in np.sort(_first(order, _words(documents), words))]


def _words(documents: Sequence[Document]) -> Array:
    return np.array([len(each.text.split()) for each in documents], np.int64)


def _first(order: Array, sizes: Array, total: float) -> Array:
    """The first items of `order`, at least one, whose sizes add up nearest to the total."""
    middles = np.cumsum(sizes[order]) - sizes[order] / 2
    return order[: max(np.searchsorted(middles, total), 1)]
