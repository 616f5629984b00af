"""A user's own phrases, found wherever they stand, whatever the tagger makes of them."""

from collections.abc import Sequence

import numpy as np

from clinterm.base.errors import UsageError
from clinterm.base.table import Table
from clinterm.lexicon.loading import Given
from clinterm.linking.linker import Link, Linker
from clinterm.terminology.core import builtin_named
from clinterm.terminology.heads import MODIFIED
from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans

_UNLABELLED = "term"


class Sought(Table):
    """A lexicon whose phrases are found even without `always_find`, but not within longer names."""


class OwnPhrases:
    def __init__(self, lexicons: Sequence[Given], within_names: bool = True) -> None:
        self._linker, self._within_names = Linker(lexicons), within_names
        if self._linker.own is None:
            raise UsageError("`always_find=True` finds the phrases of your own `lexicons=`.")

    def added_to(self, corpus: Corpus, spans: Spans) -> Spans:
        """A phrase replaces the mentions that it touches, but not one that holds it and is counted
        under it already: "type 2 diabetes" stays whole, if the phrase is "diabetes"."""
        own, terminology = self._linker.own, self._linker.terminology
        assert own is not None
        firsts, stops, _, rows = own.lexicon.exact.match(corpus)
        matches = corpus.spans_of(firsts, stops, rows, ()).without_overlaps()
        entries = (own.lexicon.entries_of(row)[0] for row in matches.labels.tolist())
        concepts = [own.of_entries((entry,)) for entry in entries]
        spans = spans.in_order()
        links = self._linker.link(corpus, spans)
        reach = np.maximum.accumulate(spans.ends)
        kept, new = np.ones(len(spans), bool), []
        for start, end, concept in zip(matches.starts, matches.ends, concepts, strict=True):
            near = range(reach.searchsorted(start, "right"), spans.starts.searchsorted(end))
            touched = [at for at in near if spans.ends[at] > start]
            if not any(
                spans.starts[at] <= start
                and end <= spans.ends[at]
                and (link := links[at])
                and (
                    terminology.is_a(link.concept.name, concept.name)
                    or self._is_longer_name(link, corpus.text[start:end])
                )
                for at in touched
            ):
                kept[touched] = False
                tagged = spans[touched[:1]].label_names() if touched else [_UNLABELLED]
                new.append((start, end, concept.label or tagged[0]))
        names = sorted({label for *_, label in new})
        starts, ends, labels = zip(*new, strict=True) if new else [()] * 3
        added = Spans.of(starts, ends, list(map(names.index, labels)), names)
        return Spans.concatenate([spans[kept], added]).in_order()

    def _is_longer_name(self, link: Link, phrase: str) -> bool:
        """Whether a mention names a concept with more than the phrase: "pleural effusion"."""
        if self._within_names or link.score < MODIFIED:
            return False
        ours = builtin_named(phrase)
        return not ours or ours.name != link.concept.name
