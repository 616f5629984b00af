import csv
import io
import random
import textwrap

import pytest

import clinterm

NOTE = (
    "Mrs Quill, born 09/11/1958, takes amlodipine and simvastatin.\nShe reports no breathlessness, "
    "palpitations or ankle swelling.\n\nPlan: repeat the echocardiogram in twelve months."
)


def read(put, rows, header=("NOTE_ID", "LINE", "NOTE_TEXT"), **options):
    table = io.StringIO()
    csv.writer(table).writerows([header, *rows])
    return clinterm.read(put("a.csv", table.getvalue()), **options)


@pytest.mark.parametrize("width", [7, 16, 33, 50])
def test_rows_of_one_size_in_any_order(put, width):
    cuts = list(enumerate(range(0, len(NOTE), width), 1))
    rows = [(name, line, NOTE[at : at + width]) for name in "ab" for line, at in cuts]
    random.Random(width).shuffle(rows)
    assert sorted((x.id, x.text) for x in read(put, rows)) == [("a", NOTE), ("b", NOTE)]


def test_rows_cut_between_words_or_at_line_ends(put):
    by_word = textwrap.wrap(NOTE.replace("\n\n", " "), 25)
    [note] = read(put, [(1, *each) for each in enumerate(by_word)])
    assert note.text.split() == NOTE.split()
    [note] = read(put, [(1, *each) for each in enumerate(NOTE.split("\n"))])
    assert note.text == NOTE
    [note] = read(put, [(1, 1, "He has had no"), (1, 2, "wheeze on salbu"), (1, 3, "tamol.")])
    assert note.text == "He has had no wheeze on salbutamol."


def test_a_name_that_trimmed_rows_cut_is_joined(put):
    text = "He takes omeprazole, atorvastatin and bisoprolol, and saw Dean."
    rows = [(1, at, text[at : at + 15].strip()) for at in range(0, len(text), 15)]
    assert read(put, rows)[0].text == text


def test_only_a_plain_line_number_joins_by_default(put):
    rows = [(1, 2, "Gout"), (1, 1, "Well")]
    assert [x.id for x in read(put, rows, ("id", "seq", "text"))] == ["1", "1#2"]
    assert [x.text for x in read(put, rows, ("id", "k", "text"), line_column="k")] == ["Well\nGout"]
    again = read(put, [*rows, (1, 1, "Amended")])
    assert [(x.id, x.text) for x in again] == [("1", "Well\nGout"), ("1#2", "Amended")]


def test_the_notes_id_is_preferred_to_each_rows_own(put):
    rows = [(1, "n", 1, "", "Well"), (2, "n", 2, "B", "Gout"), (3, "", 1, "", "Rash")]
    found = read(put, rows, ("id", "note_id", "line_no", "ward", "text"), keep_columns=["ward"])
    assert [(x.id, x.text, x.columns["ward"]) for x in found] == [
        ("n", "Well\nGout", "B"),
        ("(row 3)", "Rash", ""),
    ]
