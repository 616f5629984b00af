"""What a vocabulary says of single words, for a tagger to use where no whole name matches.

A word's profile is four codes, each 0 if it does not apply:

0. how many names hold the word, on a logarithmic scale;
1. the commonest type of those names, and whether it has a half, or nine tenths, of them;
2. the commonest type of the names that the word ends, and whether it ends a few or many;
3. the type of the name that is this word alone.
"""

import numpy as np

from clinterm.base.kernels import Array
from clinterm.lexicon.keys import Keys

PROFILE_WIDTH = 4


def profile_words(hashes: Array, sizes: Array, names: Array, kinds: Array) -> tuple[Keys, Array]:
    """`hashes` holds the words of all entries; each entry has a size, a name's row and a type."""
    vocabulary = Keys.of(hashes)
    words = vocabulary.find(hashes)
    # Entries that differ only in spelling or inflection count once.
    _, firsts = np.unique(names.astype(np.int64) << 32 | kinds, return_index=True)
    counted = np.zeros(len(sizes), bool)
    counted[firsts] = sizes[firsts] > 0
    lasts = np.cumsum(sizes, dtype=np.int64) - 1
    within = np.repeat(counted, sizes)
    ending, alone = counted & (sizes > 1), counted & (sizes == 1)

    profiles = np.zeros((vocabulary.size, PROFILE_WIDTH), np.uint32)
    seen, kind, most, total = _commonest(words[within], np.repeat(kinds, sizes)[within])
    profiles[seen, 0] = np.digitize(total, [1, 2, 4, 10, 30, 100, 500])
    profiles[seen, 1] = 1 + 3 * kind + np.digitize(most / total, [0.51, 0.9])
    seen, kind, most, _ = _commonest(words[lasts[ending]], kinds[ending])
    profiles[seen, 2] = 1 + 3 * kind + np.digitize(most, [3, 20])
    seen, kind, _, _ = _commonest(words[lasts[alone]], kinds[alone])
    profiles[seen, 3] = 1 + kind
    return vocabulary, profiles.astype(np.min_scalar_type(profiles.max(initial=0)))


def _commonest(words: Array, kinds: Array) -> tuple[Array, Array, Array, Array]:
    """The distinct words; for each, its commonest type, that type's count, and the total count."""
    pairs, counts = np.unique(words.astype(np.int64) << 32 | kinds, return_counts=True)
    order = np.lexsort((-counts, pairs >> 32))
    pairs, counts = pairs[order], counts[order]
    seen, firsts = np.unique(pairs >> 32, return_index=True)
    return seen, pairs[firsts] & 0xFFFFFFFF, counts[firsts], np.add.reduceat(counts, firsts)
