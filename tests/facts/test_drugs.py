import pytest

from clinterm.facts.dosing import amount, per_day


@pytest.fixture
def directions(nlp):
    return lambda text: [
        "|".join(x or "" for x in (span.dose, span.route, span.frequency, span.duration))
        for span in nlp(text).spans
        if span.category == "drug"
    ]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Cephalexin 250 mg p.o. q.i.d. for ten days.", ["250 mg|p.o.|q.i.d.|ten days"]),
        ("flucloxacillin 1g qds 7/7, omeprazole 20mg od", ["1g||qds|7/7", "20mg||od|"]),
        ("Mirtazapine 15mg ON, amlodipine 10mg OD", ["15mg||ON|", "10mg||OD|"]),
        ("Bimatoprost OD at bedtime", ["||at bedtime|"]),
        ("Dorzolamide 2% OD", ["2%|||"]),
        ("We gave 4 mg of ondansetron and 50 mcg of fentanyl IV.", ["4 mg|||", "50 mcg|IV||"]),
        ("He completed a 14-day course of doxycycline.", ["|||14-day"]),
        ("She is on IV vancomycin.", ["|IV||"]),
        (
            "Sertraline 50mg tablets, take two tablets each morning, 56 tablets",
            ["50mg||each morning|"],
        ),
        (
            "losartan (COZAAR) 25 mg tablet Take 1 tablet by mouth 2 (two) times a day.",
            ["25 mg|by mouth|2 (two) times a day|"] * 2,
        ),
        ("Tramadol 50 mg every 6 hours as needed.", ["50 mg||every 6 hours as needed|"]),
        ("Continue naproxen, and come back in 6 weeks.", ["|||"]),
    ],
)
def test_directions(directions, text, wanted):
    assert directions(text) == wanted


@pytest.mark.parametrize(
    ("frequency", "times"),
    [
        ("t.d.s.", 3),
        ("on", 1),
        ("q.8h.", 3),
        ("6-hourly", 4),
        ("five times a day", 5),
        ("3 (three) times daily", 3),
        ("twice weekly", 0.2857),
        ("every other day", 0.5),
        ("weekly in the morning", 0.1429),
        ("daily at bedtime", 1),
        ("in the morning and at night", 2),
        ("every 4-6 hours", None),
        ("up to qds", None),
        ("bd prn", None),
        ("stat", None),
    ],
)
def test_times_a_day(frequency, times):
    assert per_day(frequency) == times


@pytest.mark.parametrize(
    ("dose", "wanted"),
    [
        ("1,000 units", (1000, "U")),
        ("half a tablet", (0.5, "{tablet}")),
        ("125mg/5ml", (25, "mg/mL")),
        ("15 mg/kg", (15, "mg/kg")),
        ("10-20 mg", (None, "mg")),
        ("8/500", (None, None)),
    ],
)
def test_amounts(dose, wanted):
    assert amount(dose) == wanted
