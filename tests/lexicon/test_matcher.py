import random

import numpy as np
import pytest

from clinterm.lexicon.matcher import Matcher
from clinterm.lexicon.normalising import NORMALISATIONS
from clinterm.text.corpus import Corpus


def found(terms, text, normalisation="exact"):
    corpus = Corpus([text])
    matches = Matcher.build(terms, ["t"] * len(terms), normalisation).match(corpus)
    return corpus.slices(corpus.starts[matches.firsts], corpus.ends[matches.stops - 1])


@pytest.mark.parametrize("normalisation", NORMALISATIONS)
def test_matches_equal_a_search_of_every_range(normalisation):
    choose, normalise = random.Random(1), NORMALISATIONS[normalisation]
    words = ["pain", "pains", "chest", "the", "B12", "b", "12", "7", "-", ",", ". Then", "oedema"]
    terms = [" ".join(choose.choices(words, k=choose.randint(1, 4))) for _ in range(150)]
    corpus = Corpus([" ".join(choose.choices(words, k=200)) for _ in range(3)])
    names, forms = set(map(normalise, terms)), [normalise(corpus.words[t]) for t in corpus.types]
    expected = [
        (first, stop)
        for head, end in zip(corpus.sentences, corpus.sentences[1:], strict=False)
        for first in range(head, end)
        for stop in range(first + 1, end + 1)
        if forms[first] and forms[stop - 1] and "".join(forms[first:stop]) in names
    ]
    matches = Matcher.build(terms, ["t"] * len(terms), normalisation).match(corpus)
    assert len(expected) > 300
    assert list(zip(matches.firsts, matches.stops, strict=True)) == expected


def test_capitals_tell_an_abbreviation_from_a_word():
    text = "Her AIDS is stable, with two aids; MG after 5 mg. LEUKAEMIA AND CHEST PAIN."
    terms = ["AIDS", "MG", "leukemia", "chest pain"]
    assert found(terms, text) == ["AIDS", "MG", "LEUKAEMIA", "CHEST PAIN"]
    assert found(["ALL"], "ALL WOUNDS HEALED") == []


def test_only_the_features_fold_numbers():
    assert found(["type 1 diabetes"], "type 2 diabetes") == []
    assert found(["type 1 diabetes"], "type 2 diabetes", "features") == ["type 2 diabetes"]


def test_no_match_crosses_a_sentence_or_a_masked_word():
    assert found(["chest pain"], "Clear chest. Pain is less. Chest ***** pain.") == []


def test_a_name_of_two_types_has_a_compound_one():
    matcher = Matcher.build(["insulin", "Insulins", "gout"], ["hormone", "drug", "disease"])
    types = matcher.match(Corpus(["insulin for gout"])).types
    assert [matcher.types[at] for at in types] == ["drug+hormone", "disease"]


def test_profiles_say_where_a_word_stands_in_names():
    matcher = Matcher.build(["renal cyst", "liver cyst", "gout"], ["a", "a", "b"])
    renal, cyst, gout, other = matcher.word_profile(Corpus(["renal cysts gout other"])) > 0
    assert [each.tolist() for each in (renal, cyst, gout, other)] == [
        [True, True, False, False],
        [True, True, True, False],
        [True, True, False, True],
        [False] * 4,
    ]


def test_arrays_hold_no_word_and_are_checked():
    meta, arrays = Matcher.build(["halloran syndrome"], ["t"]).to_arrays()
    assert b"halloran" not in repr(meta).encode() + b"".join(
        map(np.ndarray.tobytes, arrays.values())
    )
    assert Matcher.from_arrays(meta, arrays).find(["Halloran's syndrome"]).tolist() == [0]
    for name in arrays:
        with pytest.raises(ValueError, match="not a matcher"):
            Matcher.from_arrays(meta, {**arrays, name: arrays[name][:0]})


def test_nothing_matches_nothing():
    assert found([], "gout") == found(["", "--"], "gout --") == found(["gout"], "") == []
