"""A run into a folder of results does only what is new, and writes what a fresh run would."""

import os
import shutil
from unittest.mock import Mock

import pytest

import clinterm
from clinterm.cli import main
from clinterm.formats import inputs
from clinterm.formats.results import FILES
from clinterm.pipeline import process, rewriting
from clinterm.store.folder import Store
from clinterm.text.document import Column, Document

NEW = "Dear Mr Quillfeather,\nYour gout has settled on allopurinol 100 mg daily. We saw zorbleck.\n"


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(inputs, "BATCH_CHARACTERS", 12_000)


@pytest.fixture
def letters(examples, tmp_path):
    (tmp_path / "letters").mkdir()
    for path in sorted(examples.iterdir())[:16]:
        shutil.copy(path, tmp_path / "letters")
    return tmp_path / "letters"


@pytest.fixture
def worked_on(monkeypatch):
    """The ids of the documents that this process works on."""
    ids, prepare = [], process.prepare

    def noting(documents, policy):
        ids.extend(each.id for each in documents)
        return prepare(documents, policy)

    monkeypatch.setattr(process, "prepare", noting)
    return ids


def written(folder):
    paths = [*map(folder.joinpath, FILES), *folder.glob("tables/*"), *folder.glob("review/*.*")]
    return {path.name: path.read_bytes() for path in paths}


def entries(folder):
    return sorted((folder / "cache").glob("*"))


@pytest.mark.parametrize("workers", [1, 2])
def test_the_files_are_those_of_a_fresh_run(letters, tmp_path, monkeypatch, workers):
    monkeypatch.setattr("clinterm.pipeline.places._AT_A_TIME", 20)
    clinterm.run(letters, tmp_path / "again", workers=workers)
    before = entries(tmp_path / "again")
    (letters / "letter-07b.txt").write_text(NEW)
    min(letters.iterdir()).unlink()
    clinterm.run(letters, tmp_path / "again", workers=workers)
    clinterm.run(letters, tmp_path / "fresh", workers=1)
    assert written(tmp_path / "again") == written(tmp_path / "fresh")
    after = entries(tmp_path / "again")
    assert [x.name for x in after] == [x.name for x in entries(tmp_path / "fresh")]
    assert set(before) & set(after) and set(before) - set(after)


def test_only_the_batch_of_a_new_or_edited_letter_is_done(letters, tmp_path, worked_on):
    clinterm.run(letters, tmp_path / "out", workers=1)
    for text in (NEW, NEW.replace("100", "300")):
        worked_on.clear()
        (letters / "letter-07b.txt").write_text(text)
        clinterm.run(letters, tmp_path / "out", workers=1)
        assert "letter-07b.txt" in worked_on and len(worked_on) < 9
    worked_on.clear()
    clinterm.run(letters, tmp_path / "out", workers=1, min_count=5)
    assert not worked_on


def test_batches_after_an_insertion_stay_as_they_were():
    def cut(documents):
        return {tuple(x.id for x in each.items) for each in inputs.batches(documents).steady()}

    documents = [Document(f"n{number}", "word " * 100) for number in range(2000)]
    before = cut(documents)
    for at in range(0, 2000, 250):
        assert 1 <= len(before - cut([*documents[:at], Document("new", NEW), *documents[at:]])) <= 4
    assert len(before) > 100


@pytest.mark.parametrize(
    ("option", "first", "second"),
    [
        ("names", "Pemberly\n", "Zorbleck\n"),
        ("lexicons", "term,code\ngout,A:1\n", "term,code\ngout,A:2\n"),
        ("cues", "cue,assertion\nnix,absent\n", "cue,assertion\nyour,absent\n"),
    ],
)
def test_an_edited_file_of_settings_is_noticed(tmp_path, option, first, second):
    results = []
    for folder, text in (("again", first), ("again", second), ("fresh", second)):
        (tmp_path / "setting.csv").write_text(text)
        clinterm.run([NEW], tmp_path / folder, **{option: tmp_path / "setting.csv"})
        results.append(written(tmp_path / folder))
    assert results[0] != results[1] == results[2]


def test_a_damaged_entry_is_computed_again(letters, tmp_path):
    clinterm.run(letters, out := tmp_path / "out")
    before, (*_, cut, changed, swapped, other) = (
        written(out),
        sorted(entries(out), key=os.path.getsize),
    )
    cut.write_bytes(cut.read_bytes()[:-500])
    changed.write_bytes(changed.read_bytes().replace(b"present", b"absent!"))
    shutil.copy(other, swapped)
    clinterm.run(letters, out)
    assert written(out) == before


def test_an_unreadable_letter_is_named_each_time(letters, tmp_path, capsys, worked_on):
    (letters / "torn.docx").write_bytes(b"PK\x03\x04torn")
    for _ in range(2):
        assert main(["run", str(letters), "-o", str(tmp_path / "out"), "--workers=1"]) == 3
        assert capsys.readouterr().err.count("Could not read torn.docx") == 1
    assert worked_on.count("torn.docx") == 1


def test_the_cache_holds_no_identifier_and_no_word_that_a_reviewer_hid(tmp_path):
    def held():
        return b"".join(path.read_bytes() for path in entries(tmp_path)).lower()

    clinterm.run([NEW], tmp_path)
    assert b"zorbleck" in held() and b"quillfeather" not in held()
    store = Store(tmp_path)
    store.work().mark([store.work().marks().mark(["zorbleck"])])
    store.sweep()
    rewriting.rewrite(store)
    assert b"allopurinol" in held() and b"zorbleck" not in held()
    clinterm.run([NEW], tmp_path)
    assert b"allopurinol" in held() and b"zorbleck" not in held()


def test_a_hidden_word_costs_only_the_batches_that_hold_it(letters, tmp_path, monkeypatch):
    (letters / "letter-07b.txt").write_text(NEW)
    clinterm.run(letters, tmp_path / "kept")
    shutil.copytree(tmp_path / "kept", tmp_path / "bare", ignore=shutil.ignore_patterns("cache"))
    monkeypatch.setattr(rewriting, "share_of", spy := Mock(wraps=rewriting.share_of))
    calls = []
    for store in Store(tmp_path / "kept"), Store(tmp_path / "bare"):
        store.work().mark([store.work().marks().mark(["zorbleck"])])
        store.sweep()
        rewriting.rewrite(store)
        calls.append(spy.call_count)
    assert calls[0] == 1 and calls[1] > 4 and not entries(tmp_path / "bare")
    kept, bare = (written(tmp_path / each) for each in ("kept", "bare"))
    assert [name for name in kept if kept[name] != bare[name]] == ["work.sqlite"]  # its salt


@pytest.mark.skipif(os.name != "posix", reason="permission bits are POSIX's")
def test_only_its_owner_can_read_the_cache(tmp_path):
    clinterm.run([NEW], tmp_path)
    modes = [path.stat().st_mode & 0o777 for path in (tmp_path / "cache", *entries(tmp_path))]
    assert modes == [0o700, 0o600, 0o600, 0o600]


class Length:
    name, columns = "length", (Column("length", int),)

    def __call__(self, batch):
        return {"length": batch.spans.ends - batch.spans.starts}


@pytest.mark.parametrize("options", [{"stages": [Length()]}, {"keep_identifiers": True}])
def test_what_turns_the_cache_off(tmp_path, options):
    clinterm.run([NEW], tmp_path)
    assert entries(tmp_path)
    clinterm.run([NEW], tmp_path, **options)
    assert not entries(tmp_path)
