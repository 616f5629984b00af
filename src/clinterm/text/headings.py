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
_GROUPS = (*SECTIONS, "salutation", "closing", "prose", "relative", "subject", "postscript")
_FAMILY, _HISTORY = SECTIONS.index("family history"), SECTIONS.index("history")
_LETTERHEAD, _SIGNATURE, _SALUTATION, _CLOSING, _PROSE, _RELATIVE, _SUBJECT, _POSTSCRIPT = range(
    SECTIONS.index("letterhead"), len(_GROUPS)
)
_MARGIN, _SIGNED_LINES = 15, 6  # the most lines in a letterhead, and in a short note's signature
_LONGEST_TITLE = 30  # tokens in a line of either
_OPENS, _INSIDE = 1, 2  # a heading's first token, and its others

_LOWER, _SMALL, _TITLE, _UPPER, _NUMBER, _COLON, _DASH, _STOP, _OPEN, _MARK = range(10)
_SHAPES = {
    **dict.fromkeys(("of", "and", "for", "the", "in", "to", "at", "on", "by", "cc"), _SMALL),
    # These show prose even in a text that is all in capitals.
    **dict.fromkeys(("WITH", "IS", "WAS", "WERE", "HAS", "HAD", "SHE", "HE", "DENIES"), _LOWER),
    **dict.fromkeys("-–—;", _DASH),
    ":": _COLON,
    ".": _STOP,
    "(": _OPEN,
}


@functools.lru_cache(1 << 16)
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
def _count_lower(shapes: Array, gaps: Array, first: int, stop: int) -> int:
    """How many words in lower case there are, less the pieces of e-mail and web addresses."""
    count = 0
    for token in range(first, stop):
        dotted = token + 2 < stop and gaps[token + 1] == gaps[token + 2] == TOUCHING
        count += shapes[token] == _LOWER and gaps[token] != TOUCHING and not dotted
    return count


@inline
def _colon_after(shapes: Array, first: int, stop: int) -> int:
    """The token after the first colon among a few tokens, as in a form line; or 0."""
    found = 0
    for token in range(min(first + 7, stop) - 1, first, -1):
        found = token + 1 if shapes[token] == _COLON else found
    return found


@inline
def _heading_end(shapes: Array, gaps: Array, first: int, stop: int, limit: int, opens: bool) -> int:
    """Where the heading that a listed phrase makes ends, or 0 if it is not set as one."""
    after, starts_line, end = shapes[stop], gaps[first] >= NEWLINE, 0
    if gaps[stop] >= NEWLINE:
        alone = starts_line or shapes[first] == _UPPER or shapes[first - 1] != _STOP
        end = stop if opens and alone and stop == limit else 0
    elif after == _COLON:
        # Where line ends were lost, capitals still mark a heading.
        shouted = shapes[first] == _UPPER and shapes[first - 1] != _UPPER and gaps[first] > 0
        end = stop + 1 if opens or shouted else 0
    elif opens and starts_line and after in (_DASH, _STOP):  # but not "Problem-free"
        end = stop + 1 if gaps[stop] > 0 or gaps[stop + 1] > 0 else 0
    elif opens and after == _OPEN:  # "Allergies (reaction):"
        end = _colon_after(shapes, stop, limit)
    elif opens and after == _MARK and gaps[first] == gaps[stop] == TOUCHING:  # "**Plan**"
        end = stop + 1 if gaps[stop + 1] >= NEWLINE else (stop + 2) * (shapes[stop + 1] == _COLON)
    return end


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
    narrated = shouted = letter = False  # it holds prose; its heading is in capitals; "Dear" came
    for sentence in range(len(sentences) - 1):
        first, stop = sentences[sentence], sentences[sentence + 1]
        word = first  # the first token after any bullet or number
        while word < stop - 1 and shapes[word] >= _NUMBER:
            word += 1
        item = word > first and (shapes[first] != _NUMBER or shapes[first + 1] >= _STOP)
        group, form = groups[word], _colon_after(shapes, first, stop) > 0
        wordy = shapes[stop - 1] == _STOP and _count_lower(shapes, gaps, first, stop) > 3
        prose = not item and not form and (group == _PROSE or wordy)
        greets = group in (_SALUTATION, _CLOSING) and gaps[first] >= NEWLINE and first > body
        letter = greets or (letter and not opens_document[sentence])
        if opens_document[sentence] or greets:
            section = 0
        elif first > body and not item and not (section == _FAMILY and group == _RELATIVE):
            block, listing = gaps[body] >= NEWLINE, section < _HISTORY
            brief = section <= _FAMILY  # these change assertions, so they end soonest
            if gaps[first] == PARAGRAPH and listing:
                ended = brief or prose or form or not block
            elif gaps[first] == PARAGRAPH:
                ended = prose and not (block and shouted) and (letter or not narrated)
            elif gaps[first] == NEWLINE:
                resumes = (
                    group == _PROSE or (prose and brief and stop - first > 12)
                ) and not narrated
                ended = listing and (resumes or (not block and (form or brief)))
            else:
                ended = brief and group == _PROSE and not narrated
            unlisted_heading = form and shouted and not block and shapes[first] == _UPPER
            if ended or (unlisted_heading and section <= _HISTORY):
                section = 0
        narrated = narrated or (prose and (first == body or section > _FAMILY))
        for token in range(first, stop):
            if token >= body and 0 < groups[token] < _LETTERHEAD:
                end = _heading_end(shapes, gaps, token, token + lengths[token], stop, token == word)
                if end:
                    section, body, shouted = groups[token], end, shapes[token] == _UPPER
                    narrated = end < stop and (groups[end] == _PROSE or stop - end > 12)
                    for inside in range(token, end):
                        headings[inside] = _OPENS if inside == token else _INSIDE
                    for bullet in range(first, token if token == word else first):
                        sections[bullet] = section
            sections[token] = section


