"""`patterns`: the sequences of words that recur in sentences, with or without words between."""

from typing import Unpack

import numpy as np

from clinterm.base.kernels import bounds_of, hash_strings
from clinterm.base.table import Table
from clinterm.mining.prefixspan import MIN_SUPPORT, Database, least_support
from clinterm.pipeline.options import Inputs, Options, verb
from clinterm.pipeline.process import Prepared, process


def _sentences(prepared: Prepared) -> dict[int, list[list[str]]]:
    """For each distinct text, its sentences' words in lower case, less the identifiers."""
    corpus = prepared.corpus
    kept = np.flatnonzero(corpus.is_word[corpus.types] & ~prepared.hidden)
    words = np.array(corpus.lower, object)[corpus.types[kept]]
    sentences: list[list[list[str]]] = [[] for _ in corpus.documents]
    pieces = np.split(words, np.searchsorted(kept, corpus.sentences[1:]))
    for document, piece in zip(corpus.document_of[corpus.sentences[:-1]], pieces, strict=False):
        sentences[document].append(piece.tolist())
    hashes = hash_strings([document.text for document in corpus.documents]).tolist()
    return {key: found for key, found in zip(hashes, sentences, strict=True) if found}


@verb
def patterns(
    inputs: Inputs,
    *,
    min_support: float = MIN_SUPPORT,
    longest: int = 10,
    limit: int = 1_000,
    **options: Unpack[Options],
) -> Table:
    """The `limit` patterns of up to `longest` words that most documents hold, by PrefixSpan.

    Args:
        inputs: Paths, texts, `Document`s or a data frame. A string that names a file is a path.
        min_support: The least share, or count, of documents that hold a pattern.
        longest: The most words in a pattern.
        limit: The most patterns to give.
    """
    least_support(min_support, 1)
    documents: dict[int, list[list[str]]] = {}
    for found in process(inputs, _sentences, "Reading", options):
        documents |= found
    sentences = [sentence for each in documents.values() for sentence in each]
    numbers: dict[str, int] = {}
    items = [numbers.setdefault(word, len(numbers)) for sentence in sentences for word in sentence]
    database = Database(
        np.array(items, np.int64),
        np.arange(len(items) + 1),
        bounds_of(list(map(len, sentences))),
        np.repeat(np.arange(len(documents)), list(map(len, documents.values()))),
    )
    words = list(numbers)
    return Table.from_rows(
        ("pattern", "words", "documents"),
        (
            (" ".join(words[item] for (item,) in elements), len(elements), support)
            for elements, support in database.patterns(
                least_support(min_support, len(documents)), longest, limit
            )
        ),
    )
