import random

import numpy as np
import pytest

from clinterm import Document, Span, UsageError
from clinterm.lexicon.bags import Bags, Queries, Scoring
from clinterm.lexicon.building import build
from clinterm.lexicon.entries import Entry
from clinterm.linking.linker import Linker
from clinterm.text.corpus import Corpus
from clinterm.text.document import Abbreviation

NAMES = {
    "type 2 diabetes": "D2",
    "hyperthyroidism": "HT",
    "small cell lung cancer": "SC",
    "breast cancer": "BC",
    "ovarian cancer": "OC",
    "kidney failure": "KF",
    "pulmonary embolism": "PE",
    "pleural effusion": "EF",
    "PE": "PE",
    "dysphagia": "DY",
    "hepatitis B": "HB",
    "thromboembolism": "TE",
    "ALL": "AL",
    "COPD": "CO",
    "Crohn disease": "CD",
    "bladder disease": "BD",
}


@pytest.fixture(scope="module")
def lexicon():
    return build([[Entry(term, code, label="problem") for term, code in NAMES.items()]])


def codes(linker, *marked, label="problem", abbreviations=None):
    """The codes of the [bracketed] mentions in these documents."""
    documents = []
    for text in marked:
        edges = np.cumsum([len(piece) for piece in text.replace("]", "[").split("[")])[:-1]
        spans = [Span(start, end, label) for start, end in edges.reshape(-1, 2).tolist()]
        documents.append(Document("", text.replace("[", "").replace("]", ""), spans))
    corpus = Corpus(documents)
    return [x and x.concept.code for x in linker.link(corpus, corpus.annotations(), abbreviations)]


def alone(lexicon, *texts, threshold=None):
    return [x and x.concept.code for x in Linker([lexicon], threshold).link_terms(texts)]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Type II diabetes", "D2"),
        ("her recurrent left breast cancer", "BC"),
        ("a cancer of the ovary", "OC"),
        ("renal failure", "KF"),
        ("pulmonary embolsim", "PE"),
        ("hyper-thyroidism", "HT"),
        ("thrombo-embolism", "TE"),
        ("breast and ovarian cancers", "BC|OC"),
        ("cancer of the breast or ovary", "BC|OC"),
        ("her ALL", "AL"),
        ("Crohn's", "CD"),
    ],
)
def test_other_ways_to_write_a_name_are_linked(lexicon, text, code):
    assert alone(lexicon, text) == [code]


@pytest.mark.parametrize(
    "text",
    [
        *("type 1 diabetes", "diabetes", "hypothyroidism", "hypo-thyroidism", "hepatitis A"),
        *("non-small cell lung cancer", "dysphasia", "heart failure", "cancer", "the bladder"),
        *("breast cancer screening", "all", "", "the", "***"),
    ],
)
def test_no_code_is_better_than_a_wrong_one(lexicon, text):
    assert alone(lexicon, text) == [None]


def test_a_threshold_of_zero_gives_the_nearest(lexicon):
    linked = Linker([lexicon], 0).link_terms(["type 1 diabetes", "type 2 diabetes"])
    assert [each.concept.code for each in linked] == ["D2", "D2"]
    assert linked[0].score < 0.85 < linked[1].score == 1
    assert alone(lexicon, "XQZ", threshold=0) == [None]
    with pytest.raises(UsageError):
        Linker([lexicon], 85)


def test_a_definition_holds_in_its_own_document_only(lexicon):
    texts = ["A pleural effusion (PE) was seen. [The PE] grew.", "[PE] was excluded."]
    assert codes(Linker([lexicon]), *texts) == ["EF", "PE"]
    assert codes(Linker([lexicon]), "Physical education (PE) helps. [PE] daily.") == [None]


def test_well_known_abbreviations_are_tried_both_ways(lexicon):
    known = [("RF", "renal failure"), ("COPD", "chronic obstructive pulmonary disease")]
    found = [[Abbreviation(short, long, "inventory") for short, long in known]]
    assert codes(Linker([lexicon]), "[RF] and [COPD]", abbreviations=found) == ["KF", "CO"]


