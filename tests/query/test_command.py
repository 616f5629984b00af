"""`run` and then `find`, as a user does."""

import csv
import os
import shutil
import subprocess
import sys

import duckdb
import pytest

import clinterm
from clinterm.cli import main
from clinterm.pipeline.rewriting import rewrite
from clinterm.query.completion import completions
from clinterm.query.folder import Folder
from clinterm.store.folder import Store

QUESTION = "type 2 diabetes and current: insulin and HbA1c > 8 %"


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def find(*arguments):
    return main(["find", *map(str, arguments)])


@pytest.fixture(scope="module")
def results(examples, tmp_path_factory):
    options = {"patient_column": "patient", "date_column": "date", "keep_columns": ["clinic"]}
    notes, folder = examples.parent / "notes.csv", tmp_path_factory.mktemp("results")
    return clinterm.run(notes, folder, id_column="note", **options).folder


def test_it_prints_the_count_the_reading_and_the_evidence(results, capsys):
    assert find(results, QUESTION, "--patients") == 0
    printed = capsys.readouterr().out
    assert printed.startswith("2 of 6 patients\n")
    assert "hemoglobin A1c > 8 %" in printed
    assert "risen to 10.2%" in printed


def test_rows_are_written_for_their_owner_alone(results, tmp_path):
    assert find(results, "weight > 100 kg", "-o", tmp_path / "hits.csv") == 0
    (row,) = rows(tmp_path / "hits.csv")
    assert (row["document"], row["clinic"], row["value"]) == ("N11", "Diabetes", "231 lb")
    assert os.name != "posix" or not (tmp_path / "hits.csv").stat().st_mode & 0o77


def test_no_hits_still_give_a_header(results, tmp_path):
    assert find(results, "malaria", "-o", tmp_path / "hits.parquet") == 0
    assert duckdb.read_parquet(str(tmp_path / "hits.parquet")).columns[0] == "document"


def test_a_file_of_queries_gives_a_sheet(results, examples, tmp_path):
    queries, sheet = examples.parent / "audit.csv", tmp_path / "sheet.csv"
    assert find(results, "--queries", queries, "--patients", "-o", sheet) == 0
    assert [row["patient"] for row in rows(sheet) if row["on a statin"] == "true"] == ["P2", "P5"]
    assert len(rows(sheet)) == 6


def test_counts_are_split(results):
    counts = clinterm.find(results, "current: apixaban", by="clinic").counts
    assert list(counts.rows()) == [("Diabetes", 0, 7), ("Eye", 0, 3), ("Heart", 2, 3)]


def test_concepts_csv_has_the_counts_of_find(results):
    row = next(x for x in rows(results / "concepts.csv") if x["concept"] == "insulin")
    assert int(row["documents"]) == clinterm.find(results, "insulin").count > 0
    assert int(row["patients"]) == clinterm.find(results, "insulin", patients=True).count
    assert int(row["current"]) == clinterm.find(results, "current: insulin").count


def test_completions(results):
    with Folder(results) as folder:
        assert completions(folder, "Lant")[0] == ("insulin glargine", "treatment", "lantus")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gout and"], "^"),
        ([], "Give either a query"),
        (["gout", "--by", "ward"], "--by takes one of: clinic"),
        (["gout", "-o", "{}/mentions.csv"], "one of the files of a run"),
    ],
)
def test_wrong_usage(results, capsys, arguments, message):
    assert find(results, *(each.format(results) for each in arguments)) == 2
    assert message in capsys.readouterr().err


def test_a_folder_without_tables_is_told_to_run_again(results, tmp_path, capsys):
    shutil.copytree(results, tmp_path / "old", ignore=shutil.ignore_patterns("tables"))
    assert find(tmp_path / "old", "gout") == 1
    assert "Run the letters again" in capsys.readouterr().err


def test_a_damaged_table_is_named(results, tmp_path, capsys):
    shutil.copytree(results, tmp_path / "cut")
    (tmp_path / "cut" / "tables" / "mentions.parquet").write_bytes(b"PAR1")
    assert find(tmp_path / "cut", "gout") == 1
    assert "damaged" in capsys.readouterr().err


def test_a_hidden_word_leaves_the_tables(results, tmp_path):
    store = Store(shutil.copytree(results, tmp_path / "copy"))
    assert "wheeze" in str(_contents(store.results))
    store.work().mark([store.work().marks().mark(["wheeze"])])
    store.sweep()
    rewrite(store)
    assert "wheeze" not in str(_contents(store.results))
    assert clinterm.find(store.results, QUESTION, patients=True)["patient"] == ["P1", "P5"]


def _contents(folder):
    paths = (folder / "tables").glob("*.parquet")
    return [duckdb.read_parquet(str(path)).fetchall() for path in paths]


def test_a_folder_answers_after_its_lexicon_has_gone(tmp_path):
    lexicon = tmp_path / "ours.csv"
    lexicon.write_text("term,label,code\ngout,problem,OURS:1\npodagra,problem,OURS:1\n")
    clinterm.run(["She has gout.", "She has asthma."], tmp_path / "out", lexicons=[lexicon])
    lexicon.unlink()
    assert [clinterm.find(tmp_path / "out", x).count for x in ("Podagra", "OURS:1")] == [1, 1]
    clinterm.run(["She has gout."], tmp_path / "out")
    assert not (tmp_path / "out" / "tables" / "lexicon").exists()


def test_a_usual_query_imports_nothing_heavy(results):
    query = "diabetes and current: statins and weight > 200 lb and not ICD10CM:I48"
    script = "import sys, clinterm.cli as c; c.main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "find", results, query]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "of 13 documents" in printed
    assert not {"numba", "clinterm.linking.linker"} & set(printed.split())
