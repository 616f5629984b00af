import random
from collections import Counter
from itertools import combinations, product

import pytest

import clinterm
from clinterm.mining.prefixspan import least_support, sequential_patterns


def subsequences(sequence):
    choices = [
        [part for size in range(len(each) + 1) for part in combinations(sorted(each), size)]
        for each in sequence
    ]
    return {tuple(filter(None, chosen)) for chosen in product(*choices)} - {()}


@pytest.mark.parametrize("seed", range(8))
def test_itemsets_and_gaps_match_brute_force(seed):
    draw = random.Random(seed)
    sequences = [
        [set(draw.sample("abcd", draw.randint(1, 3))) for _ in range(draw.randint(0, 4))]
        for _ in range(6)
    ]
    supports = Counter(pattern for each in sequences for pattern in subsequences(each))
    expected = {p: n for p, n in supports.items() if n >= 2 and sum(map(len, p)) <= 5}
    assert dict(sequential_patterns(sequences, 2, longest=5)) == expected


def test_agrees_with_the_prefixspan_package():
    peer = pytest.importorskip("prefixspan")
    draw = random.Random(0)
    sequences = [draw.choices("abcdef", k=draw.randint(1, 9)) for _ in range(30)]
    expected = {tuple(zip(items)): n for n, items in peer.PrefixSpan(sequences).frequent(3)}
    assert dict(sequential_patterns(sequences, 3)) == expected


def test_the_limit_keeps_the_commonest_of_a_flood():
    sequences = [range(60)] * 3 + [[7, 9]]  # 2**60 patterns are frequent
    found = sequential_patterns(sequences, 2, longest=60, limit=200)
    assert len(found) == 200
    assert {pattern for pattern, support in found[:3]} == {((7,),), ((9,),), ((7,), (9,))}


@pytest.mark.parametrize(("given", "least"), [(0.001, 30), (0.00001, 2), (1, 1), (7, 7)])
def test_support_is_a_share_or_a_count(given, least):
    assert least_support(given, 29_232) == least


@pytest.mark.parametrize("given", [0, -1, 2.5, float("nan"), float("inf")])
def test_senseless_support_is_refused(given):
    with pytest.raises(clinterm.UsageError):
        least_support(given, 10)


def test_contiguous_phrases_match_brute_force():
    draw, words = random.Random(1), ["cornea", "retina", "lesion", "tumour", "artery"]
    documents = [[draw.choices(words, k=draw.randint(1, 7)) for _ in range(3)] for _ in range(25)]
    supports = Counter(
        phrase
        for document in documents
        for phrase in {
            " ".join(sentence[first : first + size])
            for sentence in document
            for size in range(1, 5)
            for first in range(len(sentence) - size + 1)
        }
    )
    texts = [" ".join(f"The {' '.join(each)}." for each in document) for document in documents]
    terms = clinterm.mine(texts, method="prefixspan", min_support=3, filter=False, all=True)
    assert {row["term"]: row["documents"] for row in terms} == {
        phrase: support for phrase, support in supports.items() if support >= 3
    }


def test_writing_patterns_count_documents_and_stay_within_sentences():
    texts = [
        "She denies any pain. She denies all pain.",
        "She firmly denies pain.",
        "She denies. Pain.",
    ]
    found = {row["pattern"]: row["documents"] for row in clinterm.patterns(texts, min_support=2)}
    assert (found["she denies pain"], found["she denies"]) == (2, 3)
