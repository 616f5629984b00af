from collections import Counter

import pytest

from clinterm.context.describe import Context
from clinterm.text.corpus import Corpus
from clinterm.text.phrases import grouped


def expanded(*texts, context=None):
    found = (context or Context()).abbreviations(Corpus(texts))
    return [{each.short: (each.long, each.source) for each in document} for document in found]


def test_common_abbreviations_expand_and_say_whence():
    assert expanded("Has CKD, now a UTI; s/p cabg.") == [
        {
            "CKD": ("chronic kidney disease", "inventory"),
            "UTI": ("urinary tract infection", "inventory"),
            "s/p": ("status post", "inventory"),
            "cabg": ("coronary artery bypass graft", "inventory"),
        }
    ]


@pytest.mark.parametrize(
    "text", ["MS, RA and PE.", "The pad was sent to Ana in Oct.", "Seen at the VA.", "Her eye, OD."]
)
def test_ambiguous_ones_and_plain_words_are_left_alone(text):
    assert expanded(text) == [{}]


def test_a_definition_wins_in_its_own_document_only():
    own, other = expanded("Bell's palsy (BP) recurred. BP again.", "BP was high.")
    assert own == {"BP": ("Bell's palsy", "text")}
    assert other == {"BP": ("blood pressure", "inventory")}


def test_eye_shorthand_needs_a_letter_about_eyes():
    general = "Eyes: normal. PVD and LE ulcers. " + "She walks with a stick. " * 20
    eyes, legs = expanded("RE: Ann Low\nVA 6/9 OD, 6/6 OS. Cataract.", general)
    assert {short: long for short, (long, _) in eyes.items()} == {
        "VA": "visual acuity",
        "OD": "right eye",
        "OS": "left eye",
    }
    assert legs == {}


def test_users_add_replace_and_turn_off(tmp_path):
    path = tmp_path / "ours.csv"
    path.write_text("short,long\nMS,multiple sclerosis\naf,amniotic fluid\nCOPD,\n")
    assert expanded("MS, 5 ms, AF, COPD.", context=Context(abbreviations=[path])) == [
        {"MS": ("multiple sclerosis", "inventory"), "AF": ("amniotic fluid", "inventory")}
    ]


def test_no_short_form_is_listed_twice():
    entries = [entry.split(" = ")[0] for entry, _ in grouped("abbreviations.txt")]
    counts = Counter(short for entry in entries for short in entry.split())
    assert [short for short, count in counts.items() if count > 1] == []
