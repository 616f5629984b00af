"""What is known of each candidate, as named columns: from its occurrences, and from its words."""

import numpy as np

from clinterm.base.kernels import Array, kernel
from clinterm.lexicon.frozen.compiled import feature_lexicon
from clinterm.mining.counting import Flag
from clinterm.mining.tally import BEST_CHANCE, CHANCES, SEEN, Tally
from clinterm.text.corpus import Corpus
from clinterm.text.english import zipf

Evidence = dict[str, Array]
_SUMMARIES = ("first", "last", "least", "most", "mean")


def log_odds(chances: Array) -> Array:
    return np.log((chances + 1e-3) / (1 + 1e-3 - chances))


@kernel
def _summarise(members: Array, values: Array, out: Array) -> None:
    for term in range(len(members)):
        for trait in range(len(values)):
            first = last = least = most = total = values[trait, members[term, 0]]
            length = 1
            while length < members.shape[1] and members[term, length] >= 0:
                last = values[trait, members[term, length]]
                least, most, total = min(least, last), max(most, last), total + last
                length += 1
            out[trait, 0, term], out[trait, 1, term], out[trait, 2, term] = first, last, least
            out[trait, 3, term], out[trait, 4, term] = most, total / length


def word_evidence(tally: Tally, medical: bool) -> Evidence:
    """The columns for each word. A compound is judged by its longest part."""
    corpus = Corpus(tally.spellings)
    by_length = np.lexsort((corpus.ends - corpus.starts, corpus.document_of))
    cores = corpus.types[by_length[corpus.document_tokens[1:] - 1]]
    size, members, evidence = len(cores), tally.members.values, tally.evidence.values
    lengths = np.count_nonzero(members >= 0, axis=1)
    alone = lengths == 1
    seen = np.bincount(members[alone, 0], evidence[alone, SEEN], size)
    english = corpus.per_type(zipf, np.float32, lower=True)[cores]
    # Smoothed as if each word had been expected once, or every rare word would look special.
    expected = tally.words * 10 ** (english - 9.0)
    known = {
        "english": english,
        "surprise": np.log((seen + 0.5) / (expected + 0.5)).clip(-3, 4),
        "letters": np.log(corpus.per_type(len, np.float32)[cores]),
        "numeral": np.array([word[0].isdigit() for word in tally.spellings]),
        "compound": np.diff(corpus.document_tokens) > 1,
    }
    if medical:
        lexicon = feature_lexicon()
        profiles = lexicon.exact.word_profile(corpus)[cores]
        chances, held = evidence[:, CHANCES], members >= 0
        heads = members[np.arange(len(members)), lengths - 1]
        masses = {
            "inside": np.bincount(members[held], np.repeat(chances, lengths), size),
            "opening": np.bincount(members[:, 0], chances, size),
            "closing": np.bincount(heads, chances, size),
        }
        known |= {name: np.minimum(mass / (seen + 0.2), 1) for name, mass in masses.items()}
        known |= {"medical": lexicon.knows(corpus)[cores], "names": profiles[:, 0]}
    return known


def term_evidence(tally: Tally, rows: Array, words: Evidence, medical: bool) -> Evidence:
    """The columns for those rows of the tally's candidates."""
    members, everything = tally.members.values[rows], tally.evidence.values
    columns = np.ascontiguousarray(everything[rows].T)
    seen, lengths = columns[SEEN], np.count_nonzero(members >= 0, axis=1)
    known = {flag.name.lower(): columns[flag] / seen for flag in Flag if flag != Flag.GIVEN}
    # Counts are capped, so that a large corpus looks to the model like the ones it learnt from.
    known["seen"] = np.log(np.minimum(seen, 20))
    known["wholes"] = np.log1p(np.minimum(columns[Flag.WHOLE], 20))
    known |= {f"length{length}": np.minimum(lengths, 5) == length for length in range(1, 6)}
    summaries = np.empty((len(words), len(_SUMMARIES), len(rows)), np.float32)
    _summarise(members, np.array(list(words.values()), np.float32), summaries)
    for name, summary in zip(words, summaries, strict=True):
        known |= {f"{name}_{how}": values for how, values in zip(_SUMMARIES, summary, strict=True)}
    if medical:
        known["chance"] = log_odds(columns[CHANCES] / seen)
        known["best_chance"] = log_odds(columns[BEST_CHANCE])
        known["chances"] = np.log(np.minimum(columns[CHANCES], 20) + 0.01)
    # The candidate less its first word, and less its last: a term is often built on another.
    spelt, _ = tally.spelt(rows)
    stops = np.cumsum(lengths)
    for name, part in (
        ("tail", (stops - lengths + 1, stops)),
        ("stem", (stops - lengths, stops - 1)),
    ):
        found = tally.candidates.find(spelt.keys(*part))
        other, exists = everything[found], found >= 0
        known[f"{name}_share"] = exists * np.minimum(seen / other[:, SEEN], 1)
        known[f"{name}_whole"] = exists * other[:, Flag.WHOLE] / other[:, SEEN]
        if medical:
            known[f"{name}_chance"] = exists * other[:, BEST_CHANCE]
            known[f"{name}_listed"] = exists & (other[:, Flag.LISTED] > 0)
    return known
