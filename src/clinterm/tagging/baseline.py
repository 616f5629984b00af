"""Training the dictionary baseline."""

from collections import Counter, defaultdict

import numpy as np

from clinterm.base.kernels import Array
from clinterm.lexicon.matcher import Matcher, name_forms
from clinterm.sequence.examples import Annotated
from clinterm.tagging.model import Dictionary
from clinterm.tagging.scoring import pair


def learn_dictionary(annotated: Annotated, documents: Array) -> Dictionary:
    """Each phrase annotated in a mask of the documents, under its commonest label."""
    corpus, gold = annotated.corpus, annotated.within(annotated.gold, documents)
    phrases = corpus.slices(gold.starts, gold.ends)
    labels: dict[str, Counter[int]] = defaultdict(Counter)
    for form, label in zip(name_forms(phrases, "baseline"), gold.labels.tolist(), strict=True):
        labels[form][label] += 1
    commonest = np.array([counts.most_common(1)[0][0] for counts in labels.values()], np.int32)
    matcher = Matcher.from_forms(list(labels), commonest, gold.names, "baseline")
    found = matcher.match(corpus)
    seen = documents[corpus.document_of[found.firsts]]
    matches = corpus.spans_of(found.firsts, found.stops, found.types, matcher.types)[seen]
    entries, size = found.entries[seen], matcher.names.size
    right = np.bincount(entries, pair(gold, matches)[1], size)
    precisions = (right + 0.5) / (np.bincount(entries, minlength=size) + 1)
    return Dictionary(matcher, precisions.astype(np.float32))
