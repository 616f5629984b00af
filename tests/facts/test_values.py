import random

import pytest

import clinterm
from clinterm import Document, Pipeline, Span
from clinterm.facts.tables import medications_table, values_table
from clinterm.formats.tagged import Tagged

SYSTOLIC, DIASTOLIC = "systolic blood pressure", "diastolic blood pressure"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("BP 156/94, pulse 88.", [(SYSTOLIC, 156), (DIASTOLIC, 94), ("heart rate", 88)]),
        ("Her temperature is 102.2 today.", [("temperature", 39)]),
        ("He had a fever of 38.6 on arrival.", [("temperature", 38.6)]),
        ("Height 5'6\", weight 10 st 7 lb.", [("height", 167.64), ("weight", 66.68)]),
        (
            "White count was 16,200 with 88% neutrophils.",
            [("white blood cell count", 16.2), ("neutrophil percentage", 88)],
        ),
        (
            "Albumin, ALT and INR were 3.1, 62 and 1.4, respectively.",
            [("albumin", 3.1), ("alanine aminotransferase", 62), ("INR", 1.4)],
        ),
        ("Sodium/potassium 133/5.2", [("sodium", 133), ("potassium", 5.2)]),
        ("Hemoglobin fell from 12.4 to 9.8.", [("hemoglobin", 12.4), ("hemoglobin", 9.8)]),
        ("Ejection fraction 25-30%.", [("ejection fraction", 25), ("ejection fraction", 30)]),
        ("Her body mass index (BMI) was 33.", [("body mass index", 33)]),
        ("Weight (kg): 81", [("weight", 81)]),
        ("MMSE 22/30.", [("Mini-Mental State Examination", 22)]),
        ("Ex-smoker, 45 pack-years.", [("smoking", 45)]),
        ("Alcohol: 28 units a week.", [("alcohol use", 28)]),
        ("Potassium 3.1 L (3.5-5.3)", [("potassium", 3.1)]),
        ("CRP\t2.4\tmg/dL\t<0.5", [("C-reactive protein", 24)]),
        (
            "Date | Sodium | Potassium\nMon | 127 | 4.9\nTue | | 4.2",
            [("sodium", 127), ("potassium", 4.9), ("potassium", 4.2)],
        ),
        ("HbA1c is 8.8%, and the goal is under 7%.", [("hemoglobin A1c", 8.8)]),
        ("TSH 6.2 (reference range 0.3-4.2).", [("thyroid-stimulating hormone", 6.2)]),
        ("ESR 60 mm/h (normal, <20 mm/h).", [("erythrocyte sedimentation rate", 60)]),
        ("Her last two INRs were 2.1 and 3.4.", [("INR", 2.1), ("INR", 3.4)]),
        ("He is 180 cm tall.", [("height", 180)]),
        ("The knee has 110 degrees of flexion.", [("flexion angle", 110)]),
        ("Weight 64 kg, down 5 kg.", [("weight", 64)]),
        ("Ring us if the temperature is over 38.", []),
        ("Repeat the potassium in 3 days, at 9 am.", []),
        ("Her sodium was 1400.", []),
    ],
)
def test_measurements(measured, text, wanted):
    assert measured(text) == wanted


def test_a_value_as_written(nlp):
    (span,) = nlp("Today the creatinine is >177 µmol/L.").spans
    assert span.values == [
        {
            "start": 24,
            "end": 35,
            "text": ">177 µmol/L",
            "value": 177,
            "unit": "umol/L",
            "laterality": None,
            "measurements": [
                {"concept": "creatinine", "value": 2.00187, "unit": "mg/dL", "comparator": ">"}
            ],
        }
    ]


def test_a_word_is_a_value_of_each_test_that_it_describes(nlp):
    spans = nlp("Lipase and amylase were both normal. Troponin negative.").spans
    assert [span.values[0]["text"] for span in spans] == ["normal", "normal", "negative"]


def test_values_need_no_other_stage():
    given = Document("a", "Ferritin 12 ng/mL.", [Span(0, 8, "test")])
    nlp = Pipeline(keep_spans=True, exclude=["context", "link", "status"])
    assert nlp(given).spans[0].values[0]["measurements"][0]["value"] == 12


def test_nothing_passes_from_one_document_to_the_next(nlp):
    first, second = nlp.pipe(["Please check the potassium", "4.4 is the new room's number"])
    assert [span.values for span in first.spans + second.spans] == [None]


def test_values_quote_the_masked_text_whatever_it_is():
    rng = random.Random(0)
    pieces = "IOP|VA|BP|sodium|aspirin|smokes|OD|OS|Right Left|14|6/9|20/20|5 mg|bd|CF|(|)|/|,|**"
    pieces = [*pieces.split("|"), "\n", "\t", "  ", "Mr Okoro", "03/04/2021", "a day", "L", "and"]
    texts = [" ".join(rng.choices(pieces, k=rng.randrange(25))) for _ in range(400)]
    quoted = [
        (value["text"], document.text[value["start"] : value["end"]])
        for document in Pipeline().pipe(texts)
        for span in document.spans
        for value in span.values or ()
    ]
    assert len(quoted) > 100
    assert all(one == other and "*" not in one for one, other in quoted)


def test_tables():
    note = Document("n1", "BP 118/74. HIV test negative. Takes Cosopt bd.", columns={"clinic": "A"})
    tagged = Tagged.from_documents(clinterm.Pipeline().pipe([note]))
    rows = [(x["text"], x["concept"], x["value"], x["clinic"]) for x in values_table(tagged)]
    assert rows[:2] == [("118/74", SYSTOLIC, 118, "A"), ("118/74", DIASTOLIC, 74, "A")]
    assert [(text, value) for text, _, value, _ in rows[2:]] == [("negative", None)]
    (drug,) = medications_table(tagged)
    assert (drug["document"], drug["ingredients"], drug["per_day"]) == (
        "n1",
        "dorzolamide|timolol",
        2,
    )