@kernel
def _read_margins(
    shapes: Array,
    gaps: Array,
    groups: Array,
    lengths: Array,
    lines: Array,
    documents: Array,
    sections: Array,
) -> None:
    """Mark lines that name a unit or a post above a letter's body, and the names below it."""
    for document in range(len(documents) - 1):
        top, bottom = documents[document], documents[document + 1]
        above, signed = True, False
        for line in range(top, bottom):
            first, stop = lines[line], lines[line + 1]
            group, lower = groups[first], _count_lower(shapes, gaps, first, stop)
            titled = lower == 0 and shapes[stop - 1] != _STOP and stop - first <= _LONGEST_TITLE
            names_unit = False
            for token in range(first, stop if titled and group != _SUBJECT else first):
                names_unit = names_unit or groups[token] == _LETTERHEAD
            above = above and not sections[stop - 1] and group != _SALUTATION and lower < 6
            if group == _CLOSING and not _count_lower(shapes, gaps, first + lengths[first], stop):
                signed, lower = line > top and (not above or bottom - line <= _SIGNED_LINES), 0
            elif (
                lower > 3
                or stop - first > _LONGEST_TITLE
                or (0 < group < _LETTERHEAD and sections[first] == group)
            ):
                signed = False
            # With no closing words, a post is a signature only under a name, at the very end.
            last = bottom - line <= 2 and line - top > 1 and group != _PROSE and not above
            under_name = last and _count_lower(shapes, gaps, lines[line - 1], first) == 0
            margin = 0
            if signed and lower == 0 and group != _POSTSCRIPT:
                margin = _SIGNATURE
            elif names_unit and above and line - top < _MARGIN and line < bottom - 1:
                margin = _LETTERHEAD
            elif names_unit and under_name and not sections[first] and shapes[first] < _NUMBER:
                margin = _SIGNATURE
            for token in range(first, stop if margin else first):
                sections[token] = margin


@per_corpus
def _layout(corpus: Corpus) -> tuple[Array, Array, Array]:
    phrases, group_of = _phrases()
    numbers, lengths = phrases.find(corpus)
    groups = group_of.take(numbers)
    # Padded, so that kernels may look past the last token.
    shapes = np.append(
        corpus.per_type(_shape, np.uint8).take(corpus.types), np.full(2, _MARK, np.uint8)
    )
    gaps = np.append(corpus.gaps, np.full(2, PARAGRAPH, np.uint8))
    found, headings = np.zeros(len(corpus), np.int8), np.zeros(len(corpus), np.int8)
    opens = np.zeros(len(corpus.sentences), bool)
    opens[np.searchsorted(corpus.sentences, corpus.document_tokens)] = True
    _read_sections(shapes, gaps, groups, lengths, corpus.sentences, opens, found, headings)
    lines = np.flatnonzero(gaps[:-1] >= NEWLINE)
    documents = np.searchsorted(lines, corpus.document_tokens)
    _read_margins(shapes, gaps, groups, lengths, lines, documents, found)
    return found, headings, lengths


def sections(corpus: Corpus) -> Array:
    """Each token's section, as a position in `SECTIONS`. A heading is part of its section."""
    return _layout(corpus)[0]


def in_heading(corpus: Corpus) -> Array:
    """Whether each token is part of a section's heading. "Rash: none" has no heading."""
    return _layout(corpus)[1] > 0


@per_corpus
def heading_ranges(corpus: Corpus) -> tuple[Array, Array]:
    """Each heading's first token, and the token after its listed words."""
    _, headings, lengths = _layout(corpus)
    firsts = np.flatnonzero(headings == _OPENS)
    return firsts, firsts + lengths[firsts]
