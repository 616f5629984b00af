import random
import re

import pytest

from clinterm import Document, Pipeline, Span
from clinterm.status.model import READINGS

MARK = re.compile(r"\{(\w):([^{}=]+)=([\w ]*)\}")
LABELS = {"p": "problem", "t": "test", "r": "treatment"}


@pytest.fixture(scope="module")
def nlp():
    return Pipeline(keep_spans=True, keep_identifiers=True)


def parse(marked):
    """A document from a text marked `{p:mention=assertion status}`, and the answers."""
    text, spans, expected, done = "", [], [], 0
    for mark in MARK.finditer(marked):
        text += marked[done : mark.start()]
        spans.append(Span(len(text), len(text) + len(mark[2]), LABELS[mark[1]]))
        text, done = text + mark[2], mark.end()
        expected.append(mark[3])
    assert expected
    return Document("1", text + marked[done:], spans), expected


def check(nlp, marked):
    document, expected = parse(marked)
    assert [f"{x.assertion} {x.status or ''}".strip() for x in nlp(document).spans] == expected


@pytest.mark.parametrize(
    "marked",
    [
        "He takes {r:ramipril=present current} for {p:hypertension=present current}.",
        "He is reluctant to stop {r:clopidogrel=present current}.",
        "I feel that he has {p:sinusitis=present current}.",
        "I feel she may have {p:sarcoidosis=possible}.",
        "The option of {r:lithium=hypothetical} was raised.",
        "We offered him {r:tamsulosin=absent}, but he refused.",
        "He could be given {r:pregabalin=hypothetical}.",
        "She received {r:her pneumonia vaccine=present past} today.",
        "You have not been taking {r:the ramipril=absent past} for some months.",
        "PMH {p:Eczema=present current}\nDH {r:Cetirizine=present current}\nNKDA",
        "{r:Doxycycline=present current} for 7 days then stop. {r:Senna=present current} nocte.",
        "We will start her on {r:sertraline=present current} 50 mg.",
        "She was given a prescription for {r:naproxen=present current}.",
        "In the ambulance he was given {r:morphine=present past}.",
        "She used to be on {r:bisoprolol=present past}.",
        "Years ago he took {r:lithium=present past}.",
        "He previously tried {r:gabapentin=present past} without benefit.",
        "I have stopped {r:her digoxin=absent past}.",
        "{r:Metformin=absent past} was discontinued.",
        "She came off {r:citalopram=absent past} in the spring.",
        "ALLERGIES: {r:trimethoprim=absent allergy}, {r:tramadol=absent allergy}",
        "He is intolerant of {r:simvastatin=absent allergy}.",
        "DRUG SENSITIVITIES: {r:Doxycycline=absent allergy}.",
        "She is not allergic to {r:penicillin=absent}.",
        "He is not on {r:warfarin=absent}.",
        "She takes {r:aspirin=present past}. Today we stopped {r:aspirin=absent past}.",
        "We stopped {r:aspirin=absent past} last year. She now takes {r:aspirin=present current}.",
    ],
)
def test_drugs(nlp, marked):
    check(nlp, marked)


@pytest.mark.parametrize(
    "marked",
    [
        "She had {r:a hysterectomy=present done} in 2004.",
        "He is on the waiting list for {r:a knee replacement=present planned}.",
        "I have booked her for {r:vitrectomy=present planned}.",
        "{r:Cholecystectomy=present planned} is scheduled for next month.",
        "{t:The ultrasound=present done} showed {p:gallstones=present current}.",
        "We will repeat {t:the TSH=present planned} in six weeks.",
        "She had {p:mumps=present past} as a child.",
        "{p:The diarrhoea=absent past} has resolved.",
        "He denies {p:nausea=absent}. ?{p:Angina=possible}. Return if {p:vomiting=hypothetical}.",
        "His {p:colitis=present current} has settled on {r:mesalazine=present current}.",
        "{p:The uveitis=present current} has settled nicely on {r:prednisolone=present current}.",
        "Her {p:angina=present current} settled on {r:bisoprolol=present current}.",
    ],
)
def test_operations_tests_and_problems(nlp, marked):
    check(nlp, marked)


@pytest.mark.parametrize(
    "marked",
    [
        "His brother has {p:epilepsy=family current}.",
        "Her father died of {p:a stroke=family past}.",
        "She knows of no family history of {p:melanoma=family}.",
        "FHx: negative for {p:diabetes=family} or {p:cancer=family}.",
        "Family history is negative for {p:thrombosis=family}.",
        "Family history of {p:keratoconus=family}? No",
        "Family history: mother with {p:asthma=family current}; no {p:diabetes=family}.",
        "Family history\n[x] {p:Asthma=family current}\n[ ] {p:Diabetes=family}",
    ],
)
def test_relatives(nlp, marked):
    check(nlp, marked)


@pytest.mark.parametrize(
    "marked",
    [
        "She {p:smokes=present current} fifteen a day.",
        "He was counselled to stop {p:smoking=present current}.",
        "She has not managed to give up {p:smoking=present current}.",
        "He {p:smoked=present past} heavily but quit in 1987.",
        "She gave up {p:smoking=present past} after the operation.",
        "{p:Smoking=present past} status: Former",
        "No history of {p:gout=absent}, {p:ex-smoker=present past}.",
        "He has never {p:smoked=absent}.",
        "{p:Non-smoker=absent}. Denies {p:alcohol=absent}.",
        "{p:Tobacco=absent}: none\n{p:Alcohol=present current}: socially",
        "Her partner {p:smokes=family current}.",
        "{p:Smoker=absent} [ ]  {p:Alcohol=present current} [x]",
    ],
)
def test_habits(nlp, marked):
    check(nlp, marked)


@pytest.mark.parametrize("left_out", [{"link": False}, {"exclude": ["context"]}])
def test_earlier_stages_may_be_left_out(left_out):
    document, _ = parse("No {p:cough=}. We stopped {r:timolol=}. He has {p:asthma=}.")
    spans = Pipeline(keep_spans=True, **left_out)(document).spans
    assert [span.status for span in spans] == [None, "past", "current"]
    assert (spans[0].assertion is None) == ("exclude" in left_out)


def test_any_spans_get_a_reading_that_holds_in_any_company(nlp):
    words = (
        "no mother stopped will smoker quit aspirin cough : , . \n [x] [ ] Yes No (-) left".split(
            " "
        )
    )
    rng, documents = random.Random(0), []
    for number in range(100):
        text = " ".join(rng.choices(words, k=rng.randint(1, 25)))
        found = [x for x in re.finditer(r"\w+", text) if rng.random() < 0.4]
        spans = [Span(*x.span(), rng.choice([*LABELS.values()])) for x in found]
        documents.append(Document(str(number), text, spans))
    for document, tagged in zip(documents, nlp.pipe(documents), strict=True):
        assert tagged.spans == nlp(document).spans
        for span in tagged.spans:
            assert (span.assertion, span.status) in READINGS
            assert (span.cue is None) == (span.assertion == "present")
