import random

import pytest

from clinterm.lexicon.normalising import NORMALISATIONS, baseline, exact, features
from clinterm.text.corpus import Corpus
from clinterm.text.english import american, is_ordinary, zipf
from clinterm.text.lemmas import lemma, lemmas


def pairs(text):
    return [(pair.split(">")[0], pair.split(">")[-1]) for pair in text.split()]


@pytest.mark.parametrize(
    ("word", "base"),
    pairs("""lens lenses>lens glasses diagnoses>diagnosis naevi>naevus pars plana stenoses>stenosis
    kinases>kinase vertebrae>vertebra scotomata>scotoma foraminotomies>foraminotomy teeth>tooth
    was>be mixed>mix dressings>dressing swelling lower blocker left als ards diabetes cornea"""),
)
def test_lemmas_undo_inflection_and_never_stem(word, base):
    assert lemma(word) == base


def test_a_corpus_has_a_lemma_for_each_type():
    assert lemmas(Corpus(["Ulcers, ulcers"])) == ["ulcer", ",", "ulcer"]


@pytest.mark.parametrize(
    ("word", "folded"),
    pairs("""anaemia>anemia oedema>edema angio-oedema>angio-edema tumours>tumors litre>liter
    diarrhoea>diarrhea catheterised>catheterized sulphate>sulfate hydrocoele>hydrocele
    angioedema gastroesophageal anaerobic toe does hour contour exercise excise malaise"""),
)
def test_british_spellings_fold_and_others_stay(word, folded):
    assert american(word.split("-")[-1]) == folded.split("-")[-1]


def test_word_frequencies_are_wordfreqs():
    from wordfreq import zipf_frequency

    for word in ("the", "glaucoma", "trabeculectomy", "qzxv"):
        assert zipf(word) == pytest.approx(zipf_frequency(word, "en"), abs=0.011)
    assert zipf("\ud800") == 0
    assert is_ordinary("aids") and not is_ordinary("copd")


def test_the_three_normal_forms():
    text = "The IL-2 α-chains of Ménière’s type II"
    assert exact(text) == "the il 2 alpha chain of meniere type 2 "
    assert features(text) == "the il 9 G chain of meniere type 9 "
    assert baseline(text) == "il 2 alpha chains of meniere type ii "


@pytest.mark.parametrize("normalise", NORMALISATIONS.values())
def test_a_phrases_form_is_its_tokens_forms_joined(normalise):
    choose = random.Random(0)
    parts = [
        "Crohn",
        "Bell's ",
        "BELL’S ",
        " ",
        "-",
        "7.2",
        "B12",
        "é",
        "β",
        "/",
        "***",
        "naevi",
        ". ",
    ]
    for _ in range(300):
        text = "".join(choose.choices(parts, k=6))
        corpus = Corpus([text])
        assert normalise(text) == "".join(normalise(corpus.words[at]) for at in corpus.types)
