"""Linking to the built-in terminology, and what it corrects in the tagger's mentions."""

import random

import pytest

import clinterm
from clinterm import Document, Span
from clinterm.linking.corrections import corrected
from clinterm.linking.linker import Linker
from clinterm.text.corpus import Corpus


@pytest.fixture(scope="module")
def linker():
    return Linker()


def marked(text, label):
    """A corpus whose mentions are the text's [bracketed] stretches."""
    pieces, spans, at = text.replace("]", "[").split("["), [], 0
    for number, piece in enumerate(pieces):
        spans += [Span(at, at + len(piece), label)] * (number % 2)
        at += len(piece)
    return Corpus([Document("", "".join(pieces), spans)])


def concept(linker, text, label="problem"):
    corpus = marked(text if "[" in text else f"[{text}]", label)
    (link,) = linker.link(corpus, corpus.annotations())
    return link and link.concept


@pytest.mark.parametrize(
    ("text", "label", "name"),
    [
        ("her poorly controlled long-term asthma", "problem", "asthma"),
        ("a dense brunescent left nuclear cataract", "problem", "nuclear cataract"),
        ("pain in both knees", "problem", "knee pain"),
        ("hepatic abscesses", "problem", "liver abscess"),
        ("Diabetes mellitus, type I, brittle", "problem", "type 1 diabetes mellitus"),
        ("two episodes of haematuria", "problem", "hematuria"),
        ("adenocarcinoma of the prostate", "problem", "prostate cancer"),
        ("gall stones", "problem", "gallstones"),
        ("diverticulitus", "problem", "diverticulitis"),
        ("ostioporosis", "problem", "osteoporosis"),
        ("apyrexial", "problem", "fever"),
        ("Levemir insulin", "treatment", "insulin detemir"),
        ("a low dose of Norvasc", "treatment", "amlodipine"),
        ("Third intravitreal injection", "treatment", "intravitreal injection"),
        ("her repeat ferritin level", "test", "ferritin"),
        ("pulse", "test", "heart rate"),
        ("pulses", "test", "peripheral pulses"),
        ("tube feeding", "treatment", "tube feeding"),
        ("feeding tube", "treatment", "feeding tube"),
        ("cholecystectomy", "problem", "cholecystectomy"),
        ("The clot is a saddle [PE].", "problem", "pulmonary embolism"),
        ("Natalizumab for relapsing [MS].", "problem", "multiple sclerosis"),
        ("The mitral valve has tight [MS].", "problem", "mitral stenosis"),
    ],
)
def test_a_wording_gets_its_concept_or_a_kind_of_it(linker, text, label, name):
    expected = next(x for x in linker.concepts_named(name) if label in (x.label, "problem"))
    found = concept(linker, text, label)
    assert linker.terminology.is_a(found.name, expected.name)


@pytest.mark.parametrize(
    ("text", "label", "name"),
    [
        ("metastatic non small cell lung carcinoma", "problem", "small cell lung cancer"),
        ("pre-diabetic state", "problem", "diabetes mellitus"),
        ("a pseudo gout flare", "problem", "gout"),
        ("retinal venous hypertension", "problem", "hypertension"),
        ("very severe disease", "problem", "Sever disease"),
        ("marrow depression", "problem", "depression"),
        ("fear of cancer", "problem", "cancer"),
        ("seizure-free", "problem", "seizure"),
        ("renal artery disease", "problem", "kidney disease"),
        ("walking aids", "problem", "AIDS"),
        ("all", "problem", "acute lymphoblastic leukemia"),
        ("a steroid-sparing agent", "treatment", "corticosteroid"),
        ("pleural fluid creatinine", "test", "creatinine"),
        ("poor right ventricular systolic function", "problem", "left ventricular dysfunction"),
    ],
)
def test_no_meaning_changing_word_is_crossed(linker, text, label, name):
    found = concept(linker, text, label)
    assert not found or not linker.terminology.is_a(found.name, linker.concepts_named(name)[0].name)


