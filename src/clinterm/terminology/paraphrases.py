"""Words that stand for each other in the names of problems, learnt from the names themselves.

"Notched helix" and "cleft helix" are one concept, and so are several other such pairs, so a
"notched earlobe" is a "cleft earlobe". Since a phrase's key is a sum, exchanging some of its words
for others only adds a number to the key.
"""

from collections import Counter, defaultdict
from itertools import chain, combinations

from clinterm.terminology.names import OBLIQUE, Names, Sense
from clinterm.terminology.words import ANY_LIGHT, KEY, MODIFIER, Word, word

# For the key of up to two words, what their exchanges add to a phrase's key, the surest first.
Exchanges = dict[int, list[int]]

_LEAST_CONCEPTS = 3  # whose names must show an exchange
_LEAST_SHARE = 0.8  # of the names that it turns into other names must keep their concept
_MOST_WORDS = 8
_MOST_EXCHANGES = 8  # of the same words
_COMBINED = 24  # exchanges that are tried two at a time


def learnt(names: Names) -> Exchanges:
    bags: dict[str, set[frozenset[int]]] = defaultdict(set)
    concept_of: dict[int, str] = {}
    for key in names.rows:
        for sense in names.senses(key):
            if sense.label == "problem" and not sense.cues and sense.rank != OBLIQUE:
                bag = frozenset(word(text).key for text in sense.text.split())
                if sum(bag) == key and concept_of.setdefault(key, sense.concept) == sense.concept:
                    bags[sense.concept].add(bag)
    holding = defaultdict(set)
    for bag in (bag for group in bags.values() for bag in group):
        for each in bag:
            holding[each].add(sum(bag))
    seen = Counter(exchange for group in bags.values() for exchange in _shown_by(group))
    exchanges: Exchanges = defaultdict(list)
    for (old, new), count in sorted(seen.items(), key=lambda each: (-each[1], sum(each[0][1]))):
        if count < _LEAST_CONCEPTS:
            break
        change = sum(new) - sum(old)
        keys = set.intersection(*map(holding.__getitem__, old))
        kept = [concept_of[x] == concept_of[x + change] for x in keys if x + change in concept_of]
        if sum(kept) >= _LEAST_SHARE * len(kept) and len(exchanges[sum(old)]) < _MOST_EXCHANGES:
            exchanges[sum(old)].append(change)
    return dict(exchanges)


def _shown_by(bags: set[frozenset[int]]) -> set[tuple[frozenset[int], frozenset[int]]]:
    """The exchanges between one concept's names, where they share a word."""
    pairs = [(a - b, b - a) for a, b in combinations(bags, 2) if a & b and len(a ^ b) < 5]
    return {
        (old, new)
        for pair in pairs
        for old, new in (pair, pair[::-1])
        if 0 < len(old) <= 2 and len(new) <= 2
    }


def paraphrased(words: list[Word], exchanges: Exchanges) -> list[int]:
    """The keys of a phrase with one exchange, and then with two, with and without its modifiers."""
    keys = list(filter(None, map(KEY, words)))
    if not 1 < len(keys) <= _MOST_WORDS:
        return []
    olds = filter(exchanges.__contains__, chain(map(sum, combinations(keys, 2)), keys))
    if not (changes := [change for old in olds for change in exchanges[old]]):
        return []
    telling = [each.key for each in words if each.key and not each.roles & MODIFIER]
    totals = dict.fromkeys([sum(keys), *[sum(telling)] * (len(telling) > 1)])
    pairs = list(map(sum, combinations(changes[:_COMBINED], 2)))
    return [total + change for group in (changes, pairs) for total in totals for change in group]


def keeps_enough(words: list[Word], sense: Sense) -> bool:
    """Whether a name has at least half of the words by which a phrase says something."""
    theirs = {word(text).key for text in sense.text.split()}
    telling = [each.key for each in words if each.key and not each.roles & (MODIFIER | ANY_LIGHT)]
    return bool(telling) and 2 * sum(key in theirs for key in telling) >= len(telling)
