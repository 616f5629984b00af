"""Each case marks what must be hidden as {label text}. All else must stay."""

import pickle
import re
from random import Random

import numpy as np
import pytest

from clinterm import ClintermError
from clinterm.privacy.deidentifier import Deidentifier
from clinterm.privacy.evidence import excerpt_of
from clinterm.privacy.marginals import identifier_model
from clinterm.privacy.masking import mask, masked
from clinterm.text.corpus import Corpus
from training.corpus.check import letters

MARK = re.compile(r"\{\w+ ([^}]*)\}")


def marked(text, deidentifier=None):
    corpus = Corpus([text])
    spans = (deidentifier or Deidentifier()).find(corpus)
    for label, start, end in list(zip(spans.label_names(), spans.starts, spans.ends))[::-1]:  # noqa: B905
        text = f"{text[:start]}{{{label} {text[start:end]}}}{text[end:]}"
    return text


@pytest.mark.parametrize(
    "case",
    [
        "Mr {name Addison} has Addison's disease, Hodgkin lymphoma and mild RV dilatation.",
        "Mrs {name Graves} has Graves' disease. {name Graves} is now euthyroid.",
        "Mr {name Hartmann} is recovering from his Hartmann's procedure.",
        "Mrs {name Long} gave a long history of cough.",
        "{name Will} is a 7 year old with asthma. Will review in 6 weeks.",
        "{name Faith} was brought in by her aunt. {name Faith} has little faith in inhalers.",
        "Ms {name Ng} and Dr {name He} agreed. He will write.",
        "Mr {name Tregowan} came. I doubt {name MrTregowan} minds; {name TREGOWAN}'s eye is quiet.",
        "Mr {name Tregowan} came, and {name tregowanwas} happy.",
        "Ask {name DrOkafor} about it.",
        "Mrs {name O'Dwyer-Smythe} was seen with her son {name Oluwadamilare}.",
        "Yours faithfully,\n\n{name R. K. Pettigrew}\nConsultant Surgeon",
        "spoke to daughter {name maureen}, aware of plan",
        "I saw Mr {name José Ibáñez} with {name Ольга Орлова}.",
        "Re: {name HOLLIS, Edna}  DOB {date 07/11/1938}  NHS No: {id 943 476 5919}",
        "She lives at {place 18 Tanner's Lane, Market Weighton YO43 3ZZ}.",
        "He was transferred from {place Mercy General Hospital} on {date March 3rd, 2021}.",
        "Seen {date 2021-03-04}, {date 4.3.21} and {date 04-MAR-2021}; worse since {date Easter}.",
        "It began in {date October}, and was first treated in 2019.",
        "A {age 94}-year-old woman, whose sister is 89. Pulse 94.",
        "Frail {age 91}yo with falls, aged {age ninety-one}.",
        "{web x@example.com} {web y.z@example.net} ring {phone 020 7946 0321}, cheers",
        "Call {phone (415) 555-0132} or {phone +61 2 5550 4321}; see {web www.example.org/a?b}.",
        "Born {date 5 / 11 / 61}, seen {date 14.ii.24}, and away {date 3 to 8 February}.",
        "Her surname is spelt {name H-U-X-L-E-Y}.",
        "No change is needed.\n\n{name NA/pt}\n",
        "{age 97}F with a cough. Age/Gender: {age 91}/M. Then {age 102} male, from home.",
        "{name Peter}'s spacer is lost. {name Frank}'s hearing is worse.",
        "{name An} has eczema, said Dr {name Do}.",
        "mrs {name he} moved to {place ng7} from {place rowan court care home} on {date 4 may}",
        "MRS {name LONG} WORKS AT {place BRIGHT STEPS NURSERY} IN {place KETTERING}.",
        "Post it to {place 7 Quay Road, Tralee V92 K4X8}. She was born in {date 1927}.",
        "The slides show a low grade lesion, which was discussed with {name Adebayo} by telephone.",
        "Colonoscopy {date 7/9/10} was clear. IOP {date 3/4/19}: 14/16. Seen on {date 6/18}.",
        "Her parents {name Aylin} and {name Can} live in {place Sligo}.",
        "She relapsed in {date early June}, and again over {date the August long weekend}.",
        "Minor ops {date 9-Feb-23}. Her CRN is {id 311 208 554K}. Moved to {place Ward 5C}.",
        "Started Humalog {date 12/10/21}. NovoRapid {date 03/10/12}. Lantus {date 12/10/12}.",
        "The hips were scanned by {name DA}. SHE HAS HAD HER {age 100TH} BIRTHDAY.",
        "Her weight is stable, and she is {age 93}. Her pulse is normal at {age 97} years old.",
        "Dispensed by {name TK}. Edited by user {id mbrandt4}.",
        "Claimant {name Amos Pike III} works at {place the Goodyear plant}.",
        "MRN: {id Q7K2B9}. SSN {id 078-05-1120}. Her IP address is {web 203.0.113.9}.",
    ],
)
def test_identifiers_are_hidden_and_nothing_else(case):
    assert marked(MARK.sub(r"\1", case)) == case


