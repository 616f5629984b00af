"""Headings, and the sections that they open. A letter's letterhead and signature are sections.

The kernels read four arrays, with a value for each token:

- `shapes`: its letter case, or which punctuation mark it is;
- `gaps`: the white space before it (see `tokens`);
- `groups`: the group in headings.txt of the listed phrase that starts at it, or 0;
- `lengths`: that phrase's length in tokens.

`_read_sections` finds headings, and where their sections end. `_read_margins` then marks the lines
above and below a letter's body. Stored taggers read sections as a feature.
"""

import functools
from typing import Any, NamedTuple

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
# The groups of headings.txt: a section's headings, or phrases that show what a line is.
_GROUPS = (*SECTIONS, "salutation", "closing", "prose", "relative", "subject", "postscript")
_FAMILY = _GROUPS.index("family history")  # the last section that changes assertions
_HISTORY = _GROUPS.index("history")  # the first narrative
_LETTERHEAD = _GROUPS.index("letterhead")  # as a group, words that name a unit or a post
_SIGNATURE = _GROUPS.index("signature")
_SALUTATION = _GROUPS.index("salutation")
_CLOSING = _GROUPS.index("closing")
_PROSE = _GROUPS.index("prose")  # words that open a sentence of prose
_RELATIVE = _GROUPS.index("relative")
_SUBJECT = _GROUPS.index("subject")
_POSTSCRIPT = _GROUPS.index("postscript")

_LETTERHEAD_LINES = 15  # the most lines in a letterhead
_SIGNATURE_LINES = 6  # the most lines in a short note's signature
_LONGEST_TITLE = 30  # tokens in a line of either
_LONGEST_ITEM = 12  # tokens; a longer sentence is not an item of a list
_OPENS, _INSIDE = 1, 2  # a heading's first token, and its others

# Shapes. _SMALL is a word that stays in lower case in a title, and _MARK is any other punctuation.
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
    """Where the heading ends that the listed phrase `first:stop` makes, or 0 if it makes none.

    `limit` is the end of the sentence, and `opens` says whether the phrase is its first word.
    """
    after, starts_line = shapes[stop], gaps[first] >= NEWLINE
    if gaps[stop] >= NEWLINE:  # "Plan", at the end of a line
        stands_apart = starts_line or shapes[first] == _UPPER or shapes[first - 1] != _STOP
        return stop if opens and stands_apart and stop == limit else 0
    if after == _COLON:  # "Plan:". Where line ends were lost, capitals still mark a heading.
        in_capitals = shapes[first] == _UPPER and shapes[first - 1] != _UPPER
        return stop + 1 if opens or (in_capitals and gaps[first] != TOUCHING) else 0
    if not opens:
        return 0
    if starts_line and after in (_DASH, _STOP):  # "Plan - ", but not "Problem-free"
        return stop + 1 if gaps[stop] != TOUCHING or gaps[stop + 1] != TOUCHING else 0
    if after == _OPEN:  # "Allergies (reaction):"
        return _colon_after(shapes, stop, limit)
    if after == _MARK and gaps[first] == gaps[stop] == TOUCHING:  # "**Plan**" or "**Plan**:"
        if gaps[stop + 1] >= NEWLINE:
            return stop + 1
        return stop + 2 if shapes[stop + 1] == _COLON else 0
    return 0


class _Sentence(NamedTuple):
    first_word: int  # the first token after any bullet or number
    length: int
    gap: int  # before it
    group: int  # of the listed phrase that it starts with
    in_capitals: bool  # its first token is
    is_item: bool  # it has a bullet or a number
    is_form: bool  # as "Weight: 70 kg"
    is_prose: bool


class _Section(NamedTuple):
    number: int  # in SECTIONS
    body: int  # the first token after its heading
    in_capitals: bool  # its heading is
    is_block: bool  # its body starts on a line of its own


@inline
def _describe(shapes: Array, gaps: Array, groups: Array, first: int, stop: int) -> _Sentence:
    word = first
    while word < stop - 1 and shapes[word] >= _NUMBER:
        word += 1
    is_item = word > first and (shapes[first] != _NUMBER or shapes[first + 1] >= _STOP)
    is_form = _colon_after(shapes, first, stop) > 0
    is_wordy = shapes[stop - 1] == _STOP and _count_lower(shapes, gaps, first, stop) > 3
    is_prose = not is_item and not is_form and (groups[word] == _PROSE or is_wordy)
    in_capitals = shapes[first] == _UPPER
    return _Sentence(
        word, stop - first, gaps[first], groups[word], in_capitals, is_item, is_form, is_prose
    )


