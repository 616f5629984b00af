"""Values whose test is named oddly, after them, or not at all; and numbers that only look so."""

import pytest


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("He now weighs 264. Luckily he is well.", [("weight", 119.75)]),
        ("Her PT was raised at 17.5.", [("prothrombin time", 17.5)]),
        ("She is currently 143 pounds.", [("weight", 64.86)]),
        ("A 61-year-old woman (58 kg) was admitted.", [("weight", 58)]),
        ("He is 93% on room air.", [("oxygen saturation", 93)]),
        ("Sats are 93% on room air.", [("oxygen saturation", 93)]),
        ("She desaturated to 81% overnight.", [("oxygen saturation", 81)]),
        ("The ECG showed flutter at a rate of 148.", [("heart rate", 148)]),
        ("HR 66 R: 14", [("heart rate", 66), ("respiratory rate", 14)]),
        ("Pulse has been in the range of 50 to 60.", [("heart rate", 50), ("heart rate", 60)]),
        ("Lactate was 4.2 followed by 2.1.", [("lactate", 4.2), ("lactate", 2.1)]),
        ("Her HbA1c was 11.", [("hemoglobin A1c", 11)]),
        ("The serum amyloid A (SAA) of 40 mg/L was noted.", [("serum amyloid A", 40)]),
        (
            "WBC 15 with 77 polys, 9 bands.",
            [("white blood cell count", 15), ("neutrophil percentage", 77), ("band percentage", 9)],
        ),
        (
            "Urinalysis showed 40 white cells, 8 red cells.",
            [("urine white cells", 40), ("urine red cells", 8)],
        ),
        ("Iron studies: saturation 9%.", [("transferrin saturation", 9)]),
        ("Temperature 100.4 oral.", [("temperature", 38)]),
        (
            "Week   Albumin   Calcium\n2      3.1       8.8",
            [("albumin", 3.1), ("calcium", 8.8)],
        ),
        ("Albumin\tCalcium\n3.1\t8.8", [("albumin", 3.1), ("calcium", 8.8)]),
    ],
)
def test_values_are_found(measured, text, wanted):
    assert measured(text) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "Plan:\n1. Urine culture\n2. Recheck potassium\n3. Home",
        "He is 25 pounds over his usual.",
        "She lost 12 kg.",
        "Two of 14 lymph nodes were involved.",
    ],
)
def test_other_numbers_are_no_values(values, text):
    assert not values(text)


def test_a_drugs_level_is_a_test_and_no_dose(nlp):
    (span,) = nlp("Flecainide level was 0.7.").spans
    assert (span.label, span.dose, span.values[0]["value"]) == ("test", None, 0.7)


def test_a_disease_that_names_a_team_is_no_mention(nlp):
    assert not nlp("He was visited by the heart failure nurse.").spans


@pytest.mark.parametrize(
    ("text", "frequency"),
    [
        ("Bimatoprost 0.01% eye drops nocte.", "nocte"),
        ("Cefalexin 125mg/5ml oral suspension 5ml three times a day.", "three times a day"),
        ("Paracetamol 500mg PO/IV TDS.", "TDS"),
        ("Bisacodyl 2 tabs ON.", "ON"),
        ("Scopolamine 1.5 mg q.3.d. as before.", "q.3.d."),
    ],
)
def test_a_drug_keeps_its_frequency(nlp, text, frequency):
    drug, *others = nlp(text).spans
    assert drug.frequency == frequency
    assert all(each.label == "treatment" for each in others)
