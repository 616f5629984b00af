import csv
import errno
import gc
import io
import json
import os
import pickle
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pyarrow.parquet
import pytest
from python_calamine import load_workbook

import clinterm
from clinterm import ClintermError, Document, Table, UsageError
from clinterm.cli import main
from clinterm.formats.exports import excel
from clinterm.formats.outputs import Output, refuse_overwriting, write_table
from clinterm.formats.tables import read_table
from clinterm.formats.tagged import MENTION_COLUMNS, Tagged
from clinterm.text.document import BUILT_IN

NOTHING = Tagged.from_documents([Document("0", "Well", columns={"code": "A"})])


def tagged(**more):
    documents = [
        Document("11", "No gout.\u2028", columns={"code": "B"}),
        Document("12", "", columns={"code": ""}, error="it is damaged"),
        Document("13", 'Dry, "red" eye', columns={"code": "C"}),
    ]
    columns = {"document": np.array([0, 2]), "start": np.array([3, 0]), "end": np.array([7, 14])}
    columns |= {"label": ["problem"] * 2, "confidence": np.float32([0.98, 0.5])}
    return Tagged(documents, Table(columns | {"assertion": ["absent", "present"], **more}))


def write(path, *batches, **options):
    output = pickle.loads(pickle.dumps(Output(path, **options)))
    output.write(pickle.loads(pickle.dumps(output.encode(batch))) for batch in batches)
    return path


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_mentions_csv(tmp_path):
    first, second = rows_of(write(tmp_path / "a.csv", NOTHING, tagged(cue=["No", None]), NOTHING))
    assert list(first) == [*MENTION_COLUMNS, "cue", "source_code"]
    assert ",".join(first.values()) == "11,3,7,gout,problem,absent,,,,0.98,,,No,B"
    assert (second["document"], second["text"]) == ("13", 'Dry, "red" eye')
    header = dict.fromkeys([*MENTION_COLUMNS, *BUILT_IN])
    assert write(tmp_path / "b.csv").read_text() == ",".join(header) + "\n"


def test_jsonl(tmp_path):
    lines = write(tmp_path / "a.jsonl", tagged()).read_text("utf-8").splitlines()
    first, second = map(json.loads, lines)
    span = {"start": 3, "end": 7, "label": "problem", "text": "gout", "assertion": "absent"}
    assert first["spans"] == [span | {"section": None, "code": None, "confidence": 0.98}]
    assert (first["text"], first["code"], second["id"]) == ("No gout.\u2028", "B", "13")


def test_mentions_may_come_in_any_order():
    given = tagged()
    reversed_ = Tagged(given.documents, given.mentions.take([1, 0]))
    assert reversed_.table()["text"] == given.table()["text"]


def test_parquet_types_hold_when_the_first_batch_has_no_values(tmp_path):
    path = write(
        tmp_path / "a.parquet",
        NOTHING,
        tagged(),
        tagged(historical=[True, False], code=["X", None]),
    )
    table = pyarrow.parquet.read_table(path).to_pydict()
    assert table["historical"] == [None, None, True, False]
    assert table["code"] == [None, None, "X", None]


def test_text_stays_text_in_spreadsheets(tmp_path, monkeypatch):
    values = ["=1+1", "@x", "-ve", "+cmd|x", "'=a", "-1.5", "123456789012345678"]
    write_table(Table({"term": values}), tmp_path / "a.csv")
    stored = [row["term"] for row in rows_of(tmp_path / "a.csv")]
    assert stored == ["'=1+1", "'@x", "'-ve", "'+cmd|x", "''=a", "-1.5", "123456789012345678"]
    monkeypatch.setattr(excel, "SHEET_ROWS", 5)
    write_table(Table({"term": values}), tmp_path / "a.xlsx")
    assert len(load_workbook(str(tmp_path / "a.xlsx")).sheet_names) == 2
    for name in ("a.csv", "a.xlsx"):
        assert [row["term"] for _, row in read_table(tmp_path / name, ["term"])] == values
    with pytest.raises(ClintermError, match="Excel's limit"):
        write_table(Table({"term": ["x" * 40_000]}), tmp_path / "b.xlsx")


def test_terms_as_tbx_and_skos(put, tmp_path):
    terms = put(
        "terms.csv",
        'term,accepted,variants,long_form,code\nIOP,true,IOP|I<O>P,"eye ""pressure""",MESH:D1|x y\n'
        "the of,false,,,\n",
    )
    for name in ("a.tbx", "a.ttl"):
        clinterm.convert(terms, tmp_path / name)
    root, space = (
        ElementTree.parse(tmp_path / "a.tbx").getroot(),
        {"": "urn:iso:std:iso:30042:ed-2"},
    )
    found = root.findall("text/body/conceptEntry/langSec/termSec/term", space)
    assert [term.text for term in found] == ["IOP", 'eye "pressure"', "I<O>P"]
    turtle = (tmp_path / "a.ttl").read_text()
    assert turtle.count('"IOP"@en') == turtle.count("a skos:Concept ;") == 1
    assert r'skos:altLabel "eye \"pressure\""@en' in turtle
    assert "skos:closeMatch <http://id.nlm.nih.gov/mesh/D1>" in turtle
    assert "x%20y>" in turtle


