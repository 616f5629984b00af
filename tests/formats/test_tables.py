import csv
import datetime
import gzip
import io
import json
import re

import pandas
import polars
import pyarrow
import pytest
import xlsxwriter

import clinterm
from clinterm import ClintermError, Table, UsageError
from clinterm.formats import decoding
from clinterm.formats.tables import read_table

NOTES = [("007", 'Dry eye; "gritty", she says.\r\nIOP 14 ± 2'), ("8", " Café-au-lait spots")]


def saved(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def pairs(source, **options):
    return [(each.id, each.text) for each in clinterm.read(source, **options)]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "above", [[], [["Notes"], []], [["Eye clinic, March", "", ""], ["", "", ""]]]
)
def test_however_a_table_is_saved(put, delimiter, encoding, above):
    rows = [*above, [" ID", "Text "], NOTES[0], [], ["", ""], NOTES[1]]
    assert pairs(put("a.csv", saved(rows, delimiter).encode(encoding))) == NOTES


def test_an_accent_far_down_a_file(put, monkeypatch):
    monkeypatch.setattr(decoding, "_BLOCK", 64)
    for encoding in ("cp1252", "utf-8", "utf-16"):
        text = "id,text\r\n" + "".join(f"{n},No pain today\r\n" for n in range(50)) + "x,Café spots"
        found = pairs(put("a.csv.gz", gzip.compress(text.encode(encoding))))
        assert (len(found), found[-1]) == (51, ("x", "Café spots"))


def test_a_cell_that_starts_with_a_quotation(put):
    table = 'id\ttext\n1\t"Blurry" vision\n2\t"Never closed\n3\tWell\n'
    assert pairs(put("a.tsv", table)) == [
        ("1", '"Blurry" vision'),
        ("2", '"Never closed'),
        ("3", "Well"),
    ]
    with pytest.raises(ClintermError, match="line 3: a quotation mark"):
        pairs(put("a.csv", table.replace("\t", ",")))


def test_unquoted_commas(put):
    assert pairs(put("a.csv", "text\nPain, no fever\nWell\n")) == [
        ("1", "Pain, no fever"),
        ("2", "Well"),
    ]
    bad, good = clinterm.read(put("b.csv", "id,text\n1,Pain, no fever\n2,Well\n"))
    assert "line 2 has more cells" in bad.error
    assert good.text == "Well"


def test_the_text_column_is_found_when_plain_and_asked_for_when_not(put):
    prose = "She has a red and painful eye."
    assert pairs(put("a.csv", f"when,what\nMay,{prose}\n")) == [("1", prose)]
    assert pairs(put("a.csv", f"dialogue,Note\nHello. {prose},{prose}\n")) == [("1", prose)]
    unclear = put("a.csv", f"history,findings\n{prose},No {prose}\n")
    with pytest.raises(UsageError, match=r"text_column.*history, findings"):
        pairs(unclear)
    assert pairs(unclear, text_column="HISTORY") == [("1", prose)]
    with pytest.raises(UsageError, match="no column 'clinic'"):
        pairs(unclear, text_column="history", keep_columns=["clinic"])


@pytest.mark.parametrize(
    "first", ["Mrs Quill has a red and painful eye.", "Mrs Quill has gout", "Quill well"]
)
def test_a_table_with_no_header_is_refused_without_quoting_it(put, first):
    with pytest.raises(ClintermError) as refusal:
        pairs(put("a.csv", f"1,{first}\n2,Mr Tan has a red and painful eye today.\n"))
    assert "Quill" not in str(refusal.value)


@pytest.mark.parametrize("options", [{}, {"text_column": "note"}, {"id_column": "id"}])
@pytest.mark.parametrize("first", ["Quill,Odile,Well", "Quill,letter,She has gout.", "Quill,x,y"])
def test_no_message_quotes_a_first_row(put, caplog, first, options):
    caplog.set_level("INFO", "clinterm")
    try:
        pairs(put("a.csv", f"{first}\n" + "Tan,Bo,He has a red and painful eye.\n" * 2), **options)
        told = caplog.text
    except ClintermError as error:
        told = str(error)
    assert told
    assert not re.search("Quill|Odile|Well|gout", told)


