"""What each kind of query picks, from given mentions."""

import random

import pytest

from clinterm import UsageError, find
from clinterm.query import counts
from clinterm.query.folder import Folder
from clinterm.query.search import Search


def picked(folder, query, **options):
    answer = find(folder, query, **options)
    assert answer.count == len(answer)
    return " ".join(answer[answer.unit])


def check(folder, expected, **options):
    assert {query: picked(folder, query, **options) for query in expected} == expected


def test_only_what_the_patient_has_or_had_counts(folder_of):
    said = {
        "has": "asthma",
        "had": "asthma, absent past",
        "denied": "asthma, absent",
        "doubt": "asthma, possible",
        "if": "asthma, hypothetical",
        "mother": "asthma, family current",
        "nobody": "asthma, family",
        "silent": "",
    }
    expected = {
        "asthma": "has had",
        "current: asthma": "has",
        "past: asthma": "had",
        "absent: asthma": "had denied",
        "absent: past: asthma": "had",
        "possible: asthma": "doubt",
        "family: asthma": "mother",
        "not asthma": "denied doubt if mother nobody silent",
    }
    check(folder_of(said), expected)


def test_synonyms_narrower_concepts_brands_and_codes(folder_of):
    said = {"a": "type 2 diabetes mellitus", "b": "dorzolamide + timolol", "c": "melanoma"}
    said |= {"d": "lung cancer", "e": "amoxicillin, absent allergy", "f": "timolol, planned"}
    expected = {
        "diabetes": "a",
        "T2DM": "a",
        "icd10cm:e11": "a",
        "type 1 diabetes": "",
        "beta blockers": "b",
        "Timoptol": "b",
        "planned: timolol": "f",
        "tumours": "c d",
        "cancer except melanoma": "d",
        "allergy: penicillin": "e",
        "penicillin": "",
    }
    check(folder_of(said), expected)


def test_what_is_implied(folder_of):
    said = {
        "done": "phacoemulsification, done left",
        "listed": "cataract surgery, planned",
        "lens": "pseudophakia",
        "never": "cataract surgery, absent",
        "father": "cataract surgery, family done",
        "retina": "diabetic retinopathy",
    }
    expected = {
        "cataract": "done listed lens",
        "current: cataract": "listed",
        "left cataract": "done",
        "absent: cataract": "",
        "planned: cataract": "",
        "family: cataract": "father",
        "current: diabetes": "retina",
    }
    check(folder_of(said), expected)


@pytest.mark.parametrize(
    ("said", "has", "had"),
    [
        ("Sent up by her optician with [glaucoma]; No sign of [glaucoma], absent", 0, 0),
        ("Referred with [open-angle glaucoma]; No [glaucoma], absent", 0, 0),
        ("glaucoma; I don't think that he has [glaucoma], absent", 0, 0),
        ("glaucoma; Happily [glaucoma] has been ruled out, absent", 0, 0),
        ("glaucoma; He does not have [glaucoma] any more, absent", 0, 1),
        ("glaucoma; glaucoma, absent past", 0, 1),
        ("She does not have [glaucoma], absent; glaucoma", 1, 1),
        ("glaucoma; The scan shows no [glaucoma], absent", 1, 1),
        ("Referred with [glaucoma]; glaucoma, absent left", 1, 1),
        ("Referred with [glaucoma]; No other [glaucoma], absent", 1, 1),
        ("Referred with [glaucoma]; angle-closure glaucoma, absent", 1, 1),
    ],
)
def test_a_diagnosis_is_overruled_only_on_clear_wording(folder_of, said, has, had):
    answer = find(folder_of({"a": said}), {"has": "current: glaucoma", "had": "glaucoma"})
    assert (answer["has"], answer["had"]) == ([has], [had])


