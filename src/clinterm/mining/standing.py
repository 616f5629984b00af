"""How a candidate stands in the text: alone, as the start of a longer term, or as a heading."""

import numpy as np

from clinterm.base.kernels import Array
from clinterm.mining.counting import Flag
from clinterm.mining.occurrences import TermCounts
from clinterm.mining.tally import SEEN, Tally
from clinterm.text.corpus import Corpus
from clinterm.text.headings import sections

_ENOUGH = 10  # sentences, from which to say that a phrase is never whole


def are_alone(tally: Tally, keys: Array) -> Array:
    """Whether each is mostly a whole noun phrase, outside headings: not "posterior" or "Visual"."""
    evidence = _evidence(tally, keys)
    whole, noun, heading = (
        2 * evidence[:, flag] >= evidence[:, SEEN]
        for flag in (Flag.WHOLE, Flag.ENDS_NOUN, Flag.HEADING)
    )
    return whole & noun & ~heading


def are_no_terms(tally: Tally, keys: Array, counts: TermCounts, passed: Array) -> Array:
    """Headings, such as "MEDICATIONS", and phrases that always run on, such as "deep tendon".

    A lone adjective stays: glossaries list "cardiac".
    """
    evidence = _evidence(tally, keys)
    seen, unnamed = evidence[:, SEEN], evidence[:, Flag.CONCEPT] + evidence[:, Flag.GIVEN] == 0
    is_phrase = tally.members.values[tally.candidates.find(keys), 1:].max(axis=1, initial=-1) >= 0
    runs_on = (evidence[:, Flag.NOUN_AFTER] == seen) & (evidence[:, Flag.WHOLE] == 0)
    found = unnamed & (
        is_phrase & runs_on & (seen >= _ENOUGH) | (2 * evidence[:, Flag.HEADING] > seen)
    )
    # A sentence is evidence only once, so a heading that every letter has is told by its capitals.
    rows = np.flatnonzero(passed & (evidence[:, Flag.HEADING] > 0))
    forms = [each[0] for each in counts.written(rows, 0)[0]] if len(rows) else []
    headings = Corpus(f"{form}:" for form in forms)
    opens = sections(headings)[headings.document_tokens[:-1]] > 0
    shouted = np.array([form.isupper() and len(form) > 5 for form in forms], bool)
    capital = np.array([form[0].isupper() for form in forms], bool)
    found[rows] |= capital & opens | shouted & unnamed[rows]
    return found


def _evidence(tally: Tally, keys: Array) -> Array:
    """No evidence, for a phrase that only PrefixSpan or a collocation measure has found."""
    rows, known = tally.candidates.find(keys), tally.evidence.values
    evidence = np.zeros((len(keys), known.shape[1]), known.dtype)
    evidence[rows >= 0] = known[rows[rows >= 0]]
    return evidence