def test_the_label_and_then_the_document_choose_between_senses():
    senses = [("iron", "T", "test"), ("iron", "D", "treatment"), ("cold", "A", "problem")]
    senses += [("cold", "B", "problem"), ("coryza", "B", "problem")]
    linker = Linker([build([[Entry(term, code, label=label) for term, code, label in senses]])])
    assert [codes(linker, "[iron]", label=label) for label in ("test", "treatment")] == [
        ["T"],
        ["D"],
    ]
    assert codes(linker, "[cold]", "[cold] with [coryza]") == ["A", "B", "B"]


def test_a_definition_that_loses_the_number_is_not_used():
    linker = Linker([build([[Entry("complement deficiency", "C"), Entry("C7 deficiency", "C7")]])])
    assert codes(linker, "The seventh part of complement (C7). [C7 deficiency] is rare.") == ["C7"]


def test_a_short_form_under_another_label_gets_no_code(lexicon):
    linker = Linker([build([[*lexicon, Entry("spirometry", "SP", label="test")]])])
    assert codes(linker, "[COPD] [her ALL] [dysphagia]", label="test") == [None, None, "DY"]


@pytest.mark.parametrize(
    ("rival", "uses", "code"), [("B", 1, "A"), ("B", 6, None), ("", 60, "A"), ("A", 6, "A")]
)
def test_a_name_whose_recorded_codes_disagree_gets_none(rival, uses, code):
    lexicon = build([[Entry("cold", "A", frequency=9), Entry("cold", rival, frequency=uses)]])
    assert alone(lexicon, "cold") == [code]
    assert alone(lexicon, "cold", threshold=0) == ["A"]


def test_an_unused_concept_is_still_found_past_its_side(lexicon):
    used = [Entry(f"finding {number}", f"F{number}", frequency=3) for number in range(900)]
    assert alone(build([lexicon, used]), "her left breast cancer", "breast tumour") == ["BC", None]


def test_the_document_never_takes_a_word_from_a_mention():
    linker = Linker([build([[Entry("diabetes", "D"), Entry("type 2 diabetes", "D2")]])])
    assert codes(linker, "[Diabetes]: [diabetes, type II]") == ["D", "D2"]


def test_a_link_does_not_depend_on_the_other_mentions(lexicon):
    choose = random.Random(4)
    words = [*" ".join(NAMES).split(), "and", "of", "the", "non", ",", "/", "é", "\ud800", "'s"]
    texts = [" ".join(choose.choices(words, k=choose.randint(0, 5))) for _ in range(150)]
    together = Linker([lexicon], 0).link_terms(texts)
    apart = [Linker([lexicon], 0).link_terms([text]) for text in texts]
    assert together == [each[0] for each in apart]


@pytest.mark.parametrize("least", [0.0, 0.6])
def test_the_search_equals_scoring_every_bag(least):
    choose = random.Random(5)
    held, asked = (
        [choose.sample(range(12), choose.randint(1, 4)) for _ in range(60)] for _ in "ab"
    )
    flat, tokens = (np.concatenate(each).astype(np.int32) for each in (held, asked))
    each, ones = np.arange(12, dtype=np.int32), np.ones(len(tokens), np.float32)
    sizes = np.array(list(map(len, held)))
    bags = Bags.of(sizes, flat, each, np.ones(12), np.zeros(60), np.ones(60), posted=4)
    bounds = np.cumsum([0, *map(len, asked)]).astype(np.int32)
    queries = Queries(bounds, tokens, tokens, ones, ones, np.zeros(60, np.int32))
    _, scores = bags.search(queries, Scoring(0.7, 1.0, 0.5, least, np.ones((1, 1), np.float32)), 3)

    def score(query, bag):
        shared = list({*query} & {*bag})
        part = bags.weights[shared].sum() / bags.weights[bag].sum()
        value = part * (len(shared) / len(query)) ** 0.7 * (1 if len(shared) == len(bag) else 0.5)
        return value if value >= least else 0

    expected = [sorted((score(query, bag) for bag in held), reverse=True)[:3] for query in asked]
    assert scores == pytest.approx(np.array(expected), abs=1e-5)