def test_what_is_stopped_or_has_gone_is_past(folder_of):
    said = {
        "symptom": "chest pain; chest pain, absent",
        "quit": "smoking; He gave up [smoking] in May, past",
        "relapsed": "smoking; He quit [smoking] but began again, past",
        "stopped": "timolol; timolol, absent past",
        "class": "timolol; beta blocker, absent past",
        "lapsed": "timolol; She is not using [timolol], absent",
        "vague": "timolol; medication, absent past",
        "resumed": "timolol, absent past; timolol",
        "switched": "timolol; timolol, absent past; betaxolol",
    }
    expected = {
        "chest pain": "symptom",
        "current: chest pain": "",
        "past: smoking": "quit",
        "current: smoking": "relapsed",
        "timolol": "stopped class lapsed vague resumed switched",
        "current: timolol": "vague resumed",
        "current: beta blocker": "vague resumed switched",
        "past: timolol": "stopped class lapsed switched",
    }
    check(folder_of(said), expected)


def test_qualifiers_in_everyday_words(folder_of):
    said = {"ex": "smoking, past", "now": "smoking", "never": "smoking, absent"}
    said |= {"cool": "fever, absent", "hot": "fever", "aunt": "gout, family past"}
    said |= {"nsclc": "non-small cell lung cancer", "sclc": "small cell lung cancer, absent"}
    expected = {
        "smoker": "ex now",
        "ex-smoker": "ex",
        "current smoker": "now",
        "non-smoker": "never",
        "afebrile": "cool",
        "family history of gout": "aunt",
        "history of gout": "",
        "non-small cell lung cancer": "nsclc",
    }
    check(folder_of(said), expected)


def test_an_allergy_is_found_however_it_was_tagged(folder_of):
    said = {"drug": "amoxicillin, absent allergy", "problem": "penicillin allergy"}
    said |= {"none": "drug allergy, absent", "nut": "peanut allergy", "nuts": "peanuts, allergy"}
    expected = dict.fromkeys(
        ("allergy: penicillin", "penicillin allergy", "allergic to antibiotics", "drug allergy"),
        "drug problem",
    )
    check(folder_of(said), expected | {"penicillin": "", "allergy: peanut": "nut nuts"})


def test_a_number_in_an_unlikely_unit_is_remarked_on(folder_of):
    folder = folder_of({"a": "temperature, done = 39"})
    assert "give the unit" in find(folder, "temperature > 100.4").reading[0]
    assert "give the unit" not in find(folder, "temperature > 100.4 F").reading[0]


def test_sides(folder_of):
    said = {"l": "cataract, left", "both": "cataract, both", "unsaid": "cataract"}
    said["r"] = "cataract, right; cataract, absent left"
    expected = {"left: cataract": "l both", "absent: left: cataract": "r"}
    check(folder_of(said), expected | {"left: cataract and right: cataract": "both"})


def test_values(folder_of):
    said = {
        "at": "creatinine, done = 1.2",
        "high": "creatinine, done = 0.8; creatinine, done = 2",
        "below": "creatinine, done = <1.5",
        "above": "creatinine, done = >1.2",
        "other": "creatinine, done; potassium, done = 4",
        "mother": "creatinine, family done = 9",
        "eye": "intraocular pressure, done left = 30; intraocular pressure, done right = 12",
        "bp": "systolic blood pressure, done = 120; diastolic blood pressure, done = 95",
        "va": "visual acuity, done = 0.6",
    }
    expected = {
        "creatinine > 1.2": "high above",
        "creatinine >= 1.2 mg/dL": "at high above",
        "creatinine < 1.5": "at high below",
        "creatinine < 1": "high",
        "creatinine = 1.2": "at",
        "creatinine > 150 µmol/L": "high",
        "left: IOP > 21": "eye",
        "right: IOP > 21": "",
        "BP >= 140/90": "bp",
        "BP < 140/90": "",
        "visual acuity < 6/12": "va",
        "visual acuity > 20/40": "",
    }
    check(folder_of(said), expected)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("asthma > 2", "asthma is not a test"),
        ("creatinnine ratio thing > 2", "names no concept"),
        ("weight > 2 mmHg", "measured in kg"),
        ("blood pressure > 140", "systolic blood pressure > 140"),
        ("asthma except zzz", "'zzz' names no concept"),
        ("ICD10CM:ZZ", "No concept has the code"),
    ],
)
def test_what_cannot_be_asked(folder_of, query, message):
    with pytest.raises(UsageError, match=message):
        find(folder_of({"a": "asthma"}), query)


