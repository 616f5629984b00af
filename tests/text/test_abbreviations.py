import random

import pytest

from clinterm.text.abbreviations import definitions
from clinterm.text.corpus import Corpus


def defined(*texts):
    corpus = Corpus(texts)
    shorts, longs = (corpus.slices(each.starts, each.ends) for each in definitions(corpus))
    return list(zip(shorts, longs, strict=True))


def test_either_order_and_nothing_else():
    text = (
        "(Draft) Aortic stenosis (AS) causing left ventricular hypertrophy (LVH). "
        "DVT (deep vein thrombosis) is doubtful (Davies, 2021)."
    )
    assert defined(text) == [
        ("AS", "Aortic stenosis"),
        ("LVH", "left ventricular hypertrophy"),
        ("DVT", "deep vein thrombosis"),
    ]


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("She has an acute anterior uveitis (AAU).", "AAU", "acute anterior uveitis"),
        ("We gave hydroxychloroquine (HCQ; 200 mg).", "HCQ", "hydroxychloroquine"),
        ("Poor quality of\nlife [QoL] was noted.", "QoL", "quality of\nlife"),
        ("A low tidal volume (V(T)).", "V(T)", "tidal volume"),
        ("In C57BL/6 (B6) mice.", "B6", "C57BL/6"),
        ("A three-dimensional (3D) scan.", "3D", "three-dimensional"),
        ("Raised 2,3-diphosphoglycerate (DPG).", "DPG", "2,3-diphosphoglycerate"),
        ("A scan (optical coherence tomography, OCT).", "OCT", "optical coherence tomography"),
    ],
)
def test_forms(text, short, long):
    assert defined(text) == [(short, long)]


@pytest.mark.parametrize(
    "text",
    [
        "The symptom(s) settled.",
        "The findings (Fig. 2) were typical.",
        "Lithium was 0.2 (low), lead 4 (low).",
        "It is purulent (pus).",
        "She was anxious. Fine (AF).",
        "Morphine (20 mg) and midazolam (2 mg).",
    ],
)
def test_brackets_that_define_nothing(text):
    assert defined(text) == []


def test_any_text_gives_the_same_pairs_in_any_company():
    rng = random.Random(0)
    pieces = [*"()[],;. -2İß", " ", "heart ", "failure ", "HF", " (HF)", "\n"]
    for _ in range(300):
        texts = ["".join(rng.choices(pieces, k=30)) for _ in range(2)]
        assert defined(*texts) == defined(texts[0]) + defined(texts[1])
