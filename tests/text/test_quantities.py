import random

import pytest

from clinterm.text.corpus import Corpus
from clinterm.text.quantities import measured, parse, quantities


def found(text):
    listed = quantities(Corpus([text]))
    return [listed.distinct[at] for at in listed.wordings]


@pytest.mark.parametrize(
    ("text", "form", "numbers", "unit"),
    [
        ("18,300", "number", (18300,), None),
        ("6.1 × 10^9/l", "number", (6.1,), "10*9/L"),
        ("48 ml/min/1.73m2", "number", (48,), "mL/min/{1.73_m2}"),
        ("64 beats per minute", "number", (64,), "/min"),
        ("2-1/2 tablets", "number", (2.5,), "{tablet}"),
        ("seventy-five micrograms", "number", (75,), "ug"),
        ("half a pack", "number", (0.5,), "{pack}"),
        ("-3.4 db", "number", (-3.4,), "dB"),
        ("45% to 50%", "range", (45, 50), "%"),
        ("134 over 82", "ratio", (134, 82), None),
        ("6'1\"", "mixed", (73,), "[in_i]"),
        ("9 stone 6", "mixed", (132,), "[lb_av]"),
        ("6 lb 8 oz", "mixed", (6.5,), "[lb_av]"),
        ("20/70+2", "acuity", (20, 70, 2), None),
        ("8/8/6 units", "series", (8, 8, 6), "U"),
        ("1:320", "titre", (1, 320), None),
        ("14:05", "time", (14, 5), None),
        ("71-year-old", "age", (71,), None),
    ],
)
def test_forms(text, form, numbers, unit):
    assert found(f"It was {text}, I think.") == [text]
    assert parse(text)[:3] == (form, numbers, unit)


@pytest.mark.parametrize(
    ("text", "wordings"),
    [
        ("BP 130/70 HR 66", ["130/70", "66"]),
        ("K 3.9 Mg 1.8", ["3.9", "1.8"]),
        ("K 6.1 H", ["6.1"]),
        ("21 in the right", ["21"]),
        ("fell from 1,250 to 900", ["1,250", "900"]),
        ("CRP 90 > 41, eGFR >90", ["90", "41", ">90"]),
        ("It ended.5 days on", ["5 days"]),
        ("7\xa0µG", ["7 µg"]),
    ],
)
def test_where_a_quantity_ends(text, wordings):
    assert found(text) == wordings


def test_only_a_form_or_a_unit_shows_a_measurement():
    corpus = Corpus(["On 3/8/19 a 92 F had 4/6/8 units and 20/50"])
    sure = measured(corpus)
    assert "".join(corpus.slices(corpus.starts[sure], corpus.ends[sure])) == "4/6/8units20/50"


def test_any_text_gives_quantities_in_order_that_parse_without_error():
    rng = random.Random(0)
    pieces = [*"0123456789/-+.,:x'\"%<> ½٣", " mg", " ft ", "one ", " to ", "half ", " lb ", "\n"]
    corpus = Corpus("".join(rng.choices(pieces, k=30)) for _ in range(500))
    listed = quantities(corpus)
    assert (listed.starts[1:] >= listed.ends[:-1]).all()
    assert sum(parse(each) is not None for each in listed.distinct) > 0.95 * len(listed.distinct)
