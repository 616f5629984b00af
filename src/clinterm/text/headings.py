"""Headings, and the sections that they open. A letter's letterhead and signature are sections."""

import functools

import numpy as np

from clinterm.base.kernels import Array, inline, kernel
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.phrases import Phrases, grouped
from clinterm.text.tokens import NEWLINE, PARAGRAPH, TOUCHING

SECTIONS = (
    "",
    # Lists, which end where prose resumes.
    "allergies",
    "family history",
    "medications",
    "past history",
    "social history",
    "diagnosis",
    "complaint",
    # Narratives, which may run over paragraphs.
    "history",
    "assessment",
    "plan",
    "course",
    "procedure",
    "results",
    "review of systems",
    "examination",
    # These say nothing about the patient.
    "letterhead",
    "signature",
)
_GROUPS = (*SECTIONS, "salutation", "closing", "prose", "relative", "subject")
_ALLERGIES, _FAMILY, _FIRST_NARRATIVE = 1, 2, SECTIONS.index("history")
_LETTERHEAD, _SIGNATURE, _SALUTATION, _CLOSING, _PROSE, _RELATIVE, _SUBJECT = range(
    SECTIONS.index("letterhead"), len(_GROUPS)
)
_MARGIN = 15  # lines at either end of a letter that may be its letterhead or signature

_LOWER, _SMALL, _TITLE, _UPPER, _NUMBER, _COLON, _DASH, _STOP, _MARK = range(9)
_SHAPES = {
    **dict.fromkeys(("of", "and", "for", "the", "in", "to", "at", "on", "by", "cc"), _SMALL),
    **dict.fromkeys("-–—", _DASH),
    ":": _COLON,
    ".": _STOP,
}


@functools.lru_cache(1 << 17)
def _shape(word: str) -> int:
    if word in _SHAPES:
        return _SHAPES[word]
    if word[0].isalpha():
        return _UPPER if word.isupper() else _TITLE if word[0].isupper() else _LOWER
    return _NUMBER if word[0].isdigit() else _MARK


@functools.cache
def _phrases() -> tuple[Phrases, Array]:
    phrases, groups = zip(*grouped("headings.txt"), strict=True)
    return Phrases(phrases), np.array([0, *map(_GROUPS.index, groups)], np.int8)


@inline
def _heading_end(shapes: Array, gaps: Array, token: int, stop: int, opens: bool) -> int:
    """Where the heading that the phrase from `token` to `stop` makes ends, or 0 if it is none."""
    alone = gaps[token] >= NEWLINE
    if gaps[stop] >= NEWLINE:
        return stop if opens and (alone or shapes[token] == _UPPER) else 0
    if shapes[stop] == _COLON:
        # Where line ends were lost, capitals still mark a heading.
        shouted = shapes[token] == _UPPER and shapes[token - 1] != _UPPER and gaps[token] > 0
        return stop + 1 if opens or shouted else 0
    if opens and shapes[stop] == _DASH and (gaps[stop] > 0 or gaps[stop + 1] > 0):
        return stop + 1 if alone else 0
    if opens and shapes[stop] == _MARK and gaps[stop] == TOUCHING:  # "**Plan**"
        marked = gaps[token] == TOUCHING and (
            gaps[stop + 1] >= NEWLINE or shapes[stop + 1] == _COLON
        )
        return stop + 1 + (shapes[stop + 1] == _COLON) if marked else 0
    return 0


@inline
def _is_form_line(shapes: Array, first: int, stop: int) -> bool:
    found = False
    for token in range(first + 1, min(first + 6, stop)):
        found = found or shapes[token] == _COLON
    return found