def test_a_stray_byte_costs_at_most_itself(put):
    text = "Café-au-lait spots, 50 µg “daily”"
    assert pairs(put("a.txt", text.encode() + b" she\x92s well")) == [
        ("a.txt", f"{text} she’s well")
    ]
    assert pairs(put("a.txt", text.encode()[:-1])) == [("a.txt", f"{text[:-1]}\ufffd")]
    assert pairs(put("a.txt", "Seen in a café".encode("cp1252"))) == [("a.txt", "Seen in a café")]
    table = f"id,text\n1,{text[:4]}\n".encode() + b"2,37\xb0C\n"
    assert pairs(put("a.csv", table)) == [("1", "Café"), ("2", "37°C")]


@pytest.mark.parametrize(
    "header", ["NOTE_ID|WARD|NOTE_TEXT", "id | ward | note", "Ward B\n\nid|ward|text"]
)
def test_a_bar_delimited_export_named_txt(put, header):
    assert pairs(put("a.txt", f"{header}\n7|B|No gout, no rash\n")) == [("7", "No gout, no rash")]


def test_repeated_ids_are_told_apart(put, caplog):
    source = put("a.csv", "id,text\na,x\na,y\n,z\n3,w\n5,v\n5,u\n")
    assert [name for name, _ in pairs(source)] == ["a", "a#2", "(row 3)", "3", "5", "5#2"]
    assert "Repeated ids: 2" in caplog.text


def test_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "d/m/yy"}) as book:
        book.add_worksheet("About").write(0, 0, "An export of the eye clinic's letters " * 9)
        for number in (1, 2):
            sheet = book.add_worksheet()
            sheet.write(0, 0, "Letters")
            sheet.write_row(2, 1, ["Note ID", "Seen", "Letter"])
            sheet.write_row(3, 1, [number, datetime.datetime(2024, 3, number), "Dry eye"])
    found = clinterm.read(tmp_path / "a.xlsx", keep_columns=["seen"])
    assert [(x.id, x.text, x.columns["seen"]) for x in found] == [
        ("1", "Dry eye", "2024-03-01"),
        ("2", "Dry eye", "2024-03-02"),
        ("a.xlsx (sheet About)", "", ""),
    ]
    assert "lacks the main column" in found[-1].error


def test_sheets_may_differ_and_ids_are_as_shown(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        first, second, hidden = (book.add_worksheet() for _ in range(3))
        first.write_row(0, 0, ["id", "text"])
        first.write(1, 0, 4071, book.add_format({"num_format": "0000000"}))
        first.write(1, 1, "Dry eye")
        second.write_row(0, 0, ["Ward", "Text", "ID"])
        second.write_row(1, 0, ["B", "Gout today"])
        second.write(1, 2, 1234, book.add_format({"num_format": r"000\-000"}))
        hidden.write_column(0, 0, ["text", "An old note"])
        hidden.hide()
    *found, skipped = clinterm.read(tmp_path / "a.xlsx", keep_columns=["ward"])
    assert [(x.id, x.text, x.columns["ward"]) for x in found] == [
        ("0004071", "Dry eye", ""),
        ("001-234", "Gout today", "B"),
    ]
    assert "hidden" in skipped.error


@pytest.mark.parametrize("kind", [pandas.DataFrame, polars.DataFrame, pyarrow.table, Table])
def test_data_frames(kind):
    frame = kind({"id": [5, 6], "text": ["Dry eye", None], "mrn": [1.0, None]})
    found = clinterm.read(frame, patient_column="mrn")
    assert [(x.id, x.text, x.columns) for x in found] == [
        ("5", "Dry eye", {"mrn": "1"}),
        ("6", "", {"mrn": ""}),
    ]
    if kind is not Table:
        assert pairs(frame["text"]) == [("1", "Dry eye"), ("2", "")]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".jsonl.gz"])
