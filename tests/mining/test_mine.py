import csv
import os
import pickle
import random
from contextlib import closing

import numpy as np
import pytest

import clinterm
from benchmarks.harness import Bench
from benchmarks.mining import acter, expanded, f1
from clinterm.cleaning.steps import clean_documents
from clinterm.cli import main
from clinterm.lexicon.builtin import builtin
from clinterm.mining.methods import METHODS
from clinterm.mining.miner import Miner
from clinterm.mining.words import phrase_keys
from clinterm.pipeline.mining import Mining
from clinterm.pipeline.process import prepare
from clinterm.privacy.policy import Policy
from clinterm.text.corpus import Corpus

UNMASKED = Policy(keep_identifiers=True)


def by_term(texts, **options):
    return {row["term"]: row for row in clinterm.mine(texts, **options)}


@pytest.mark.parametrize(
    "variants",
    [
        ["Retinal tear", "retinal tears", "RETINAL TEARS", "retinal\ntear"],
        ["X-ray", "x ray", "xrays", "X‑rays"],
        ["macular oedema", "macular edema"],
        ["haemorrhages", "hemorrhage"],
        ["choroidal naevi", "choroidal nevus"],
        ["ECG", "ECGs"],
        ["Crohn's disease", "Crohn’s disease", "Crohn disease"],
        ["C. difficile", "C difficile"],
    ],
)
def test_variants_share_a_key(variants):
    assert len(set(phrase_keys(variants))) == 1


@pytest.mark.parametrize(
    "pair", [("CT", "CTS"), ("T1-2", "T12"), ("imaging", "image"), ("CD4+", "CD4")]
)
def test_different_terms_do_not(pair):
    assert len(set(phrase_keys(list(pair)))) == 2


def test_a_row_has_the_written_forms_and_true_counts():
    texts = [
        "There is macular oedema. The macular oedema is worse.",
        "Macular edema was seen. She has a typical history.",
        "We treated her macular\noedema, and an atypical naevus.",
    ]
    terms = by_term([*texts, texts[0], texts[2].replace("\n", "\r\n")], all=True)
    row = terms["macular oedema"]
    assert (row["variants"], row["frequency"], row["documents"]) == (
        "macular oedema|Macular edema",
        4,
        3,
    )
    assert "macular oedema" in row["example"]
    assert terms["atypical"]["variants"] == "atypical"


def test_terms_keep_hyphens_and_digits():
    terms = by_term(
        "IL-2 was raised in drug-induced lupus with C. difficile colitis, HbA1c 7.2%.", all=True
    )
    assert {"IL-2", "drug-induced lupus", "C. difficile colitis", "HbA1c"} <= set(terms)


def test_long_forms_and_codes():
    terms = by_term(["She has atrial fibrillation (AF). The AF is slow.", "Known COPD."], all=True)
    assert terms["AF"]["long_form"] == "atrial fibrillation"
    assert terms["AF"]["code"] == terms["atrial fibrillation"]["code"] is not None
    assert terms["COPD"]["long_form"] == "chronic obstructive pulmonary disease"


@pytest.mark.parametrize("method", ["ensemble", "paper"])
def test_boilerplate_counts_once_and_findings_count_always(method):
    footer = (
        "If you notice any sign of retinal detachment after today then ring the clinic at once."
    )
    letters = [
        f"Harbour Glaucoma Service\nKeratoconus a speciality\n\nDear Doctor,\n\n"
        f"Diagnosis: uveitis\n\nHer pressure was {n}. "
        f"She has {'glaucoma' if n < 3 else 'cataract'}.\n\n{footer}"
        for n in range(30)
    ]
    counts = {
        t.lower(): row["documents"] for t, row in by_term(letters, method=method, all=True).items()
    }
    assert (counts["uveitis"], counts["cataract"], counts["retinal detachment"]) == (30, 27, 1)
    assert counts["glaucoma"] <= 4 and counts.get("keratoconus", 0) <= 1


@pytest.mark.parametrize("method", METHODS)
def test_batches_and_copies_change_nothing(examples, method):
    documents, job = clinterm.read(examples)[:16], Mining({"method": method})
    cuts = [documents[:5], documents[3:11], [], documents[:2], documents[11:] + documents[11:13]]
    whole, parts = (
        list(job.table(job.collect(job(prepare(batch, UNMASKED)) for batch in batches)))
        for batches in ([documents], cuts)
    )
    assert whole and sorted(whole, key=str) == sorted(parts, key=str)


@pytest.mark.parametrize("method", ["ensemble", "paper"])
@pytest.mark.parametrize("voted", [0, 60])
def test_the_default_list_is_the_top_of_the_full_one(examples, taste, method, voted):
    options = {"keep_identifiers": True, "method": method, "votes": taste[:voted]}
    default, full = (list(clinterm.mine(examples, all=each, **options)) for each in (False, True))
    assert default == full[: len(default)]
    assert not any(row["accepted"] for row in full[len(default) :])


