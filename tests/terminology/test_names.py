import random
from itertools import product

from clinterm.terminology.core import stored
from clinterm.terminology.words import words_of

WORDS = "left knee pain chronic renal failure carcinoma breast tumor acute xyzzy chest".split()


def test_the_names_among_words_are_those_of_every_subset():
    names, chance, found = stored().names, random.Random(0), 0
    for _ in range(40):
        words = words_of(" ".join(chance.sample(WORDS, chance.randint(1, 6))))
        expected = []
        for uses in product(*(range(3 if each.wider else 2) for each in words)):
            key = sum((0, each.key, each.wider)[use] for each, use in zip(words, uses, strict=True))
            if key in names.rows:
                kept, wide = (sum((x >= n) << at for at, x in enumerate(uses)) for n in (1, 2))
                expected.append([kept, key, wide])
        assert sorted(names.among(words)) == sorted(expected)
        found += len(expected)
    assert found > 40
