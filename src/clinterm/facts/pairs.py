"""Each detail beside each mention that it might belong to, with what lies between them."""

import functools
from typing import NamedTuple

import numpy as np

from clinterm.base.arrays import among, expand_ranges
from clinterm.base.kernels import Array, kernel, mix
from clinterm.facts.details import WORD, Details, Kind, word_kinds
from clinterm.facts.mentions import MentionRoles, Role, measure_of
from clinterm.facts.readings import Fit, ValueReading, read, read_low_vision
from clinterm.text.corpus import Corpus
from clinterm.text.quantities import parse
from clinterm.text.tokens import NEWLINE, PARAGRAPH

# An item's class is its kind of word, or its kind of detail, or its role as a mention.
DETAIL, MENTION, CLASSES = 46, 56, 63  # fixed, as kernels and stored weights hold them
# What stands before an item.
WRAP, SENTENCE, LINE, BLOCK, DOCUMENT = range(1, 6)

_TESTS, _DRUGS = (Role.TEST, Role.FINDING), (Role.DRUG, Role.TREATMENT)
_OWNERS = {
    Kind.NUMBER: (*_TESTS, *_DRUGS, Role.HABIT),
    Kind.AMOUNT: (*_TESTS, *_DRUGS, Role.HABIT),
    Kind.COUNT: (*_DRUGS, Role.HABIT),
    Kind.MEASURE: (*_TESTS, Role.DRUG, Role.HABIT),
    Kind.TIME: (Role.TEST, *_DRUGS),
    Kind.FREQUENCY: (*_DRUGS, Role.HABIT),
    Kind.ROUTE: _DRUGS,
    Kind.RESULT: (Role.TEST,),
    Kind.ACUITY: (Role.TEST,),
    Kind.OTHER: (),
}
CAN_OWN = np.array([[role in _OWNERS[kind] for role in Role] for kind in Kind])
_BEFORE, _AFTER = 40, 7  # items between a detail and a mention before it, or after it
_CANDIDATES = 3  # mentions before a detail, unless they are items of one list
_JOINERS = tuple(WORD[name] for name in ("comma", "and", "slash", "article"))
_PLAIN, _RESULT = WORD["word"], int(Kind.RESULT)


class Items(NamedTuple):
    """The text as a sequence in which a mention, a detail or a phrase is one item."""

    tokens: Array  # each item's first
    classes: Array
    breaks: Array
    rows: Array  # of a mention or a detail
    of_details: Array  # each detail's item, or -1 if it lies within a mention
    of_mentions: Array
    holders: Array  # the mention that each detail lies within, or -1


class Lists(NamedTuple):
    """Each mention's or detail's place in a list such as "sodium, potassium and urea"."""

    places: Array
    lengths: Array


class Pairs(NamedTuple):
    """In the order of their details, and for each detail the nearest mention first."""

    details: Array
    mentions: Array
    ahead: Array  # whether the mention follows the detail
    distances: Array  # in items
    words: Array  # items between the two that are of no known kind
    rivals: Array  # mentions between the two that could own the detail
    siblings: Array  # details of the same kind between the two
    breaks: Array  # the greatest between the two
    lines: Array  # the number of breaks
    path: Array  # a hash of the classes between the two, in order
    classes: Array  # those classes, as bits


def items_of(corpus: Corpus, mentions: MentionRoles, details: Details) -> Items:
    classes, rows = word_kinds(corpus).copy(), np.full(len(corpus), -1, np.int32)
    by_role = np.argsort(-mentions.roles, kind="stable")  # of nested mentions, a test is kept
    by_role = by_role[(mentions.stops > mentions.firsts)[by_role]]
    which, covered = expand_ranges(mentions.firsts[by_role], mentions.stops[by_role])
    rows[covered] = by_role[which]
    # A detail that only ends in a mention has taken that word as its unit, unless it is a habit.
    holders, last = rows[details.firsts], rows[details.stops - 1]
    holders = np.where((holders < 0) & (mentions.roles[last] == Role.HABIT), last, holders)
    classes[expand_ranges(details.firsts, details.stops)[1]] = -1
    classes[covered] = -1
    free = np.flatnonzero(holders < 0)
    classes[details.firsts[free]], rows[details.firsts[free]] = DETAIL + details.kinds[free], free
    classes[mentions.firsts[by_role]] = MENTION + mentions.roles[by_role]
    rows[mentions.firsts[by_role]] = by_role
    classes[expand_ranges(details.firsts[free] + 1, details.stops[free])[1]] = -1
    aliases = mentions.aliases  # they and their brackets are passed over
    if len(aliases):
        closed = word_kinds(corpus).take(mentions.stops[aliases], mode="clip") == WORD["closing"]
        stops = np.minimum(mentions.stops[aliases] + closed, len(corpus))
        classes[expand_ranges(mentions.firsts[aliases] - 1, stops)[1]] = -1

    breaks = (corpus.gaps == NEWLINE).astype(np.int8)
    breaks[corpus.sentences[:-1]] += SENTENCE
    breaks[corpus.gaps == PARAGRAPH] = BLOCK
    openings = corpus.document_tokens[corpus.document_tokens < len(corpus)]
    breaks[openings] = DOCUMENT
    classes[openings] = np.maximum(classes[openings], 0)
    tokens = np.flatnonzero(classes >= 0)
    # Of two details in one token, only one is an item.
    is_item = (classes[details.firsts] == DETAIL + details.kinds) & (holders < 0)
    is_item &= rows[details.firsts] == np.arange(len(holders))
    of_details = np.where(is_item, tokens.searchsorted(details.firsts), -1)
    of_mentions = np.minimum(tokens.searchsorted(mentions.firsts), len(tokens) - 1)
    return Items(
        tokens, classes[tokens], breaks[tokens], rows[tokens], of_details, of_mentions, holders
    )


