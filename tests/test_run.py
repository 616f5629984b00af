import csv
import os
import shutil

import pytest

import clinterm
from clinterm.api import run as running
from clinterm.cli import main
from clinterm.formats import inputs
from clinterm.formats.results import FILES
from clinterm.mining.votes import Vote
from clinterm.pipeline.rewriting import rewrite
from clinterm.report.summary import summary_in
from clinterm.store.folder import Store


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def contents(folder):
    """Less the cache, which even a failed run adds to."""
    paths = (path for path in folder.rglob("*") if path.parent.name != "cache")
    return {path: path.read_bytes() for path in paths if path.is_file()}


def run(*arguments):
    return main(["run", "--quiet", *map(str, arguments)])


@pytest.fixture(scope="module")
def done(examples, tmp_path_factory):
    return clinterm.run(examples, tmp_path_factory.mktemp("run"))


@pytest.fixture
def letters(examples, tmp_path):
    (tmp_path / "letters").mkdir()
    for name in ("letter-01.txt", "letter-03.txt"):
        shutil.copy(examples / name, tmp_path / "letters")
    return tmp_path / "letters"


@pytest.fixture
def out(letters):
    assert run(letters, "-o", letters.parent / "out") == 0
    return letters.parent / "out"


def test_the_tables_are_those_of_mine_and_tag(done, examples, tmp_path):
    clinterm.mine(examples, tmp_path / "terms.csv")
    clinterm.tag_to_file(examples, tmp_path / "mentions.csv")
    for name, count in (("terms.csv", done.terms), ("mentions.csv", done.mentions)):
        assert rows(done.folder / name) == rows(tmp_path / name)
        assert len(rows(tmp_path / name)) == count > 100
    assert (done.documents, done.duplicates, done.unreadable) == (40, 0, 0)


def test_shared_files_name_no_person_file_or_path(done, examples):
    for name in ("terms.csv", "report.html"):
        text = (done.folder / name).read_text("utf-8")
        private = ("Karabulut", "Sandhurst", "W619452", "letter-0", str(examples), str(done.folder))
        assert not [each for each in private if each.lower() in text.lower()]
    assert "Karabulut" not in (done.folder / "letters.html").read_text("utf-8")


@pytest.mark.skipif(os.name != "posix", reason="permission bits are POSIX's")
@pytest.mark.parametrize(
    ("options", "shared"),
    [
        ([], {"terms.csv", "concepts.csv", "report.html"}),
        (["--all"], {"concepts.csv", "report.html"}),
        (["--keep-identifiers"], set()),
    ],
)
def test_only_what_is_made_for_sharing_can_be_read_by_others(letters, tmp_path, options, shared):
    before = os.umask(0o022)
    try:
        assert run(letters, "-o", tmp_path / "out", *options) == 0
    finally:
        os.umask(before)
    assert {
        path.name for path in contents(tmp_path / "out") if path.stat().st_mode & 0o77
    } == shared


def test_duplicates_and_unreadable_files_are_listed_and_not_counted(letters, out):
    terms, concepts = rows(out / "terms.csv"), summary_in((out / "report.html").read_text("utf-8"))
    shutil.copy(letters / "letter-01.txt", letters / "second.txt")
    (letters / "torn.docx").write_bytes(b"PK\x03\x04torn")
    assert run(letters, "-o", out) == 3
    listed = rows(out / "documents.csv")
    assert [(row["status"], row["duplicate_of"], bool(row["cause"])) for row in listed] == [
        ("read", "", False),
        ("read", "", False),
        ("duplicate", "letter-01.txt", False),
        ("unreadable", "", True),
    ]
    owners = [row["document"] for row in rows(out / "mentions.csv")]
    assert owners.count("second.txt") == owners.count("letter-01.txt") == int(listed[0]["mentions"])
    assert rows(out / "terms.csv") == terms
    assert summary_in((out / "report.html").read_text("utf-8"))["concepts"] == concepts["concepts"]


def test_kept_columns_reach_only_the_patient_level_files(tmp_path):
    notes = tmp_path / "notes.csv"
    notes.write_text("id,mrn,status,text\nn1,ZQ71,=new,She has asthma.\nn2,ZQ71,old,No asthma.\n")
    assert run(notes, "-o", tmp_path / "out", "--patient-column=mrn", "--keep-column=status") == 0
    first = rows(tmp_path / "out" / "documents.csv")[0]
    assert (first["mrn"], first["status"], first["source_status"]) == ("ZQ71", "read", "'=new")
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert summary_in(report)["corpus"]["patients"] == 1
    assert "ZQ71" not in report


@pytest.mark.parametrize("workers", [1, 2])
def test_batches_and_workers_change_nothing(done, examples, tmp_path, monkeypatch, workers):
    monkeypatch.setattr(inputs, "BATCH_CHARACTERS", 8000)
    assert len(list(inputs.batches(examples))) > 3
    clinterm.run(examples, tmp_path, workers=workers)
    for name in FILES:
        assert (tmp_path / name).read_bytes() == (done.folder / name).read_bytes(), name


