import gzip
import io
import json
import pickle
import random
import subprocess
import sys
import tracemalloc
from contextlib import suppress

import numpy
import pytest

import clinterm
from clinterm import ClintermError
from clinterm.cli import main
from clinterm.formats import inputs, limits
from clinterm.formats.catalogue import FORMATS, load

ROUNDS = 150


def test_a_folder_and_its_zip_give_the_same_documents(put, zipped, tmp_path):
    files = {"b.txt": "B", "a/2.txt": "A2", "a/1.txt.gz": gzip.compress(b"A1"), "t.csv": "text\nT"}
    files |= dict.fromkeys(["~$b.docx", ".DS_Store", "Thumbs.db", "__MACOSX/b.txt", "LICENSE"], "x")
    for name, content in files.items():
        put(f"in/{name}", content)
    for source in (tmp_path / "in", put("in.zip", zipped(files))):
        found = [(each.id, each.text) for each in clinterm.read(source)]
        assert found == [("a/1.txt.gz", "A1"), ("a/2.txt", "A2"), ("b.txt", "B"), ("t.csv:1", "T")]


def test_unreadable_files_are_named_and_the_rest_go_on(put, tmp_path, capsys):
    for name in ["a.docx", "b.txt", "c.jpg", "d.zip", "e.ann", "f.parquet", "g.xlsx"]:
        put(f"in/{name}", "Mrs Quill has gout")
    assert main(["convert", str(tmp_path / "in"), "-o", str(tmp_path / "out.jsonl")]) == 3
    messages = capsys.readouterr().err
    assert messages.count("Could not read") == 6
    assert "Quill" not in messages
    assert json.loads((tmp_path / "out.jsonl").read_text())["id"] == "b.txt"


def test_a_string_is_a_text_unless_it_names_a_file(put):
    path = str(put("a.txt", "From a file"))
    texts = ["VA 6/9", "", ".", "Seen by J. Smith, M.D", "see scan.pdf", "x" * 5000, "a\0b"]
    assert [each.text for each in clinterm.read([path, *texts])] == ["From a file", *texts]
    assert clinterm.read(numpy.array([path]))[0].text == path
    for missing in ("letters/", "my notes.csv", "./letters"):
        with pytest.raises(ClintermError, match="no such file"):
            clinterm.read(missing)


@pytest.mark.parametrize(
    "piped",
    [
        b"Dry eye",
        b'{"text": "Dry eye"}\n',
        gzip.compress(b"Dry\tB-x\neye\tO\n"),
        b"id,text\n1,Dry eye\n",
    ],
)
def test_standard_input(monkeypatch, capsysbinary, piped):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    assert main(["convert", "-", "-o", "-"]) == 0
    assert json.loads(capsysbinary.readouterr().out)["text"] == "Dry eye"


def test_batches_can_be_pickled_and_read_again(examples, monkeypatch):
    monkeypatch.setattr(inputs, "BATCH_CHARACTERS", 10_000)
    batches = inputs.batches(examples)
    documents = [x for batch in batches for x in pickle.loads(pickle.dumps(batch)).read()]
    assert len(list(batches)) > 3
    assert documents == clinterm.read(examples)
    assert len(documents) == 40
    assert all(x.text.startswith("Wexcombe General Hospital\n") for x in documents)


@pytest.mark.parametrize("row", ['{{"text": "{}"}}\n', "{}\n"])
def test_tables_stream(put, monkeypatch, row):
    def peak(rows):
        name, header = ("a.jsonl", "") if "text" in row else ("a.csv", "text\n")
        path = put(name, header + row.format("No pain. " * 200) * rows)
        tracemalloc.start()
        assert sum(len(batch.read()) for batch in inputs.batches(path)) == rows
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)
    assert peak(12_000) < 1.2 * peak(3000)


def test_limits(put, zipped, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 1000)
    assert "1,000 characters" in clinterm.read(put("a.txt", "pain " * 300))[0].error
    bomb = b" " * 5_000_000
    files = {
        "a.zip": (zipped({"a.txt": bomb}), "expands"),
        "a.docx": (zipped({"word/document.xml": bomb}), "expands"),
        "a.xlsx": (zipped({"xl/workbook.xml": bomb}), "expands"),
        "a.csv.gz": (gzip.compress(bomb), "expands"),
        "b.zip": (zipped({"c.zip": zipped({"d.zip": zipped({"a.txt": "x"})})}), "nested"),
        "a.xml": ("<collection>" + "<a>" * 300, "nested"),
        "b.xml": ('<!DOCTYPE c [<!ENTITY a "b">]><collection/>', "entities"),
        "a.json": ("[" * 50_000, "nested"),
    }
    for name, (content, cause) in files.items():
        (document,) = clinterm.read(put(f"{name}-in/{name}", content).parent)
        assert cause in document.error, name


def test_the_manual_lists_the_table_of_formats(examples):
    manual = (examples.parent.parent / "docs" / "formats.md").read_text("utf-8")
    for each in FORMATS.values():
        suffixes = " ".join(f"`{suffix}`" for suffix in each.suffixes.split())
        able = ["yes" if place and load(place) else "no" for place in (each.reader, each.writer)]
        assert f"| `{each.name}` | {suffixes} | {able[0]} | {able[1]} |" in manual