@inline
def _ends(section: _Section, sentence: _Sentence, has_prose: bool, in_letter: bool) -> bool:
    """Whether a section ends before a sentence, though no listed heading follows it.

    `has_prose` says that the section is written as prose, so that more prose need not end it.
    """
    if sentence.is_item or (section.number == _FAMILY and sentence.group == _RELATIVE):
        return False
    # "HABITS: none" after "ALLERGIES: none" is a heading that is not listed.
    set_alike = sentence.is_form and sentence.in_capitals and section.in_capitals
    if set_alike and not section.is_block and section.number <= _HISTORY:
        return True
    is_list = section.number < _HISTORY
    is_brief = section.number <= _FAMILY  # these change assertions, so they end soonest
    if sentence.gap == PARAGRAPH and is_list:
        return is_brief or sentence.is_prose or sentence.is_form or not section.is_block
    if sentence.gap == PARAGRAPH:
        runs_to_next_heading = section.is_block and section.in_capitals
        return sentence.is_prose and not runs_to_next_heading and (in_letter or not has_prose)
    if sentence.gap == NEWLINE:
        is_long = sentence.is_prose and sentence.length > _LONGEST_ITEM
        prose_resumes = (sentence.group == _PROSE or (is_long and is_brief)) and not has_prose
        was_one_line = not section.is_block and (sentence.is_form or is_brief)
        return is_list and (prose_resumes or was_one_line)
    return is_brief and sentence.group == _PROSE and not has_prose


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
    """Fill in each token's section, and mark the tokens of headings."""
    section = _Section(0, 0, False, True)
    has_prose = in_letter = False  # `in_letter`: the document has had a salutation or a closing
    for number in range(len(sentences) - 1):
        first, stop = sentences[number], sentences[number + 1]
        sentence = _describe(shapes, gaps, groups, first, stop)
        in_body = first > section.body
        greets = in_body and sentence.group in (_SALUTATION, _CLOSING) and sentence.gap >= NEWLINE
        in_letter = greets or (in_letter and not opens_document[number])
        ended = in_body and _ends(section, sentence, has_prose, in_letter)
        if opens_document[number] or greets or ended:
            section = _Section(0, section.body, section.in_capitals, section.is_block)
        if sentence.is_prose and (first == section.body or section.number > _FAMILY):
            has_prose = True
        for token in range(first, stop):
            if token >= section.body and 0 < groups[token] < _LETTERHEAD:
                opens = token == sentence.first_word
                end = _heading_end(shapes, gaps, token, token + lengths[token], stop, opens)
                if end:
                    in_capitals, is_block = shapes[token] == _UPPER, gaps[end] >= NEWLINE
                    found: Any = np.int64(groups[token])
                    section = _Section(found, end, in_capitals, is_block)
                    has_prose = end < stop and (groups[end] == _PROSE or stop - end > _LONGEST_ITEM)
                    headings[token:end] = _INSIDE
                    headings[token] = _OPENS
                    if opens:  # its bullet or number belongs to it
                        sections[first:token] = section.number
            sections[token] = section.number


@inline
def _names_unit(shapes: Array, gaps: Array, groups: Array, first: int, stop: int) -> bool:
    """Whether a line is set as a title, and names a unit or a post: "Department of Surgery"."""
    if groups[first] == _SUBJECT or shapes[stop - 1] == _STOP or stop - first > _LONGEST_TITLE:
        return False
    for token in range(first, stop):
        if groups[token] == _LETTERHEAD:
            return _count_lower(shapes, gaps, first, stop) == 0
    return False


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
        above_body, after_closing = True, False
        for line in range(top, bottom):
            first, stop = lines[line], lines[line + 1]
            group, lower = groups[first], _count_lower(shapes, gaps, first, stop)
            if sections[stop - 1] or group == _SALUTATION or lower >= 6:
                above_body = False

            is_heading = 0 < group < _LETTERHEAD and sections[first] == group
            if group == _CLOSING and not _count_lower(shapes, gaps, first + lengths[first], stop):
                after_closing = line > top and (not above_body or bottom - line <= _SIGNATURE_LINES)
                lower = 0  # the words of "Yours sincerely" are no sign of prose
            elif lower > 3 or stop - first > _LONGEST_TITLE or is_heading:
                after_closing = False

            if after_closing and lower == 0 and group != _POSTSCRIPT:
                sections[first:stop] = _SIGNATURE
            elif not _names_unit(shapes, gaps, groups, first, stop):
                continue
            elif above_body:
                if line - top < _LETTERHEAD_LINES and line < bottom - 1:
                    sections[first:stop] = _LETTERHEAD
            elif bottom - line <= 2 and line - top > 1:
                # With no closing words, a post is a signature only under a name, at the very end.
                under_name = _count_lower(shapes, gaps, lines[line - 1], first) == 0
                is_plain = group != _PROSE and not sections[first] and shapes[first] < _NUMBER
                if under_name and is_plain:
                    sections[first:stop] = _SIGNATURE


@per_corpus
def _layout(corpus: Corpus) -> tuple[Array, Array, Array]:
    """For each token: its section, its place in a heading, and its listed phrase's length."""
    phrases, group_of = _phrases()
    numbers, lengths = phrases.find(corpus)
    groups = group_of.take(numbers)
    # Padded, so that kernels may look past the last token.
    shapes = np.full(len(corpus) + 2, _MARK, np.uint8)
    gaps = np.full(len(corpus) + 2, PARAGRAPH, np.uint8)
    shapes[:-2], gaps[:-2] = corpus.per_type(_shape, np.uint8).take(corpus.types), corpus.gaps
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