@pytest.mark.parametrize(
    "text",
    [
        "GGT 91. H. pylori negative. Tramadol 50 mg. VA 6/18, see in 4/12.",
        "\tRight\tLeft\nVisual acuity\t6/9\t6/12\nIOP\t14\t16",
        "Barthel 11, Braden 14. Her titre was 40 IU/ml\n",
        "Power 5/5 throughout. Pain 7/10. A 2/6 systolic murmur. BP 120/80.",
        "A Foley catheter was placed, and a Kocher clamp applied. Glasgow Coma Scale 15.",
        "Down syndrome, Bell's palsy, Lyme disease and Barrett's oesophagus.",
        "She takes Lipitor, Eliquis and vitamin D 1000 units. Platelets 250000.",
        "Head is normocephalic. Neck: Supple. May need an MRI. OCT 250 microns.",
        "Stage T2N0M0, with an L4-5 disc bulge. Insulin 10/10/12 units.",
        "• salbutamol Inhale 1-2 puffs. Instill 2 drops at 9:00PM.",
        "Near cc 20/30 -2\nTmax 31/29\nRefraction -1.50/-0.25 x 090",
        "E11.3293 and M17.11. CPT 92083, 92133. SNOMED 44054006.",
        "Apgar scores were 6/8/9. Lispro 6/8/10 with meals. IOPs 14/12/16.",
        "AC: 28.4cm. Heterozygous for c.1521_1523delCTT in NM_000492.4.",
        "Temp 99 F. She spiked to 103F. He walks 100 m. She was born in 1961.",
        "PLAN: Will add ramipril. Hoehn and Yahr stage 2, after a Fontan procedure.",
        "Novomix 30 12/10/12\nApidra: 4-6-6\nShe takes Humulin S 8/8/10, as before.",
        "VA 6/24 RE, CF LE. Vision: RE CF, LE HM.",
        "OS: 20/10",
        "HANDS: swelling of 2nd and 3rd fingers. Tender over the 5th metatarsal.",
        "Her glucose was 96 and her MCV is 93. Pulse is raised at 104, with sats in the low 90s.",
        "Cefalexin 500mg tds for 10/7. Iron od for 3/12. H&H 11/31. She had a score of 11/15.",
        "She had a white cell count of 14.5. BUN 21.  CR 1.12.  Her troponin was 8.04, then 8.11.",
        "She is status post Norwood, and has done well.",
        "The Fos and Ras proteins bind the Oct4 promoter, but not at rs4912138.",
        "Bilateral renal arterial narrowing (BRAN) is rare. BRAN was seen in two.",
    ],
)
def test_medical_text_is_left_alone(text):
    assert marked(text) == text


@pytest.mark.parametrize(
    ("name", "content"),
    [("names.txt", "Quince, Bevel\n"), ("names.csv", "surname;forename\r\nQUINCE;bevel\r\n")],
)
def test_known_names_are_hidden_wherever_they_read_as_names(tmp_path, name, content):
    text = "An allergy to quince jelly. Bevel paperwork is late."
    (tmp_path / name).write_text(content, "utf-16")
    knowing = pickle.loads(pickle.dumps(Deidentifier(tmp_path / name)))
    assert marked(text, knowing) == text.replace("Bevel", "{name Bevel}")