@kernel
def _read_sections(
    shapes: Array,
    gaps: Array,
    groups: Array,
    lengths: Array,
    sentences: Array,
    opens_document: Array,
    sections: Array,
    headings: Array,
) -> None:
    section = body = 0  # the open section, and its first token after the heading
    narrated = shouted = False  # it has held prose; its heading was in capitals
    for sentence in range(len(sentences) - 1):
        first, stop = sentences[sentence], sentences[sentence + 1]
        word = first  # the first token after any bullet or number
        while word < stop - 1 and shapes[word] >= _NUMBER:
            word += 1
        group, form = groups[word], _is_form_line(shapes, first, stop)
        long = stop - first > 12 and shapes[stop - 1] == _STOP
        prose = word == first and not form and (group == _PROSE or long)
        if opens_document[sentence] or group == _SALUTATION and gaps[first] >= NEWLINE:
            section = 0
        elif section and first > body and word == first:
            block, listing = gaps[body] >= NEWLINE, section < _FIRST_NARRATIVE
            if section == _FAMILY and group == _RELATIVE:
                ended = False
            elif gaps[first] == PARAGRAPH:
                ended = (prose or form or not block) if listing else (prose and not narrated)
            elif gaps[first] == NEWLINE:
                resumes = group == _PROSE and not narrated
                ended = listing and (resumes or not block and (form or section <= _FAMILY))
            else:
                ended = section <= _FAMILY and group == _PROSE and not narrated
            if ended or (listing and form and shouted and not block and shapes[first] == _UPPER):
                section = 0
        narrated = narrated or prose
        for token in range(first, stop):
            if token >= body and 0 < groups[token] < _LETTERHEAD:
                end = _heading_end(shapes, gaps, token, token + lengths[token], token == word)
                if end:
                    section, body, shouted = groups[token], end, shapes[token] == _UPPER
                    narrated = end < stop and (groups[end] == _PROSE or stop - end > 12)
                    for inside in range(token, end):
                        headings[inside] = True
            sections[token] = section


@inline
def _count_lower(shapes: Array, first: int, stop: int) -> int:
    """How many words in lower case a line has, less the pieces of e-mail and web addresses."""
    count = 0
    for token in range(first, stop):
        count += shapes[token] == _LOWER and (token == first or shapes[token - 1] < _DASH)
    return count


@kernel
def _read_margins(
    shapes: Array, groups: Array, lengths: Array, lines: Array, documents: Array, sections: Array
) -> None:
    for document in range(len(documents) - 1):
        top, bottom = documents[document], documents[document + 1]
        at_top, signed = True, False
        for line in range(top, bottom):
            first, stop = lines[line], lines[line + 1]
            group, lower = groups[first], _count_lower(shapes, first, stop)
            names_unit = False
            for token in range(first, stop):
                names_unit = names_unit or groups[token] == _LETTERHEAD
            names_unit = names_unit and lower <= (stop - first) // 8 and group != _SUBJECT
            names_unit = names_unit and shapes[first] <= _NUMBER or False
            headed = 0 < group < _LETTERHEAD and sections[first] == group
            at_top = at_top and not sections[stop - 1] and group != _SALUTATION and lower < 6
            after = first + lengths[first]
            if group == _CLOSING and line > top and _count_lower(shapes, after, stop) == 0:
                signed = True
            elif headed or lower > 3 or (group == _PROSE and lower > 0):
                signed = False
            margin = 0
            if signed and (lower == 0 or names_unit or group == _CLOSING):
                margin = _SIGNATURE
            elif names_unit and at_top and line - top < _MARGIN and line < bottom - 1:
                margin = _LETTERHEAD
            elif names_unit and not at_top and not headed and bottom - line <= 2:
                margin = 0 if sections[first] and shapes[first] == _NUMBER else _SIGNATURE
            if margin or signed:
                for token in range(first, stop):
                    sections[token] = margin


@per_corpus
def _layout(corpus: Corpus) -> tuple[Array, Array]:
    phrases, group_of = _phrases()
    numbers, lengths = phrases.find(corpus)
    groups = group_of[numbers]
    # Padded, so that kernels may look past the last token.
    shapes = np.append(corpus.per_type(_shape, np.uint8)[corpus.types], np.uint8([_MARK] * 2))
    gaps = np.append(corpus.gaps, np.uint8([PARAGRAPH] * 2))
    found, headings = np.zeros(len(corpus), np.int8), np.zeros(len(corpus), bool)
    opens = np.zeros(len(corpus.sentences), bool)
    opens[np.searchsorted(corpus.sentences, corpus.document_tokens)] = True
    _read_sections(shapes, gaps, groups, lengths, corpus.sentences, opens, found, headings)
    lines = np.flatnonzero(gaps[:-1] >= NEWLINE)
    documents = np.searchsorted(lines, corpus.document_tokens)
    _read_margins(shapes, groups, lengths, lines, documents, found)
    return found, headings


def sections(corpus: Corpus) -> Array:
    """Each token's section, as a position in `SECTIONS`. A heading is part of its section."""
    return _layout(corpus)[0]


def in_heading(corpus: Corpus) -> Array:
    """Whether each token is part of a section's heading. "Rash: none" has no heading."""
    return _layout(corpus)[1]