def test_an_unknown_phrase_is_sought_in_the_words_of_mentions(folder_of, caplog):
    said = {"a": "wobbly grommets", "b": "wobbly grommet, absent", "c": "unwobbly grommet"}
    folder = folder_of(said | {"d": "glaucoma"})
    assert picked(folder, "grommet wobbly") == "a"
    assert "names no concept" in caplog.text
    assert "Did you mean: glaucoma" in find(folder, "glawcomma").reading[0]
    assert picked(folder, '"\'); DROP VIEW mentions; --"') == ""


def test_copies_and_unreadable_documents(folder_of):
    said = {"a": "gout | patient=1", "copy": "gout | patient=2", "broken": "| patient=3"}
    folder = folder_of(said | {"b": "asthma"}, copy="duplicate", broken="unreadable")
    check(folder, {"gout": "a", "not gout": "b"})
    check(folder, {"gout": "1 2", "not gout": ""}, patients=True)


def test_current_follows_a_patients_latest_document_that_speaks_of_it(folder_of):
    said = {
        "a2": "simvastatin, absent past | patient=stopped date=2024-05-01",
        "a1": "simvastatin; gout | patient=stopped date=2023-01-01",
        "b1": "simvastatin | patient=silent date=2023-01-01",
        "b2": "gout; simvastatin, family past | patient=silent date=2024-01-01",
        "c1": "simvastatin, absent past | patient=resumed date=2023-01-01",
        "c2": "atorvastatin | patient=resumed date=2024-01-01",
        "c3": "statin, absent | patient=resumed",
    }
    folder = folder_of(said)
    expected = {
        "statin": "stopped silent resumed",
        "current: statin": "silent resumed",
        "past: statin": "stopped",
        "gout and current: statin": "silent",
    }
    check(folder, expected, patients=True)
    by_year = find(folder, "current: statin", patients=True, by="year")
    assert list(by_year.counts.rows()) == [("2023", 2, 3), ("2024", 1, 3), (None, 0, 1)]
    assert by_year["document"] == ["b1", "c2"]


def test_evidence(folder_of):
    said = {"a": "gout; weight, done = 95", "b": "gout, family past", "c": "weight, done = 60"}
    with Folder(folder_of(said | {"d": "gout; asthma", "e": ""})) as folder:
        search = Search(folder, "(gout or weight > 90) and not asthma")
        assert search.rows()[0] == {
            "document": "a",
            "concept": "gout|weight",
            "status": "current|done",
            "value": "|95",
            "evidence": "gout|weight, done = 95",
        }
        evidence = search.evidence()
    assert (evidence["start"], evidence["text"]) == ([0, 6], ["gout", "weight"])


@pytest.mark.parametrize("patients", [False, True])
def test_every_concepts_counts_are_those_of_its_queries(folder_of, monkeypatch, patients):
    monkeypatch.setattr(counts, "_AT_A_TIME", 40)
    chance = random.Random(0)
    names = "cataract", "cataract surgery", "nuclear cataract", "timolol", "beta blocker"
    ways = "current,past,absent,absent past,planned,absent allergy,possible,family past".split(",")
    said = {
        f"d{number}": ";".join(f"{chance.choice(names)}, {chance.choice(ways)}" for _ in range(3))
        + f"| patient={chance.randrange(12)}"
        for number in range(30)
    }
    with Folder(folder_of(said)) as folder:
        rows = {row["concept"]: row for row in counts.concept_counts(folder, patients)}
        for name in ("cataract", "beta blocker"):
            asked = {"count": name} | {x: f"{x}: {name}" for x in counts.QUALIFIERS}
            found = {x: Search(folder, query, patients).count for x, query in asked.items()}
            assert rows[name] == {"concept": name} | found