@pytest.mark.parametrize("name", ["letter-01.txt", "letter-02.docx"])
def test_one_letter_loads_no_other_reader(examples, name):
    script = "import sys, clinterm.formats.inputs as i; i.read(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, examples / name], text=True)
    assert not {"numpy", "pyarrow", "olefile", "loky", "orjson"} & set(loaded.split())


@pytest.fixture(scope="module")
def samples(tmp_path_factory, examples):
    """A file of each format that clinterm parses itself."""
    folder, notes = tmp_path_factory.mktemp("samples"), examples.parent / "annotated/notes.jsonl"
    documents = clinterm.read(notes)[:2]
    for name in ("a.jsonl", "a.xml", "a.json", "a.conll", "a.pubtator"):
        clinterm.convert(documents, folder / name)
    for format in ("brat", "i2b2"):
        clinterm.convert(documents[0], folder / format, format=format)
    for name in ("a.csv", "a.tsv", "a.parquet", "a.csv.gz"):
        clinterm.convert([each.text for each in documents], folder / name)
    (folder / "a.html").write_text("<html><table><tr><td>a<td><pre>b</pre></table><del>c</del>")
    (folder / "a.rtf").write_text(r"{\rtf1{\header h}\intbl a\cell\row\u233?\'e9{\deleted x}}")
    (folder / "a.in").write_text("S1 It is a protein kinase.\n")
    (folder / "GENE.eval").write_text("S1|5 17|protein kinase\n")
    return folder


def damaged(rng, data):
    data = bytearray(data)
    scraps = [
        b'"',
        b"\n",
        b"\t",
        b" ",
        b"\0",
        b"-1",
        b"9" * 12,
        b"null",
        b"[]",
        b"{}",
        b"<",
        b"\xff",
    ]
    for _ in range(rng.randint(1, 3)):
        at, source = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        new = rng.choice([rng.choice(scraps), data[source : source + 9], rng.randbytes(1), b""])
        data[at : at + rng.choice([0, 1, 1, 4, 4, len(data)])] = new
    return bytes(data)


def survives(path):
    with suppress(ClintermError):
        for document in inputs.read(path, inputs.Reading(lossless=True)):
            assert all(0 <= x.start < x.end <= len(document.text) for x in document.spans)


@pytest.mark.parametrize(
    "name",
    [
        *("a.jsonl", "a.xml", "a.json", "a.conll", "a.pubtator", "brat/note-1.ann", "a.html"),
        *("i2b2/note-1.con", "a.csv", "a.tsv", "a.parquet", "a.csv.gz", "a.in", "a.rtf"),
    ],
)
def test_any_bytes_give_documents_or_a_clear_error(samples, name):
    rng, path = random.Random(name), samples / name
    original = path.read_bytes()
    for _ in range(ROUNDS):
        path.write_bytes(damaged(rng, original))
        survives(path)


def test_any_zip_or_word_file_does_too(put, zipped, word):
    rng = random.Random(0)
    body = b'<w:tr><w:tc><w:p><w:r><w:t>a</w:t><w:sym w:char="F06D"/></w:r></w:p></w:tc></w:tr>'
    for _ in range(ROUNDS):
        survives(put("a.zip", damaged(rng, zipped({"a.txt": "Dry eye", "b.csv": "text\nx"}))))
        survives(put("a.docx", damaged(rng, word(body.decode()))))
        survives(put("a.docx", word(damaged(rng, body).decode("latin-1"))))


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_half_characters_are_replaced_at_the_same_offsets(tmp_path, suffix):
    rows = [{"id": "a\ud800", "text": "Sore\udc80 eye", "ward": "\ud83d"}]
    clinterm.convert(rows, tmp_path / f"out.{suffix}", keep_columns=["ward"])
    (back,) = clinterm.read(tmp_path / f"out.{suffix}", keep_columns=["ward"])
    assert (back.id, back.text, back.columns) == ("a\ufffd", "Sore\ufffd eye", {"ward": "\ufffd"})


def test_the_cause_for_an_oddly_named_file_can_be_written(put, tmp_path):
    try:
        put("caf\udce9.csv", "a,b\n1,2\n")
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only Unicode names")
    (document,) = clinterm.read(tmp_path)
    assert b"which column" in document.error.encode()


def test_documents_made_by_hand_are_checked():
    (document,) = clinterm.read(clinterm.Document(7, "Gout", columns={"age": 61}))
    assert (document.id, document.columns) == ("7", {"age": "61"})
    with pytest.raises(ClintermError, match="outside its text"):
        clinterm.read(clinterm.Document("a", "Gout", [clinterm.Span(2, 40, "problem")]))


@pytest.mark.parametrize("path", ["~/absent", "Q:/absent", r"Q:\My Letters"])
def test_a_missing_path_is_not_taken_for_a_note(path):
    with pytest.raises(ClintermError, match="no such file"):
        clinterm.read(path)


@pytest.mark.parametrize("shift", ["", "x"])
def test_a_line_of_megabytes_keeps_its_accents(put, shift):
    text = shift + "\xe9" * 1_200_000
    (document,) = clinterm.read(put("notes.csv", f"text\n{text}\n"))
    assert set(document.text) == set(text)
