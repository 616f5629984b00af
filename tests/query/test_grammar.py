import pytest

from clinterm import UsageError
from clinterm.query.grammar import Combination, Comparison, Term, parse


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("  type 2\n diabetes ", Term("type 2 diabetes")),
        ("ICD10CM:E11.9", Term("ICD10CM:E11.9")),
        ("orthopnea", Term("orthopnea")),
        ("notalgia paresthetica", Term("notalgia paresthetica")),
        ("Crohn's disease", Term("Crohn's disease")),
        ('"hand, foot and mouth disease"', Term("hand, foot and mouth disease")),
        ("“nausea and vomiting”", Term("nausea and vomiting")),
        ("left ventricular failure", Term("left ventricular failure")),
        ("Current:statin", Term("statin", status="current")),
        ("left: family: past: uveitis", Term("uveitis", (), None, "past", "family", "left")),
        ("HbA1c>8%", Term("HbA1c", comparison=Comparison(">", "8", "%"))),
        ("platelets ≥ 1,000 10*3/uL", Term("platelets", (), Comparison(">=", "1000", "10*3/uL"))),
        ("TSH < .5", Term("TSH", comparison=Comparison("<", ".5", ""))),
        ("cancer except (melanoma or sarcoma)", Term("cancer", ("melanoma", "sarcoma"))),
    ],
)
def test_terms(text, term):
    assert parse(text) == term


def test_not_binds_tighter_than_and_and_that_tighter_than_or():
    a, b, c = map(Term, "abc")
    both = Combination("and", (Combination("not", (b,)), c))
    assert parse("a OR not b and c") == Combination("or", (a, both))


def test_a_unit_ends_at_a_keyword():
    weight = Term("weight", comparison=Comparison(">", "90", "kg"))
    assert parse("weight > 90 kg and gout") == Combination("and", (weight, Term("gout")))


def test_a_qualifier_reaches_into_brackets():
    assert parse("current: (a or b)") == parse("current: a or current: b")


@pytest.mark.parametrize(
    ("text", "advice", "place"),
    [
        ("", "phrase", 0),
        ("gout and", "phrase", 8),
        ("(gout or asthma", "brackets", 15),
        ("gout not asthma", "'and not'", 5),
        ('"gout', "quotation", 0),
        ("HbA1c > high", "number", 8),
        ("HbA1c > 7,5", "number", 8),
    ],
)
def test_a_mistake_is_pointed_at(text, advice, place):
    with pytest.raises(UsageError, match=advice) as error:
        parse(text)
    assert str(error.value).splitlines()[-1] == " " * (2 + place) + "^"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("curent: statin", "Use current:$"),
        ("current: past: statin", "cannot be stacked"),
        ("not " * 2000 + "gout", "up to 50"),
        ("gout " * 3000, "10,000 characters"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(UsageError, match=message):
        parse(text)