def test_a_list_without_names_is_refused(tmp_path):
    (tmp_path / "names.txt").write_text("\n12\n")
    with pytest.raises(ClintermError, match="no names"):
        Deidentifier(tmp_path / "names.txt")


def hidden_in(texts):
    corpus = Corpus(texts)
    text = masked(corpus, Deidentifier().find(corpus))
    return [text[start : end - 1] for start, end in zip(corpus.offsets, corpus.offsets[1:])]  # noqa: B905


def test_a_document_does_not_depend_on_its_batch():
    texts = [letter.text for letter in letters() if letter.split == "development"][:25]
    texts += ["Dear Dr", "Brown lesion.", "", "seen on 3", "May 2020", "Mr Long", "Long history"]
    assert hidden_in(texts) == [hidden_in([text])[0] for text in texts]


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize("sentence", ["She is aware.", "The gene encodes a kinase in yeast."])
def test_an_unrelated_sentence_changes_nothing_in_the_others(case, sentence):
    texts = [case(letter.text) for letter in letters() if letter.split == "development"]
    alone = hidden_in(texts)
    before = hidden_in([f"{sentence}\n\n{text}" for text in texts])
    after = hidden_in([f"{text}\n{sentence}" for text in texts])
    assert [text[len(sentence) + 2 :] for text in before] == alone
    assert [text[: -len(sentence) - 1] for text in after] == alone


def test_any_text_gives_ordered_spans_within_documents():
    random = Random(0)
    pieces = [*"-/.,@'’&(+*\n\t ²½ßİ王\ud800\u0301\xad", "Mr", "Dr.", "'s", "May", "92", "3", "Ann"]
    pieces += [" ", " ", "www", "com", "MRN", "0113", "2020", "Hospital", "the", "Tuesday", "J"]
    for _ in range(50):
        texts = ["".join(random.choices(pieces, k=random.randrange(30))) for _ in range(3)]
        corpus = Corpus(texts)
        spans = Deidentifier().find(corpus)
        assert (spans.starts < spans.ends).all() and (spans.ends[:-1] <= spans.starts[1:]).all()
        assert (corpus.document_at(spans.starts) == corpus.document_at(spans.ends)).all()
        assert hidden_in(texts) == [hidden_in([text])[0] for text in texts]


def test_a_mask_covers_letters_digits_and_accents_alone():
    assert mask("Zoe\u0308 O'Neil-2, 王") == "**** *'****-*, *"


def test_chances_agree_with_the_engine_s_span_probabilities():
    corpus, model = Corpus(["I met Tamsin Oake there."]), identifier_model()
    excerpt = excerpt_of(corpus, model._gazetteer)
    encoded, size = model._model.encode(excerpt), len(excerpt)
    spans = [(a, b, c) for a in range(size) for b in range(a + 1, size + 1) for c in range(7)]
    expected = np.zeros(size)
    found = model._model.chains[0].probabilities(encoded, *np.array(spans, np.int32).T.copy())
    for (first, stop, _), probability in zip(spans, found, strict=True):
        expected[first:stop] += probability
    assert expected.max() > 0.9
    assert model.marginals(corpus).chances[excerpt.tokens] == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(("case", "floor"), [(str, 0.985), (str.lower, 0.98), (str.upper, 0.98)])
def test_the_shipped_model_keeps_its_accuracy_on_the_development_letters(case, floor):
    chosen = [x for x in letters() if x.split == "development" and len(case(x.text)) == len(x.text)]
    hidden, damaged = [], []
    for letter, text in zip(chosen, hidden_in([case(each.text) for each in chosen]), strict=True):
        for start, end, _, assertion in letter.marks:
            if assertion:
                damaged.append(text[start:end] != case(letter.text)[start:end])
            else:
                hidden.append(not any(map(str.isalnum, text[start:end])))
    assert np.mean(hidden) >= floor and np.mean(damaged) <= 0.01
