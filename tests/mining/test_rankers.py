"""Each ranker against values that were worked out another way."""

import math
import random
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import chi2_contingency

import clinterm
from clinterm.base.kernels import bounds_of
from clinterm.mining import association
from clinterm.mining.ranking import normalised_ranks
from clinterm.mining.textrank import textrank
from clinterm.pipeline.mining import Mining
from clinterm.pipeline.process import process


def scores(texts, method, **options):
    job = Mining({"method": method, "filter": False, "all": True, **options})
    ranking = job.collect(process(texts, job, "Mining", {"keep_identifiers": True}))
    return dict(zip(ranking.terms, ranking.scores[:, 0].tolist(), strict=True))


def seen(**counts):
    """A document for each use of each phrase. Numbers keep the documents apart."""
    phrases = [phrase.replace("_", " ") for phrase, count in counts.items() for _ in range(count)]
    return [f"We saw the {phrase}, on {number} of them." for number, phrase in enumerate(phrases)]


def test_c_value_of_nested_terms():
    found = scores(
        seen(basal_cell_carcinoma=4, nodular_basal_cell_carcinoma=2, carcinoma=3), "cvalue"
    )
    assert found == pytest.approx(
        {
            "nodular basal cell carcinoma": math.log2(5) * 2,
            "basal cell carcinoma": math.log2(4) * (6 - 2),
            "carcinoma": 9 - (6 + 2) / 2,
        }
    )


def test_nc_value_adds_the_weights_of_context_words():
    texts = ["Surgeons removed cataracts."] * 1 + [
        f"On {n}, we removed {what}."
        for n, what in enumerate(["cataracts", "cataracts", "sutures"])
    ]
    found = scores([*texts, "We saw polyps."], "ncvalue")
    # The one top term is cataracts, so its neighbour "removed" weighs 1.
    assert found["cataracts"] == pytest.approx(0.8 * 3 + 0.2 * 3)
    assert found["sutures"] == pytest.approx(0.8 * 1 + 0.2 * 1)
    assert found["polyps"] == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("closed", {"loss", "vision"}),
        ("semi-closed", {"sudden loss", "vision"}),
        ("<JJ>*<NN.*>+", {"sudden loss", "vision"}),
        ("open", {"sudden loss of vision"}),
        ("<NOUN> <ADP> <NOUN>", {"loss of vision"}),
    ],
)
def test_linguistic_filters(pattern, expected):
    assert set(scores(["She had a sudden loss of vision."], "cvalue", pattern=pattern)) == expected


@pytest.mark.parametrize(
    "pattern", ["noun", "<NOUN", "<BANANA>+", "<NOUN>**", "(<NOUN>", "<[>", ".<NN>"]
)
def test_a_bad_pattern_is_refused(pattern):
    with pytest.raises(clinterm.UsageError):
        clinterm.mine("No pain.", pattern=pattern)


def test_a_phrase_longer_than_the_papers_limit_is_no_candidate():
    assert set(scores(seen(acute_anterior_left_optic_nerve_lesion=1, scar=1), "cvalue")) == {"scar"}


def test_textrank_matches_the_formula_on_an_explicit_graph():
    draw, size = random.Random(0), 12
    sentences = [draw.sample(range(size - 1), draw.randint(1, 5)) for _ in range(30)]
    weights = np.zeros((size, size))
    for sentence in sentences:
        for pair in permutations(sentence, 2):
            weights[pair] += 1
    expected = [1 / size] * size
    for _ in range(30):
        votes = [expected[j] / max(weights[j].sum(), 1) for j in range(size)]
        expected = [0.15 + 0.85 * sum(weights[:, i] * votes) for i in range(size)]
    parts = [
        (bounds_of(list(map(len, part))).astype(np.int32), np.concatenate(part).astype(np.int32))
        for part in (sentences[:11], sentences[11:])
    ]
    assert textrank(parts, np.ones(size, bool)) == pytest.approx(expected)


def test_textrank_links_whole_phrases_within_sentences():
    found = scores(["The optic disc has a notch. The optic disc has a scar. A disc."], "textrank")
    assert (
        found["optic disc"] > found["notch"] == found["scar"] > found["disc"] == pytest.approx(0.15)
    )


def test_association_measures():
    table = association.Contingency(np.array([8.0]), np.array([20.0]), np.array([50.0]), 1000)
    observed = [[8, 12], [42, 938]]
    assert association.t_score(table) == pytest.approx(7 / math.sqrt(8))
    assert association.mutual_information(table) == pytest.approx(3)
    for measure, kind in (
        (association.chi_squared, "pearson"),
        (association.log_likelihood, "log-likelihood"),
    ):
        expected = chi2_contingency(observed, correction=False, lambda_=kind).statistic
        assert measure(table) == pytest.approx(expected)


def test_association_counts_adjacent_pairs_of_the_text():
    found = scores(
        ["The optic disc.", "An optic disc.", "The optic nerve.", "A lumbar disc."], "mi"
    )
    assert found["optic disc"] == pytest.approx(math.log2(2 * 8 / (3 * 3)))


@pytest.mark.parametrize("method", association.MEASURES)
def test_merging_reaches_longer_terms(method):
    texts = seen(central_retinal_vein_occlusion=9, retinal_tear=3, scar=40)
    found = scores(texts, method)
    assert "central retinal vein occlusion" in found
    assert not [term for term in found if "the" in term.split() or " " not in term]


def test_normalised_ranks():
    ranks = normalised_ranks(np.array([3, np.nan, 9, 3, -1.0]))
    assert ranks.tolist() == [0.75, 0, 1, 0.75, 0.25]
