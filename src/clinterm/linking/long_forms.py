"""Spelling out the abbreviations in a mention, by what its own document says of them."""

import functools
import re
from collections.abc import Iterable, Mapping

import numpy as np

from clinterm.base.kernels import Array, bounds_of
from clinterm.text.abbreviations import definitions
from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans

_WORD = re.compile(r"\w+(?:[-/&]\w+)*")
_PART = re.compile(r"\w+")


def defined_long_forms(corpus: Corpus) -> list[dict[str, str]]:
    """For each document, the long form of each abbreviation that it defines."""
    short, long = definitions(corpus)
    forms: list[dict[str, str]] = [{} for _ in corpus.documents]
    owners = corpus.document_at(short.starts).tolist()
    texts = (corpus.slices(spans.starts, spans.ends) for spans in (short, long))
    for owner, short_form, long_form in zip(owners, *texts, strict=True):
        if _loses_number(short_form, long_form):
            continue
        forms[owner].setdefault(short_form, long_form)
        forms[owner].setdefault(short_form.removesuffix("s"), long_form)
    return forms


def _loses_number(short: str, long: str) -> bool:
    """In "the seventh component of complement (C7)", C7 is more than "complement"."""
    return short[-1].isdigit() and long.isalpha()


def may_be_abbreviated(corpus: Corpus, spans: Spans, short_forms: Iterable[str]) -> Array:
    """The rows of the spans that hold the start of any of these, which few spans do."""
    starts = {found[0] for found in map(_PART.search, set(short_forms)) if found}
    starts |= {f"{start}s" for start in starts}
    seen = bounds_of(corpus.per_type(starts.__contains__, bool)[corpus.types])
    firsts, stops = corpus.token_ranges(spans)
    return np.flatnonzero(seen[stops] > seen[firsts])


def spelt_out(text: str, long_forms: Mapping[str, str]) -> str:
    """The text with its abbreviations, and their plurals, replaced."""
    if not long_forms:
        return text
    return long_forms.get(text) or _WORD.sub(functools.partial(_long_form, long_forms), text)


def _long_form(long_forms: Mapping[str, str], word: re.Match[str]) -> str:
    found = long_forms.get(word[0]) or long_forms.get(word[0].removesuffix("s"))
    if found or word.re is _PART or word[0].isalnum():
        return found or word[0]
    return _PART.sub(functools.partial(_long_form, long_forms), word[0])