def test_a_worker_counts_as_the_parent_does(examples):
    job, batch = Mining({}), prepare(clinterm.read(examples), UNMASKED)
    here, there = (
        job.table(job.collect([each(batch)])) for each in (job, pickle.loads(pickle.dumps(job)))
    )
    assert list(here) == list(there)


def test_the_example_is_more_than_a_heading():
    texts = [
        "ANAESTHESIA\n\nNone was needed today.",
        "The lid was mended under local anaesthesia today.",
    ]
    examples = {row["variants"].lower(): row["example"] for row in clinterm.mine(texts, all=True)}
    assert "local anaesthesia" in examples["anaesthesia|anaesthesia"]


def test_no_candidate_touches_a_hidden_token():
    corpus, miner = (
        Corpus(["Severe Vance-related glaucoma, and optic Vance disc."]),
        Miner(lexicon=builtin()),
    )
    hidden = np.array([word == "Vance" for word in corpus.words])[corpus.types]
    with closing(miner.tally()) as tally:
        tally.add(miner.count(corpus, hidden, corpus.text.replace("Vance", "*****")))
        ranking = miner.rank(tally, "all")
    assert set(ranking.terms) == {"Severe", "glaucoma", "optic", "disc"}
    assert "Vance" not in str(ranking.examples)


def test_the_guard_withholds_rare_unknown_words():
    texts = [
        "She takes zorvaprin tablets for her glaucoma, and has postischemic scars.",
        "No pain.",
    ]
    shared = clinterm.mine(texts)
    assert "zorvaprin" not in str(shared.columns)
    assert "glaucoma" in shared["term"] and "postischemic" in str(shared["term"])
    assert "zorvaprin" in clinterm.mine(texts, all=True)["term"]


def test_an_example_is_never_a_whole_document():
    text = "Mild glaucoma in both eyes"
    assert all(row["example"] != text for row in clinterm.mine(text, all=True))


@pytest.mark.parametrize("method", ["ensemble", "paper"])
def test_a_users_lexicon_brings_its_terms_in(tmp_path, method):
    (tmp_path / "own.csv").write_text("term,code\nmorning list,X:1\n")
    texts = ["She is on the morning list for her glaucoma.", "The morning list was late."]
    assert "morning list" not in by_term(texts, method=method)
    assert (
        by_term(texts, method=method, lexicons=[tmp_path / "own.csv"])["morning list"]["code"]
        == "X:1"
    )


def test_the_hard_filter_drops_what_is_not_medical():
    texts = [
        "Twelve months after cataract surgery, the right eye is fine. The bus timetable changed."
    ]
    kept, unfiltered = (
        by_term(texts, method="cvalue", filter=each, all=True) for each in (True, False)
    )
    assert {term for term, row in kept.items() if row["cvalue"]} == {"cataract surgery"}
    assert unfiltered["bus timetable"]["cvalue"] > 0


@pytest.mark.parametrize("method", ["ensemble", "paper", "ncvalue", "chi2"])
def test_any_text_gives_a_table(method):
    draw = random.Random(0)
    pieces = [
        *"-+.'*()\n\t/|1aA\xad\u0301İ😀",
        " ",
        " ",
        "'s",
        "eye",
        "CT",
        "C",
        "ulcers",
        "-induced",
        "(AF)",
    ]
    noise = ["".join(draw.choices(pieces, k=draw.randint(0, 40))) + "\n" for _ in range(300)]
    for texts in ([], [""], ["..."], ["the"], ["eye " * 2000], [f"An {'re' * 5000} eye."], noise):
        cleaned = [each.text for each in clean_documents(clinterm.read(texts))]
        for row in clinterm.mine(texts, method=method, all=True):
            assert row["term"] in row["variants"].split("|") and len(row["term"]) < 1000
            assert any(row["term"] in " ".join(text.split()) for text in cleaned)


def test_an_endless_word_in_an_example_is_masked():
    assert "rere" not in str(
        clinterm.mine(f"Her glaucoma and {'re' * 5000} cataract are both stable now.").columns
    )


def test_the_command(examples, tmp_path):
    output = tmp_path / "terms.csv"
    assert main(["mine", str(examples), "-o", str(output)]) == 0
    with output.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert ",".join(rows[0]).startswith(
        "rank,term,score,frequency,documents,accepted,variants,example,"
    )
    terms = [row["term"].lower() for row in rows]
    assert {"visual acuity", "intraocular pressure", "glaucoma"} <= set(terms[:25])
    assert not {"right", "left", "months", "dear", "yours sincerely"} & set(terms)
    assert main(["mine", str(output), "--text-column", "example", "-o", str(output)]) == 2


def test_heart_failure_terms(data):
    texts, gold = acter(Bench(data, data, ""), "htfl")
    listed = expanded(clinterm.mine(texts))
    assert f1(listed, gold) >= 0.55
    assert sum(term in gold for term in listed[:500]) >= 400


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
@pytest.mark.parametrize("option", ["all", "keep_identifiers"])
def test_a_list_without_the_guard_is_its_owners_alone(tmp_path, option):
    clinterm.mine("She has chest pain.", tmp_path / "terms.csv", **{option: True})
    assert not (tmp_path / "terms.csv").stat().st_mode & 0o077