def test_brands_have_their_ingredients_and_released_codes_stay(linker):
    assert concept(linker, "Combigan drops", "treatment").ingredients == ("brimonidine", "timolol")
    assert concept(linker, "Pred Forte", "treatment").ingredients == ("prednisolone",)
    assert concept(linker, "double vision").code == "MESH:D004172"
    assert concept(linker, "glaucoma").code == "MESH:D005901"


def test_the_long_tail_is_linked_and_hangs_beneath_the_core(linker):
    found = concept(linker, "clinodactyly of the fourth toes")
    assert any(code.startswith("HP:") for code in found.codes)
    assert "clinical problem" in linker.terminology.ancestors(found.name)


def test_a_query_names_concepts_only_as_a_whole(linker):
    assert linker.concepts_named("Heart attacks")[0].name == "myocardial infarction"
    assert linker.concepts_named("zorbic cancer") == linker.concepts_named("afebrile") == []
    assert linker.suggested_parents("zorbic cancer")[0].name == "cancer"
    assert "beta blocker" in [each.name for each in linker.suggested_parents("zorbolol")]


def test_a_threshold_of_zero_gives_the_nearest_and_one_only_names():
    assert concept(Linker(threshold=0), "glaucoma zorbing").name == "glaucoma"
    assert concept(Linker(threshold=0), "XQZ") is None
    assert concept(Linker(threshold=1), "left glaucoma") is None


def test_an_unknown_mention_is_counted_under_its_own_words():
    spans = [Span(0, 21, "problem"), Span(23, 27, "test")]
    nlp = clinterm.Pipeline(keep_spans=True, keep_identifiers=True)
    found = nlp(Document("1", "Her two left Zorbules, gout", spans)).spans
    assert [(x.concept, x.code) for x in found] == [("zorbule", None), ("gout (test)", None)]


@pytest.mark.parametrize(
    ("text", "label", "expected"),
    [
        ("[asthma, gout and eczema]", "problem", ["asthma", "gout", "eczema"]),
        ("[vitrectomy + endolaser]", "treatment", ["vitrectomy", "endolaser"]),
        ("[head and neck cancer]", "problem", ["head and neck cancer"]),
        ("[diabetes, type 1]", "problem", ["diabetes, type 1"]),
        ("Known portal [hypertension].", "problem", ["portal hypertension"]),
        ("Then s/p TURP, on tamsulosin.", "problem", ["TURP", "tamsulosin"]),
        ("Temperature was 38.2. The temperature of the room.", "test", ["Temperature"]),
        ("A lifelong nonsmoker. Skin cleaned with alcohol.", "problem", ["nonsmoker"]),
        ("ALL IS WELL with Mr Barrett. Pass the forceps.", "problem", []),
        ("Seen in the [Asthma] Clinic for [gout].", "problem", ["gout"]),
        ("An epileptic man, with a prior MI.", "problem", ["epileptic", "MI"]),
        ("A [sulfa allergy].", "problem", ["sulfa allergy", "sulfa"]),
    ],
)
def test_mentions_are_split_lengthened_and_added(text, label, expected):
    corpus = marked(text, label)
    given = corpus.annotations()
    names = ("problem", "test", "treatment")
    found = corrected(corpus, given.of(given.starts, given.ends, given.labels_among(names), names))
    assert corpus.slices(found.starts, found.ends) == expected


def test_a_users_model_is_not_corrected():
    class Nothing:
        def tag(self, text):
            return []

    assert clinterm.Pipeline(models=[Nothing()])("A smoker, on tamsulosin.").spans == []


def test_any_text_is_linked_alike_alone_and_among_others(linker):
    choose = random.Random(6)
    words = "a non left of and , / + ( é \ud800 's ** 2 B-12 s/p pain renal cancer insulin".split()
    texts = [" ".join(choose.choices(words, k=choose.randint(0, 14))) for _ in range(400)]
    together = linker.link_terms(texts, "problem")
    assert any(together)
    assert together[::-1] == Linker().link_terms(texts[::-1], "problem")
    nlp = clinterm.Pipeline()
    assert all(span.concept for span in nlp(". ".join(texts).replace("\ud800", "")).spans)
