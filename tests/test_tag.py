import csv
import json
import os
import socket

import pytest

import clinterm
from clinterm import Document, Span, UsageError
from clinterm.cli import main

LETTER = (
    "Hillcrest Glaucoma Service\n\nDear Dr Okonjo,\n\n"
    "Mr Addison has glaucoma and Addison's disease. No diplopia.\r\nHis mother had diabetes.\n"
)


def described(text, **options):
    return [(row["text"], row["assertion"]) for row in clinterm.tag([text], **options)]


@pytest.mark.parametrize("keep_identifiers", [False, True])
def test_a_letter(keep_identifiers):
    assert described(LETTER, keep_identifiers=keep_identifiers) == [
        ("glaucoma", "present"),
        ("Addison's disease", "present"),
        ("diplopia", "absent"),
        ("diabetes", "family"),
    ]


def test_headings_are_no_mentions():
    text = "PHYSICAL EXAMINATION: No rash.\nCURRENT MEDICATIONS:\nAspirin\n"
    assert described(text) == [("rash", "absent"), ("Aspirin", "present")]


def test_offsets_index_the_original_and_the_masked_text():
    [document] = clinterm.tag([LETTER]).documents
    assert "Okonjo" not in document.text
    assert len(document.text) == len(LETTER)
    assert [LETTER[span.start : span.end] for span in document.spans][2] == "diplopia"


def test_no_mention_or_code_gives_a_name_away():
    text = "Mr Parkinson's knee pain is worse."
    [found] = clinterm.tag([text])
    assert found["text"] == "knee pain"
    [kept] = clinterm.tag([Document("a", text, [Span(3, 14, "problem")])], keep_spans=True)
    assert (kept["text"], kept["code"], kept["name"]) == ("*********'s", None, None)


def test_a_defined_place_is_not_listed_as_an_abbreviation():
    text = "Admitted to Saint Olave Hospital (SOH) with atrial fibrillation (AF)."
    [document] = clinterm.tag([text]).documents
    assert [each.short for each in document.abbreviations] == ["AF"]


def test_kept_spans_stay_as_they_were_given():
    spans = [Span(14, 18, "x"), Span(3, 7, "y"), Span(4, 7, "y")]
    found = clinterm.tag([Document("a", "No pain.\r\nHas gout.", spans)], keep_spans=True)
    assert [(row["start"], row["label"], row["assertion"]) for row in found] == [
        (14, "x", "present"),
        (3, "y", "absent"),
        (4, "y", "absent"),
    ]


def test_stages_can_be_turned_off():
    [row] = clinterm.tag(["No diplopia."], context=False, link=False)
    assert (row["text"], row["assertion"], row["code"]) == ("diplopia", None, None)


def test_several_models_add_up():
    sides = clinterm.train([Document("", "the left knee", [Span(4, 8, "side")])] * 3)
    texts = ["She has pain in the left knee"]
    apart = [*clinterm.tag(texts)["label"], *clinterm.tag(texts, models=sides)["label"]]
    assert set(apart) == {"problem", "side"}
    assert sorted(clinterm.tag(texts, models=["builtin", sides, sides])["label"]) == apart


def test_wrong_options():
    with pytest.raises(TypeError, match="lexicon"):
        clinterm.tag(["Gout."], lexicon="builtin")
    with pytest.raises(UsageError, match="keep_spans"):
        clinterm.tag(["Gout."], models="builtin", keep_spans=True)


def test_tables_convert():
    found = clinterm.tag(["No diplopia.", ""])
    assert found.to_pandas()["code"].tolist() == found.to_polars()["code"].to_list()
    assert found.to_arrow().num_rows == 1
    assert len(clinterm.tag([])) == 0


def test_the_command_needs_no_network(examples, tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    for name in ("found.csv", "found.jsonl"):
        assert main(["tag", str(examples), "-o", str(tmp_path / name)]) == 0
        assert os.name == "nt" or (tmp_path / name).stat().st_mode & 0o077 == 0
    with (tmp_path / "found.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    documents = [json.loads(line) for line in (tmp_path / "found.jsonl").read_bytes().splitlines()]
    assert len(documents) == 40
    assert [row["text"] for row in rows] == [s["text"] for d in documents for s in d["spans"]]


@pytest.mark.parametrize("text", ["", "\n", "no pain " * 200_000], ids=len)
def test_odd_files(text, tmp_path):
    (tmp_path / "letter.txt").write_text(text)
    assert main(["tag", str(tmp_path / "letter.txt"), "-o", str(tmp_path / "out.csv")]) == 0


@pytest.mark.parametrize("apostrophe", "'’‘´`")
def test_any_apostrophe_negates(apostrophe):
    assert described(f"She doesn{apostrophe}t have chest pain.") == [("chest pain", "absent")]


def test_capitals_tell_a_disease_from_a_word():
    assert [text for text, _ in described("Treated for ALL last year; all clear now.")] == ["ALL"]


def test_a_threshold_of_zero_gives_a_code_unless_nothing_is_alike():
    odd = [Document("a", text, [Span(0, len(text), "problem")]) for text in ("%%", "qqqq", "MRI")]
    found = clinterm.tag(odd, keep_spans=True, keep_identifiers=True, link_threshold=0)
    assert list(map(bool, found["code"])) == [False, False, True]
