"""In a worker: one batch's mentions, cut down to what the report counts and quotes."""

from typing import NamedTuple

import numpy as np

from clinterm.base.kernels import Array
from clinterm.formats.tagged import Tagged
from clinterm.linking.long_forms import spelt_out
from clinterm.report.wording import core
from clinterm.text.corpus import Corpus
from clinterm.text.document import ASSERTIONS
from clinterm.text.spans import Spans

KINDS = len(ASSERTIONS) + 1  # the last is for a mention with no assertion
EXAMPLES = 2  # of each concept, for each assertion
_LONGEST = 150  # characters: a longer span is a passage, and names no concept
_BEFORE, _AFTER = 9, 5  # tokens of context; a cue such as "no" mostly comes before
_KIND_OF: dict[str | None, int] = {assertion: kind for kind, assertion in enumerate(ASSERTIONS)}


class Wording(NamedTuple):
    """One way in which a concept is written."""

    written: str
    in_full: str  # with abbreviations spelt out
    label: str
    code: str | None
    name: str | None


class Sightings(NamedTuple):
    wordings: list[Wording]
    seen: Array  # distinct rows of (wording, kind of assertion, document)
    quoted: Array  # for some of those: (row of `seen`, the mention's start and end in its snippet)
    snippets: list[str]


def sightings(tagged: Tagged, corpus: Corpus) -> Sightings:
    """Words come from `tagged`, which is masked. The corpus gives only its tokens' places."""
    mentions = tagged.mentions
    owners, starts, ends = (np.asarray(mentions[n], np.int64) for n in ("document", "start", "end"))
    rows = np.flatnonzero((ends > starts) & (ends - starts <= _LONGEST))
    if len(rows) < len(mentions):
        mentions, owners, starts, ends = mentions.take(rows), owners[rows], starts[rows], ends[rows]
    starts, ends = starts + corpus.offsets[owners], ends + corpus.offsets[owners]
    text = "\n".join(document.text for document in tagged.documents)
    labels, codes, names, assertions = (
        mentions.values(name) if name in mentions.columns else [None] * len(rows)
        for name in ("label", "code", "name", "assertion")
    )
    places = zip(starts.tolist(), ends.tolist(), codes, strict=True)
    written = [core(text[start:end], bool(code)) for start, end, code in places]
    long_forms = [{a.short: a.long for a in each.abbreviations} for each in tagged.documents]
    in_full = [
        phrase if code else spelt_out(phrase, long_forms[owner])
        for phrase, code, owner in zip(written, codes, owners.tolist(), strict=True)
    ]
    known: dict[tuple, int] = {}
    keys = zip(written, in_full, labels, codes, names, strict=True)
    numbers = np.array([known.setdefault(key, len(known)) for key in keys], np.int64)
    kinds = np.array([_KIND_OF.get(each, KINDS - 1) for each in assertions], np.int64)

    groups = numbers * KINDS + kinds
    firsts = np.unique(groups << 32 | owners, return_index=True)[1]
    quoted = np.flatnonzero(places_in_groups(groups[firsts]) < EXAMPLES)
    starts, ends = starts[firsts[quoted]], ends[firsts[quoted]]
    lefts, rights = _context(corpus, starts, ends)
    return Sightings(
        list(map(Wording._make, known)),
        np.c_[numbers, kinds, owners][firsts].astype(np.int32),
        np.c_[quoted, starts - lefts, ends - lefts].astype(np.int32),
        [text[a:b] for a, b in zip(lefts.tolist(), rights.tolist(), strict=True)],
    )


def places_in_groups(groups: Array) -> Array:
    """For sorted values, how many equal ones come before each."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def _context(corpus: Corpus, starts: Array, ends: Array) -> tuple[Array, Array]:
    """A few tokens of each mention's sentence. They shrink, so as never to be a whole document."""
    if not len(corpus):
        return starts, ends
    firsts, stops = corpus.token_ranges(Spans.of(starts, ends, np.zeros(len(starts)), [""]))
    firsts, lasts = firsts.clip(max=len(corpus) - 1), (stops - 1).clip(0)
    spare = (np.diff(corpus.document_tokens)[corpus.document_of[firsts]] - (stops - firsts)) // 3
    opening = corpus.sentences[corpus.sentence_of[firsts]]
    closing = corpus.sentences[corpus.sentence_of[lasts] + 1] - 1
    lefts = corpus.starts[np.maximum(firsts - spare.clip(0, _BEFORE), opening)]
    rights = corpus.ends[np.minimum(lasts + spare.clip(0, _AFTER), closing)]
    return (
        np.where((lefts < starts) & (starts - lefts <= _LONGEST), lefts, starts),
        np.where((rights > ends) & (rights - ends <= _LONGEST), rights, ends),
    )