def test_plain_text_has_neutral_names(tmp_path, capsysbinary):
    folder = write(tmp_path / "out", tagged(), NOTHING, documents=True)
    assert sorted(path.name for path in folder.glob("*.txt")) == [
        f"document-00000{n}.txt" for n in (1, 2, 3)
    ]
    write("-", NOTHING, NOTHING, documents=True)
    assert capsysbinary.readouterr().out == b"Well\n\f\nWell"


@pytest.mark.parametrize(
    ("name", "format"), [("a.csv", None), ("a.xlsx", None), ("a.parquet", None), ("a", "brat")]
)
def test_a_failure_leaves_earlier_results_as_they_were(tmp_path, name, format):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def failing():
        yield output.encode(tagged(code=["X", "Y"]))
        raise KeyboardInterrupt

    path = write(tmp_path / name, tagged(), format=format, private=True)
    assert os.name == "nt" or not path.stat().st_mode & 0o077
    before, output = files(), Output(path, format)
    with pytest.raises(KeyboardInterrupt):
        output.write(failing())
    assert files() == before


def test_a_folder_is_replaced_only_if_nobody_has_edited_it(tmp_path):
    folder = write(tmp_path / "out", tagged(), format="brat")
    write(folder, NOTHING, NOTHING, format="brat")
    assert sorted(path.name for path in folder.glob("*.ann")) == ["0#2.ann", "0.ann"]
    (folder / "0.ann").write_text("T1\tproblem 0 4\tWell\n")
    with pytest.raises(ClintermError, match="edited"):
        write(folder, tagged(), format="brat")


def test_no_output_overwrites_an_input(put, tmp_path):
    letter, folder = put("in/a.txt", "Dry eye"), tmp_path / "in"
    annotations = put("in/a.ann", "")
    for output, given in [
        (letter, letter),
        (letter, folder),
        (folder, folder),
        (letter, annotations),
    ]:
        with pytest.raises(UsageError, match="overwrite"):
            refuse_overwriting(output, [str(given)])
    for name in ("terms.csv", ".clinterm.json"):
        put(f"in/results/{name}", "x")
    refuse_overwriting(folder / "results", folder)
    assert len(clinterm.read(folder)) == 1
    with pytest.raises(UsageError, match="overwrite"):
        refuse_overwriting(folder / "results" / "terms.csv", folder / "results")


@pytest.mark.parametrize(
    "options", [["a.docx"], ["a"], ["a.csv", "--format", "word"], ["-", "--format", "brat"]]
)
def test_wrong_usage(put, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    assert main(["convert", str(put("in.txt", "Dry eye")), "-o", *options]) == 2


def test_a_name_may_be_as_long_as_the_system_allows(tmp_path):
    path = tmp_path / f"{'n' * 251}.csv"
    write_table(Table({"term": ["gout"]}), path)
    assert path.read_text() == "term\ngout\n"


def test_a_full_disk_is_an_os_error_in_excel_too():
    class Full(io.BytesIO):
        full = True

        def write(self, data):
            if self.full:
                self.full = False
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    file = Full()
    with pytest.raises(OSError, match="No space"):
        excel.WRITER.save([Table({"term": ["gout"]})], file)
    gc.collect()  # the abandoned zip closes while its file is open


def test_a_console_that_lacks_a_letter_gets_its_escape():
    script = "from clinterm.base.process import dedicate; dedicate(); print('\\u03b2')"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=environment)[:6] == rb"\u03b2"
    )


@pytest.mark.skipif(os.name == "nt", reason="links need privileges there")
def test_an_output_is_written_through_a_link(put, tmp_path):
    real, link = put("kept/terms.csv", "old"), tmp_path / "terms.csv"
    link.symlink_to(real)
    write_table(Table({"term": ["gout"]}), link)
    assert link.is_symlink()
    assert real.read_text() == "term\ngout\n"


def test_a_folder_of_results_becomes_one_workbook(tmp_path):
    notes = [{"text": "Has gout. Takes allopurinol 100 mg daily. Pulse 72.", "clinic": "A"}]
    clinterm.run(notes, tmp_path, keep_columns=["clinic"])
    clinterm.convert(tmp_path, tmp_path / "all.xlsx")
    book = load_workbook(tmp_path / "all.xlsx")
    first = {
        name: dict(zip(*book.get_sheet_by_name(name).to_python()[:2], strict=True))
        for name in book.sheet_names
    }
    assert list(first) == ["concepts", "problems", "medications", "values", "other mentions"]
    assert first["concepts"]["documents"] == 1
    assert (first["problems"]["concept"], first["problems"]["clinic"]) == ("gout", "A")
    assert (first["medications"]["dose_value"], first["values"]["value"]) == (100, 72)


def test_parquet_takes_columns_whose_names_differ_only_in_case(tmp_path):
    write_table(
        Table({"Status": ["a"], "status": ["b"], "TEXT": ["c"], "Text": ["d"]}),
        path := tmp_path / "a.parquet",
    )
    assert pyarrow.parquet.read_table(path).to_pylist() == [
        {"source_Status": "a", "status": "b", "TEXT": "c", "source_Text": "d"}
    ]
