import random

import pytest

from clinterm.text.corpus import Corpus
from clinterm.text.headings import SECTIONS, in_heading, sections
from clinterm.text.phrases import Phrases

LETTER = [
    ("letterhead", "Hillview Retina Service"),
    ("letterhead", "Tel: 01632 960000  eyes@example.org\n"),
    ("", "Dear Dr Amin,\n"),
    ("", "Re: Ann Low, Macular Hole, Hospital No 12\n"),
    ("diagnosis", "Diagnoses"),
    ("diagnosis", "1. Left Macular Hole\n"),
    ("allergies", "Allergies: latex"),
    ("", "Timolol was started last week.\n"),
    ("family history", "FH - nil\n"),
    ("", "I saw her today and the hole has closed.\n"),
    ("signature", "Yours sincerely,\n"),
    ("signature", "Jo Bell"),
    ("signature", "Consultant in Glaucoma\n"),
    ("", "PS She also has gout."),
]
REPORT = [
    ("history", "HISTORY OF PRESENT ILLNESS: She has had a cough for a week.\n"),
    ("history", "She has also lost some weight since then.\n"),
    ("family history", "Family Hx:"),
    ("family history", "Mother: asthma\n"),
    ("family history", "Father: gout\n"),
    ("allergies", "ALLERGIES (reaction): latex\n"),
    ("examination", "**Physical exam**"),
    ("examination", "CHEST: clear\n"),
    ("examination", "Rash: none\n"),
    ("plan", "2. Plan:"),
    ("plan", "- rest"),
]


def headings(text):
    corpus = Corpus([text])
    return " ".join(corpus.words[each] for each in corpus.types[in_heading(corpus)])


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("lines", [LETTER, REPORT])
def test_each_line_has_its_section(lines, line_end):
    texts = [text.replace("\n", line_end) + line_end for _, text in lines]
    corpus = Corpus(["".join(texts)])
    found, start = [], 0
    for text in texts:
        inside = (corpus.starts >= start) & (corpus.starts < start + len(text))
        found.append({SECTIONS[each] for each in sections(corpus)[inside]})
        start += len(text)
    assert found == [{section} for section, _ in lines]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("PHYSICAL EXAMINATION: Normal.", "PHYSICAL EXAMINATION :"),
        ("PC: cough. PMH: nil", "PC : PMH :"),
        ("no fever MEDICATIONS: none", "MEDICATIONS :"),
        ("Rash: none\nBP: 120/80\nCOUGH: yes", ""),
        ("Examination was normal. The plan: rest.", ""),
        ("She is happy with the\ntreatment\nand will go on.", ""),
        ("Problem-free since then.", ""),
    ],
)
def test_what_is_a_heading(text, expected):
    assert headings(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Seen in Glaucoma Clinic",
        "Seen in the glaucoma clinic.\nNo pain.",
        "Glaucoma\nCataract\nAsthma",
        "SEEN IN CLINIC WITH CHEST PAIN\nAND COUGH.",
        "Dictated by A. Low\n" + "CHEST PAIN\n" * 9,
        "Best wishes were sent to her.\nGout",
    ],
)
def test_a_note_has_no_letterhead_or_signature(text):
    assert not sections(Corpus([text])).any()


def test_a_document_has_the_same_sections_in_any_company():
    rng = random.Random(0)
    pieces = ["Plan", "FH", "Dear", "Regards", "Clinic", "She", "ate", "PLAN", *":.-*(1\n\n\n"]
    for _ in range(500):
        texts = [" ".join(rng.choices(pieces, k=rng.randrange(14))) for _ in range(3)]
        for read in (sections, in_heading):
            apart = [value for text in texts for value in read(Corpus([text]))]
            assert read(Corpus(texts)).tolist() == apart


def test_phrases_against_the_obvious_search():
    rng = random.Random(1)
    for _ in range(100):
        listed = list({tuple(rng.choices("xyz", k=rng.randint(1, 3))) for _ in range(5)})
        words = rng.choices("xyzw", k=20)
        corpus = Corpus([" ".join(words).upper()])
        numbers, lengths = Phrases([" ".join(each) for each in listed]).find(corpus)
        for at in range(len(words)):
            fits = [each for each in listed if tuple(words[at : at + len(each)]) == each]
            best = max(fits, key=len, default=())
            assert (numbers[at], lengths[at]) == (listed.index(best) + 1 if best else 0, len(best))
