"""Findings of an examination that are described, and not named."""

import pytest

import clinterm
from clinterm.linking.corrections import corrected
from clinterm.linking.descriptions import pairs
from clinterm.linking.linker import Linker
from tests.linking.test_builtin import concept, marked


@pytest.fixture(scope="module")
def linker():
    return Linker()


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("the pinnae look somewhat protuberant", "HP:0000411"),
        ("incurving of both little fingers", "HP:0004209"),
        ("scanty lashes", "HP:0000653"),
        ("a plagiocephalic skull", "HP:0001357"),
        ("Eyes: [mildly up-sloping]", "HP:0000582"),
        ("NOSE: pinched tip", "HP:0011832"),
        ("Mouth: the philtrum is long and [smooth]", "HP:0000319"),
        ("Ears: normal helices, [rather low set]", "HP:0000369"),
        ("short, wide thumbs", "HP:0009778"),
        ("short, wide thumbs", "HP:0011304"),
        ("bilateral ptosis", "HP:0001488"),
        ("bilateral ptosis", "HP:0000508"),
    ],
)
def test_a_described_finding_has_its_term(linker, text, code):
    assert code in concept(linker, text).codes


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Neck: the trachea is [wide]", "HP:0000475"),
        ("Neck: supple.\nHer stance is [broad]", "HP:0000475"),
        ("ears not protuberant", "HP:0000411"),
        ("markedly swollen", "HP:0040049"),
        ("the left fourth toe", "HP:6001054"),
        ("hypersensitivity", "HP:0041092"),
    ],
)
def test_words_that_are_only_like_a_finding_lack_its_term(linker, text, code):
    found = concept(linker, text)
    assert not found or code not in found.codes


def test_each_listed_wording_is_of_a_term(linker):
    terms = [term for term, _ in pairs("wording")]
    links = linker.link_terms(terms, "problem")
    assert [x for x, link in zip(terms, links, strict=True) if not link or link.score < 1] == []


def mentions(text):
    return [row["concept"] for row in clinterm.tag([text]) if row["label"] == "problem"]


def test_a_clause_that_describes_a_finding_is_a_mention():
    assert mentions("Ears: cupped. The thumbs are rather wide.") == ["cupped ear", "broad thumb"]


def test_a_clause_that_describes_health_is_none():
    assert mentions("Skin: warm and dry. The fontanelle is flat. Tongue protrudes midline.") == []


@pytest.mark.parametrize(
    ("text", "label", "expected"),
    [
        ("[wrist or elbow pain]", "problem", ["wrist pain", "elbow pain"]),
        ("[viral or fungal meningitis]", "problem", ["viral meningitis", "fungal meningitis"]),
        ("[cough or chest pain]", "problem", ["cough", "chest pain"]),
        ("[a pale, firm nodule]", "problem", ["nodule"]),
        ("Seen by the [asthma] nurse and in the [epilepsy] clinic.", "problem", []),
        ("The [smoke] from the cautery was evacuated.", "treatment", []),
    ],
)
def test_a_mention_gives_each_concept_that_it_holds_and_no_other(linker, text, label, expected):
    corpus = marked(text, label)
    links = linker.link(corpus, corrected(corpus, corpus.annotations()))
    found = [x.concept.name for x in links if x and x.concept.name != "electrocautery"]
    assert sorted(found) == sorted(expected)


def test_a_height_in_feet_is_no_finding():
    assert mentions("She is slim, and 5 feet tall.") == mentions("She is slim.")


def test_an_operation_for_a_cancer_mentions_the_cancer():
    assert mentions("He had a bladder cancer resection last spring.") == ["bladder cancer"]
