"""The exports of annotation tools, and what brat itself needs of the files that we write."""

import csv
import io
import json
import re

import pytest

import clinterm
from clinterm.text.document import Document, Span

TEXT = "🙂 No wheeze.\nHas hay fever."


def spans(path, *fields):
    return [
        [
            (x.text[s.start : s.end], s.label, *(getattr(s, name) for name in fields))
            for s in x.spans
        ]
        for x in clinterm.read(path)
    ]


def lines(*records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize(
    "fields",
    [
        {"label": [[5, 11, "sign"]], "Comments": []},
        {"labels": [[5, 11, "sign"]]},
        {"entities": [[5, 11, "sign"]]},
        {"entities": [{"id": 1, "start_offset": 5, "end_offset": 11, "label": "sign"}]},
        {"annotations": [{"start_offset": 5, "end_offset": 11, "label": "sign", "user": 1}]},
    ],
)
def test_doccano(put, fields):
    path = put("a.jsonl", lines({"id": 1, "text": TEXT} | fields, {"text": "Well.", "label": []}))
    assert spans(path) == [[("wheeze", "sign")], []]


def region(start, end, text=None):
    return {"start": start, "end": end, "labels": ["sign"]} | ({"text": text} if text else {})


@pytest.mark.parametrize("value", [region(6, 12), region(6, 12, "wheeze"), region(5, 11, "wheeze")])
def test_label_studio(put, caplog, value):
    negated = {"id": "r", "type": "choices", "value": {"start": 6, "choices": ["Negated"]}}
    result = [{"id": "r", "type": "labels", "value": value}, negated, {"type": "relation"}]
    tasks = [
        {"id": 1, "data": {"text": TEXT}, "annotations": [{"id": 1}, {"id": 2, "result": result}]},
        {"id": 2, "data": {"text": TEXT}, "annotations": [{"was_cancelled": True, "result": []}]},
    ]
    assert spans(put("a.json", json.dumps(tasks)), "assertion") == [[("wheeze", "sign", "absent")]]
    for counted in ("1 second annotations", "1 annotations that are not spans", "1 tasks that"):
        assert counted in caplog.text
    brief = [{"id": 1, "note": TEXT, "ner": [value], "annotator": 1}]
    table = io.StringIO()
    csv.writer(table).writerows([["id", "text", "label"], [1, TEXT, json.dumps([value])]])
    for path in (put("b.json", json.dumps(brief)), put("b.csv", table.getvalue())):
        assert spans(path) == [[("wheeze", "sign")]]


def test_label_studio_conll_has_a_task_in_each_block(put):
    rows = "-DOCSTART- -X- O\nhay -X- _ B-Long term\nfever -X- _ I-Long term\n\nWell -X- _ O\n"
    assert spans(put("a.conll", rows)) == [[("hay fever", "Long term")], []]


def test_prodigy(put, caplog):
    span = {"start": 5, "end": 11, "label": "sign", "token_start": 2, "token_end": 2}
    row = {"text": TEXT, "spans": [span, span | {"answer": "reject"}], "_task_hash": 1}
    path = put("a.jsonl", lines(*(row | {"answer": x} for x in ("reject", "accept", "ignore"))))
    assert spans(path) == [[("wheeze", "sign")]]
    assert "2 rows that were rejected or ignored; 1 spans that were rejected" in caplog.text


def test_medcattrainer(put, caplog):
    absent = {"Presence": {"name": "Presence", "value": "False"}}
    wheeze = {"cui": "C0043144", "start": 5, "end": 11, "value": "wheeze", "meta_anns": absent}
    others = [wheeze | {name: True} for name in ("deleted", "killed", "irrelevant")]
    annotations = [wheeze, wheeze | {"validated": False}, *others]
    document = {"id": 4, "name": "note-4", "text": TEXT, "annotations": annotations}
    path = put("a.json", json.dumps({"projects": [{"name": "p", "documents": [document]}]}))
    assert spans(path, "code", "assertion") == [[("wheeze", "entity", "UMLS:C0043144", "absent")]]
    assert "4 spans that were rejected" in caplog.text
    assert clinterm.read(path)[0].id == "note-4"


@pytest.mark.parametrize(
    "fields", [{"label": ["urgent"]}, {"marks": [{"begin": 5}]}, {"entities": {"a": [5, 11]}}]
)
def test_annotations_that_are_not_understood_are_counted(put, caplog, fields):
    assert spans(put("a.jsonl", lines({"text": TEXT} | fields))) == [[]]
    assert "left out 1 annotations" in caplog.text


def test_one_bad_span_never_costs_a_brat_letter(put, caplog):
    put("in/a.txt", TEXT)
    path = put("in/a.ann", "T1\tsign 17 26\thay-fever\nT2\tsign 900 905\tcroup\n")
    assert spans(path) == [[("hay fever", "sign")]]
    assert "line 2: the offsets 900-905" in caplog.text
    assert spans(put("in/a.ann", "T2\tsign 900 905\tcroup\n")) == [[]]


def test_every_field_goes_through_brat_in_lines_that_brat_allows(tmp_path):
    value = {"start": 0, "end": 1, "text": "5 µg\n", "value": 5.0, "measurements": []}
    span = Span(17, 26, "problem", "present", "past history", "HP:1", "Hay fever", 0.5)
    span.cue, span.concept, span.dose_unit, span.values = "no\tsign of", "hay fever", "{x}", [value]
    span.codes, span.ingredients, span.historical = ["A:1", "B:2"], ["folic acid", "iron"], False
    clinterm.convert([Document("a", TEXT, [span])], tmp_path / "one", format="brat")
    clinterm.convert(tmp_path / "one", tmp_path / "two", format="brat")
    written = (tmp_path / "two" / "a.ann").read_text("utf-8")
    allowed = r"T\d+\t\S+ \d+ \d+\t.+|A\d+\t\S+ T1 \S+|N\d+\t\S+ T1 \S+:\S+\t.*|#\d+\t\S+ T1\t.+"
    assert all(re.fullmatch(allowed, line) for line in written.splitlines())
    assert clinterm.read(tmp_path / "two")[0].spans == [span]


def test_ordinary_rows_are_not_taken_for_a_tool_s(put):
    row = {"note": "She has a dry cough.", "data": {"ward": "7"}, "meta": {"resourceType": "X"}}
    assert clinterm.read(put("a.jsonl", lines(row)))[0].text == row["note"]
    assert clinterm.read(put("a.csv", "text,answer\nDry cough.,ignore\n"))[0].text == "Dry cough."
