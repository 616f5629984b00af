import csv

import pytest

import clinterm
from clinterm.pipeline.rewriting import rewrite
from clinterm.query.counts import COLUMNS
from clinterm.query.folder import Folder
from clinterm.query.search import Search
from clinterm.query.withholding import Withholding
from clinterm.report import concepts, summary
from clinterm.store.folder import Store


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def counts_in(held):
    return {each["name"]: each["counts"] for each in held["concepts"]}


def test_every_column_is_the_count_of_find(notes, summary_of):
    counts = counts_in(summary_of(notes))
    with Folder(notes.folder) as folder:
        for name in ("type 2 diabetes mellitus", "gliclazide"):
            queries = [name, *(f"{column}: {name}" for column in COLUMNS[1:])]
            found = [Search(folder, x, unit).count for unit in (False, True) for x in queries]
            assert counts[name] == found
            assert found[0] > 0


def test_the_charts_roll_concepts_up(letters, summary_of):
    held = summary_of(letters)
    bars = {name: count for chart in held["commonest"] for name, count in chart["bars"].items()}
    for name in ("cataract", "glaucoma", "intravitreal injection"):
        assert bars[name] == clinterm.find(letters.folder, name).count
    assert "disease" not in bars
    assert held["commonest"][-1]["title"] == "Drugs by class"


def test_a_spread_counts_documents_in_the_usual_unit(run_on, summary_of):
    weights = ["61 kg", "64 kg", "72 kg", "75 kg", "176 lb", "98 kg"]
    done = run_on(*(f"Her [[weight|test]] is {each} today." for each in weights))
    [spread] = summary_of(done)["spreads"]
    assert (spread["unit"], spread["edges"]) == ("kg", [70, 80, 90])
    assert spread["counts"] == [2, 3, 0, 1]


def test_each_part_stops_at_its_size_and_keeps_the_commonest(run_on, summary_of, monkeypatch):
    parts = [(concepts, "_CONCEPT_BYTES"), (concepts, "_EXAMPLE_BYTES")]
    parts += [(summary, "_TERM_BYTES"), (summary, "_EXAMPLE_BYTES")]
    assert sum(getattr(*part) for part in parts) < 4_700_000
    texts = [f"Visit {n}: she has [[gout]] again." for n in range(3)] + ["He has [[asthma]]."]
    whole = summary_of(run_on(*texts))
    size = sum(len(str(each)) for each in whole["concepts"] if each["counts"][0] >= 3)
    monkeypatch.setattr(concepts, "_CONCEPT_BYTES", size)
    done = run_on(*texts)
    assert "gout" in counts_in(summary_of(done))
    assert "asthma" in counts_in(whole).keys() - counts_in(summary_of(done)).keys()
    assert "concepts.csv has them all" in done.report.read_text("utf-8")


@pytest.mark.parametrize("options", [{}, {"all": True}, {"link": False}])
def test_a_rare_unknown_word_is_nowhere_in_the_report(run_on, options):
    done = run_on(
        "We saw the [[vrexnod glaucoma]] again today, and the [[plimquat]] is no better at all.",
        "The ulcer near the zubrakin is [[an ulcer]] that we will look at again in clinic.",
        **options,
    )
    page = done.report.read_text("utf-8").lower()
    assert not [word for word in ("vrexnod", "plimquat", "zubrakin", "file-") if word in page]
    assert "ulcer" in page


def test_no_example_or_name_is_a_whole_document(run_on):
    passage = "The pain is worse at night and she has been sleeping in a chair for a week. " * 3
    done = run_on("She has [[gout]] in one toe.", f"[[{passage}]]")
    page = done.report.read_text("utf-8")
    assert "gout" in page
    assert "She has gout in one toe" not in page
    assert passage.strip() not in page


def test_a_rewritten_report_keeps_its_examples_and_its_guard(run_on, summary_of):
    done = run_on(
        "Today the zubrakin and the [[gout]] trouble her less than they did. " + "Is well. " * 9,
        "He takes [[allopurinol|treatment]] at night, and has no other complaint at all.",
    )
    before, store = summary_of(done), Store(done.folder)
    store.work().mark([store.work().marks().mark(["allopurinol"])])
    store.sweep()
    assert rewrite(Store(done.folder)) == []
    after = summary_of(done)
    assert [x[1:] for x in after["examples"]] == [
        x[1:] for x in before["examples"] if x[3] == "gout"
    ]
    assert "********" in after["examples"][0][2]
    assert "allopurinol" not in done.report.read_text("utf-8")


@pytest.mark.parametrize("least", [1, 2, 5, 7, 11])
def test_no_shown_count_is_small_or_exact(least):
    shown = [Withholding(least).shown(count) for count in range(60)]
    assert set(shown[:least]) == {None}
    assert all(each >= least and abs(each - n) < 5 for n, each in enumerate(shown) if each)
    assert all(shown.count(each) >= 3 for each in shown[least:-5])


def test_small_counts_leave_every_shared_file_and_stay_out(run_on, summary_of):
    texts = [f"Visit {n}. She has [[primary open-angle glaucoma]]." for n in range(11)]
    texts += [f"Call {n}. He has [[psoriasis]]." for n in range(6)]
    texts += ["He has [[neovascular glaucoma]] and [[sarcoidosis]]."]
    done = run_on(*texts, patients=[*"abcdefghijk", *"z" * 6, "y"], min_count=5)
    for _ in range(2):
        listed = {row["concept"]: row for row in rows(done.folder / "concepts.csv")}
        # 12 less 11 would tell of the one other patient.
        assert {listed[x]["documents"] for x in listed if "glaucoma" in x} == {"10"}
        assert listed["glaucoma"]["past"] == ""
        assert "psoriasis" not in listed  # six letters of one patient
        held = summary_of(done)
        assert counts_in(held)["glaucoma"][:3] == [10, 10, None]
        assert not held["examples"]
        terms = rows(done.folder / "terms.csv")
        assert {(row["documents"], row["example"]) for row in terms} == {("10", ""), ("5", "")}
        assert all(len(row["cvalue"]) <= len("0.5") for row in terms)
        for name in ("report.html", "concepts.csv", "terms.csv"):
            text = (done.folder / name).read_text("utf-8")
            assert not [x for x in ("sarcoidosis", "neovascular", "Visit") if x in text]
        rewrite(Store(done.folder))
    assert clinterm.find(done.folder, "glaucoma").count == 12
