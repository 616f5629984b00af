"""Findings that the tagger missed, since they are described in a clause: "the bridge is flat"."""

import functools
import re
from collections.abc import Iterator
from itertools import repeat

import numpy as np

from clinterm.linking.descriptions import written_words
from clinterm.linking.findings import builtin_findings, lead_in
from clinterm.text.corpus import Corpus
from clinterm.text.tokens import NEWLINE

_BREAK, _QUALITY, _SUBJECT, _DENIAL = 1, 2, 4, 8
_BREAKS = (*".,;:()", "and", "with", "but", "has", "had")
_DENIALS = ("no", "without", "or", "nor", "normal", "non", "denies", "if")
_MOST_TOKENS, _MOST_WITHOUT_SUBJECT = 9, 4
_NEAR_HEADING = 25  # tokens
_OPENING = re.compile(r"(?i)(?:(?:there|is|are|was|were|also|an?|the|his|her) )*")


def described_in(corpus: Corpus) -> Iterator[tuple[int, int, str]]:
    """The offsets of each short clause that is a finding as a whole, and its concept."""
    kind = np.frombuffer(bytes(map(_kinds().get, corpus.lower, repeat(0))), np.uint8)[corpus.types]
    is_break = kind == _BREAK
    opens = is_break | np.roll(is_break, 1) | (corpus.gaps[: len(corpus)] >= NEWLINE)
    opens[corpus.sentences[:-1]] = True
    firsts = np.flatnonzero(opens)
    if not len(firsts):
        return
    sizes, held = np.diff(firsts, append=len(corpus)), np.bitwise_or.reduceat(kind, firsts)
    chosen = (held == _QUALITY | _SUBJECT) & (sizes <= _MOST_TOKENS)
    # With no subject, a clause needs a heading: a colon, a few tokens before it.
    colons = np.flatnonzero(corpus.chars[corpus.starts[: len(corpus)]] == ord(":"))
    is_headed = colons.searchsorted(firsts) > colons.searchsorted(firsts - _NEAR_HEADING)
    chosen |= (held == _QUALITY) & (sizes <= _MOST_WITHOUT_SUBJECT) & is_headed
    starts, ends = corpus.starts[firsts[chosen]], corpus.ends[(firsts + sizes - 1)[chosen]]
    for start, end, its in zip(starts.tolist(), ends.tolist(), held[chosen].tolist(), strict=True):
        heading, before = lead_in(corpus.text, start)
        if heading or its & _SUBJECT:
            first = opening.end() if (opening := _OPENING.match(corpus.text, start, end)) else start
            clause = corpus.text[first:end]
            if concept := builtin_findings().concept_of(clause, heading, before):
                yield first, end, concept


@functools.cache
def _kinds() -> dict[str, int]:
    subjects, qualities = written_words()
    return {
        **dict.fromkeys(subjects, _SUBJECT),
        **dict.fromkeys(qualities, _QUALITY),
        **dict.fromkeys(_DENIALS, _DENIAL),
        **dict.fromkeys(_BREAKS, _BREAK),
    }