@pytest.mark.parametrize("name", FILES)
def test_an_edited_file_stops_the_run_before_any_work(letters, out, name, capsys, monkeypatch):
    with (out / name).open("a") as file:
        file.write("my note")
    before = contents(out)
    with monkeypatch.context() as patched:
        patched.delattr(running, "batches")
        assert run(letters, "-o", out) == 1
    assert f"{name} was edited" in capsys.readouterr().err
    assert contents(out) == before
    (out / name).rename(out / f"my-{name}")
    assert run(letters, "-o", out) == 0


def test_a_file_that_clinterm_did_not_write_is_left(letters, tmp_path, capsys):
    (tmp_path / "report.html").write_text("mine")
    assert run(letters, "-o", tmp_path) == 1
    assert "not written by clinterm" in capsys.readouterr().err
    assert (tmp_path / "report.html").read_text() == "mine"


def test_an_edit_during_the_run_is_kept(letters, out, monkeypatch):
    def editing(*_):
        (out / "terms.csv").write_text("mine")
        return ""

    monkeypatch.setattr("clinterm.report.letters.letters_page", editing)
    before = contents(out)
    assert run(letters, "-o", out) == 1
    assert contents(out) == before | {out / "terms.csv": b"mine"}


@pytest.mark.parametrize("fault", [OSError("no space left"), KeyboardInterrupt()])
def test_a_late_failure_leaves_the_earlier_results(letters, out, monkeypatch, fault):
    def failing(summary):
        raise fault

    (letters / "new.txt").write_text("She has asthma.")
    monkeypatch.setattr("clinterm.report.summary.report_page", failing)
    before = contents(out)
    assert run(letters, "-o", out) in (1, 130)
    assert contents(out) == before


def test_results_may_sit_among_the_letters_but_replace_none(letters, out):
    assert run(letters, "-o", letters) == 2
    assert run(letters, "-o", letters / "letter-01.txt") == 2
    assert run(letters, "-o", out, "--lexicon", out / "terms.csv") == 2
    for _ in range(2):
        assert clinterm.run(letters, letters / "results").documents == 2


def test_an_interrupted_first_run_among_the_letters_can_be_repeated(letters, monkeypatch):
    def interrupted(summary):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr("clinterm.report.summary.report_page", interrupted)
        assert run(letters, "-o", letters / "results") == 130
    assert not any((letters / "results" / name).exists() for name in FILES)
    assert run(letters, "-o", letters / "results") == 0


def test_a_mistake_in_the_inputs_leaves_no_folder(tmp_path):
    assert run(tmp_path / "missing", "-o", tmp_path / "out") in (1, 2)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("texts", [[], [""], ["\n", " ", "..."], ["Hello."]])
def test_documents_with_nothing_to_find(tmp_path, texts):
    done = clinterm.run(texts, tmp_path)
    assert (done.documents, done.mentions) == (len(texts), 0)
    assert all((tmp_path / name).stat().st_size for name in FILES)


def test_votes_are_honoured(letters, out):
    best = rows(out / "terms.csv")[0]["term"]
    clinterm.run(letters, out, votes=[Vote(best, "a reviewer", False)])
    assert best not in [row["term"] for row in rows(out / "terms.csv")]


def test_a_marked_identifier_leaves_every_file_and_stays_out(letters, out):
    def holding():
        return {n for n in FILES if "metformin" in (out / n).read_text("utf-8").lower()}

    assert len(holding()) == 6
    store = Store(out)
    store.work().mark([store.work().marks().mark(["metformin"])])
    store.sweep()
    assert rewrite(Store(out)) == []
    assert not holding()
    assert "DB00331" not in (out / "report.html").read_text("utf-8")
    assert "gliclazide" in (out / "terms.csv").read_text("utf-8")
    assert run(letters, "-o", out) == 0
    assert not holding()
    (out / "terms.csv").write_text("mine")
    assert rewrite(Store(out)) == [out / "terms.csv"]
    assert (out / "terms.csv").read_text() == "mine"


def test_other_commands_replace_a_result_only_if_it_is_unedited(letters, out):
    terms = out / "terms.csv"
    clinterm.mine(letters, terms, method="cvalue")
    assert run(letters, "-o", out) == 0
    terms.write_text("my own notes")
    for command in ("mine", "tag", "convert"):
        assert main([command, str(letters), "-o", str(terms)]) == 1
    assert terms.read_text() == "my own notes"


@pytest.mark.parametrize("verb", [clinterm.run, clinterm.mine])
def test_a_mistyped_folder_is_not_taken_for_a_note(verb, tmp_path):
    with pytest.raises(clinterm.ClintermError, match="no such file or folder"):
        verb("lettres", tmp_path / "out.csv")
