"""The one privacy policy: what is hidden in a job, and what may be shown in files for sharing."""

from pathlib import Path

from clinterm.base.kernels import Array
from clinterm.lexicon.lexicon import Lexicon
from clinterm.privacy.deidentifier import Deidentifier
from clinterm.privacy.guard import Guard
from clinterm.privacy.masking import masked
from clinterm.privacy.word_counts import WordCounts, count_words
from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans


class Policy:
    """`names` is a file of names that are known to occur."""

    def __init__(
        self,
        keep_identifiers: bool = False,
        names: str | Path | None = None,
        patient_column: str | None = None,
    ) -> None:
        self.hides = not keep_identifiers
        self._deidentifier = Deidentifier(names) if self.hides else None
        self._patient_column = patient_column

    def identifiers(self, corpus: Corpus) -> Spans:
        """In order, none overlapping."""
        return self._deidentifier.find(corpus) if self._deidentifier else Spans.of([], [], [], ())

    def mask(self, corpus: Corpus, identifiers: Spans) -> str:
        """`corpus.text` with the identifiers masked, at the same offsets."""
        return masked(corpus, identifiers) if len(identifiers) else corpus.text

    def count_words(self, corpus: Corpus, hidden: Array, lexicon: Lexicon) -> WordCounts | None:
        """What the guard needs to know of one batch. `hidden` is a mask of its tokens."""
        return count_words(corpus, hidden, lexicon, self._patient_column) if self.hides else None

    def guard(self, lexicon: Lexicon) -> Guard:
        """The second guard, which shows everything if identifiers are kept."""
        return Guard(lexicon, self.hides)