def test_documents_survive_every_table(tmp_path, suffix):
    notes = [
        *NOTES,
        ("123456789012345678", "=1+1"),
        ("b", "- no fever"),
        ("c", "'=x"),
        ("d", "<r>x</r>"),
    ]
    clinterm.convert([clinterm.Document(*note) for note in notes], tmp_path / f"a{suffix}")
    assert pairs(tmp_path / f"a{suffix}") == notes


def test_json_in_its_usual_shapes(put, tmp_path):
    records = [{"id": name, "text": text} for name, text in NOTES]
    lines = "\n".join(map(json.dumps, records))
    for text in (
        lines,
        json.dumps(records),
        json.dumps(records, indent=1),
        json.dumps({"notes": records}),
    ):
        assert pairs(put("a.json", text)) == pairs(put("a.jsonl", text)) == NOTES
    put(
        "each/a.json", '{"day": 1, "complaint": "Headache", "note": "Left sided headache, no aura"}'
    )
    assert pairs(tmp_path / "each") == [("a.json", "Left sided headache, no aura")]


def test_a_bad_json_line_costs_only_itself(put):
    lines = [
        '{"text": "a\\ud800", "x": NaN}',
        '{"text": "cut',
        '{"id": "k"}',
        '{"text": "b", "spans": [{}]}',
    ]
    found = clinterm.read(put("a.jsonl", "\n".join([*lines, '{"text": "end"}'])))
    assert [each.text for each in found] == ["a\ufffd", "", "", "", "end"]
    assert all(f"line {n}" in found[n - 1].error for n in (2, 3, 4))


def test_read_table_gives_lines_and_lower_case_names(put):
    path = put("votes.csv", 'Votes\n\nTerm;Vote\n"dry\neye"; yes \n\nptosis\nx;y;z\n')
    rows = iter(read_table(path, ["term"]))
    assert next(rows) == (4, {"term": "dry\neye", "vote": "yes"})
    assert next(rows) == (7, {"term": "ptosis", "vote": ""})
    with pytest.raises(ClintermError, match=r"votes\.csv: line 8"):
        next(rows)


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_the_rest_of_an_unquoted_note_is_never_an_id(put, delimiter, caplog):
    rows = "id,text,ward\nn1,Seen today\nwith Mrs Oyelaran\nn2,No gout,B\n".replace(",", delimiter)
    first, rest, last = clinterm.read(put("notes.csv", rows), keep_columns=["ward"])
    assert (first.text, first.columns, last.text) == ("Seen today", {"ward": ""}, "No gout")
    assert "line 3" in rest.error
    assert "Oyelaran" not in rest.id + caplog.text


def test_excels_unicode_text_is_a_table(put):
    saved = "Note ID\tNote Text\r\n7\tNo gout today\r\n".encode("utf-16")
    assert [(x.id, x.text) for x in clinterm.read(put("notes.txt", saved))] == [
        ("7", "No gout today")
    ]


def test_parquet_is_read_from_any_name_and_from_a_zip(tmp_path):
    import datetime
    from zipfile import ZipFile

    import pyarrow.parquet

    seen = datetime.datetime(2024, 3, 6, 9, 30, tzinfo=datetime.UTC)
    path = tmp_path / "notes [1].parquet"
    pyarrow.parquet.write_table(pyarrow.table({"text": ["Gout"] * 600, "seen": [seen] * 600}), path)
    with ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(path, "notes.parquet")
    for given in (path, tmp_path / "all.zip"):
        documents = clinterm.read(given, keep_columns=["seen"])
        assert len(documents) == 600
        assert documents[-1].columns == {"seen": "2024-03-06 09:30:00"}