def lists_of(items: Items, members: tuple[int, ...], places: Array) -> Lists:
    """The lists that items of these classes form, seen from the items at `places`."""
    listed, joins = np.zeros((2, CLASSES), bool)
    listed[list(members)] = joins[[*members, *_JOINERS]] = True
    found = _places(items.classes, items.breaks, listed, joins)
    return Lists(*found[:, places])


@kernel
def _places(classes: Array, breaks: Array, listed: Array, joins: Array) -> Array:
    found, count, first = np.zeros((2, len(classes)), np.int16), 0, 0
    for item in range(len(classes) + 1):
        if item == len(classes) or breaks[item] > WRAP or not joins[classes[item]]:
            if count:
                found[1, first:item] = count
            count, first = 0, item
        if item < len(classes) and listed[classes[item]]:
            found[0, item] = count
            count = min(count + 1, 999)
    return found


def pairs_of(items: Items, details: Details, mention_lists: Lists) -> Pairs:
    asked = np.flatnonzero((items.of_details >= 0) & (details.kinds != Kind.OTHER))
    given = items.of_details[asked], items.classes, items.breaks, items.rows, CAN_OWN
    return Pairs(*_walk(*given, mention_lists.places).T)


@kernel
def _walk(
    starts: Array, classes: Array, breaks: Array, rows: Array, can_own: Array, places: Array
) -> Array:
    found, size = np.empty((4 * len(starts) + _BEFORE + _AFTER, 11), np.int64), 0
    for start in starts:
        if size + _BEFORE + _AFTER > len(found):
            found = np.concatenate((found, found))
        kind = classes[start] - DETAIL
        for ahead in range(2):
            words = rivals = siblings = greatest = lines = seen = 0
            path, item, last = np.uint64(0), start, -1
            for distance in range(_AFTER if ahead else _BEFORE):
                edge = item + ahead
                item += 2 * ahead - 1
                if edge >= len(classes) or breaks[edge] == DOCUMENT:
                    break
                greatest, lines = max(greatest, breaks[edge]), lines + (breaks[edge] > WRAP)
                if lines > (0 if ahead else 6) or words > (5 if kind == _RESULT else 14):
                    break
                each = classes[item]
                if each >= MENTION and can_own[kind, each - MENTION]:
                    row = found[size]
                    row[0], row[1], row[2], row[3] = rows[start], rows[item], ahead, distance
                    row[4], row[5], row[6], row[7] = words, rivals, siblings, greatest
                    row[8], row[9], row[10] = lines, np.int64(path >> np.uint64(1)), seen
                    size, rivals = size + 1, rivals + 1
                    enough = 1 if ahead or kind == _RESULT else _CANDIDATES - (lines > 0)
                    if rivals >= enough and (ahead or places[rows[item]] == 0):
                        break
                words += each == _PLAIN
                siblings += each == classes[start]
                seen |= 1 << each
                if each != last:
                    path, last = mix(path, each + 1), each
    return found[:size]


@functools.lru_cache(1 << 17)
def reading_of(wording: str, concept: str | None) -> ValueReading:
    """What a detail's text means as a value of the concept."""
    quantity, measure = parse(wording), measure_of(concept) if concept else None
    if quantity is None and wording.startswith(("a ", "an ")):
        quantity = parse(f"1 {wording.split()[-1]}")
    return read(quantity, measure) if quantity else read_low_vision(wording, measure)


def fits_of(details: Details, mentions: MentionRoles, rows: Array, owners: Array) -> Array:
    """How well each of these details fits its mention, as a value."""
    fits = np.full(len(rows), Fit.UNKNOWN, np.int64)
    concepts, kinds = mentions.concepts[owners], details.kinds[rows]
    numeric = np.array([bool(x and x.is_numeric) for x in mentions.measures], bool)
    asked = numeric[concepts] & ~among(kinds, (Kind.FREQUENCY, Kind.ROUTE))
    if not asked.any():
        return fits
    fits[asked & (kinds == Kind.RESULT)] = Fit.OTHER_FORM
    asked &= kinds != Kind.RESULT
    size = len(mentions.names)
    keys = details.wordings[rows[asked]].astype(np.int64) * size + concepts[asked]
    distinct, inverse = np.unique(keys, return_inverse=True)
    wordings, names = details.distinct, mentions.names
    found = [reading_of(wordings[x // size], names[x % size]).fit for x in distinct.tolist()]
    fits[asked] = np.array(found, np.int64)[inverse]
    return fits
