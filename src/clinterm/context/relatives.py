"""Which relative a `family` mention is about."""

import numpy as np

from clinterm.base.arrays import among, padded_with
from clinterm.context.assertion import Assertions
from clinterm.context.cues import KIND, Cues
from clinterm.context.units import MentionUnits, Units, kind_mask
from clinterm.text.corpus import Corpus
from clinterm.text.document import ASSERTIONS
from clinterm.text.tokens import TAB

_LINKS = (KIND["in"], KIND["opening"], KIND["dash"], KIND["colon"])
_LEADING = ("possessive", "the", "article", "number", "emphasis", "family")  # "her two paternal"


def name_relatives(
    found: Assertions, corpus: Corpus, units: Units, cues: Cues, located: MentionUnits
) -> None:
    """Make the relative's word the cue, wherever the mention's sentence has one.

    A sentence puts its relatives first ("mother: gout, father: asthma") or last ("gout in her
    mother, asthma in her father").
    """
    rows = np.flatnonzero(found.values == ASSERTIONS.index("family"))
    if not len(rows):
        return
    relatives = np.flatnonzero(cues.is_relative[units.phrases])
    leading, outer = kind_mask(_LEADING), relatives - 1
    for _ in range(3):
        outer -= leading[units.kinds[outer]]
    is_last = among(units.kinds[outer], _LINKS) | (units.gaps[outer + 1] == TAB)
    is_last &= ~among(units.kinds[relatives + 1], (KIND["colon"], KIND["with"], KIND["has"]))
    firsts, stops = located.firsts[rows], located.stops[rows]
    after = relatives.searchsorted(firsts)
    sentences, own = padded_with(units.sentences_of(relatives), -1), units.sentences_of(firsts)
    has_before, has_after = sentences[after - 1] == own, sentences[after] == own
    is_last, relatives = padded_with(is_last, False), padded_with(relatives, 0)
    is_next = ~units.holds(stops, relatives[after], kind_mask(("comma", "and", "semicolon")))
    takes_after = ~has_before | is_last[after - 1] | is_last[after] & is_next
    takes_after &= has_after
    named = takes_after | has_before
    chosen = relatives[np.where(takes_after, after, after - 1)][named]
    found.cue_starts[rows[named]] = corpus.starts[units.tokens[chosen]]
    found.cue_ends[rows[named]] = corpus.ends[units.stops[chosen] - 1]
