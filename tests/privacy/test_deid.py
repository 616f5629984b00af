import csv
import json
import os
import re
from datetime import date, datetime, timedelta

import pytest

import clinterm
from clinterm.cli import main
from clinterm.privacy.dates import Calendar
from clinterm.privacy.surrogates import Surrogates

LETTER = "Mrs Ottoline Varga came on 14/03/2021 with gout. Mrs Varga returns on 28 March 2021."


def deid(*arguments):
    return main(["deid", *map(str, arguments), "--quiet"])


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def rewritten(text, **options):
    return clinterm.deidentify(text, **options)["text"][0]


def test_labels_and_masks():
    assert rewritten(LETTER) == "Mrs [NAME] came on [DATE] with gout. Mrs [NAME] returns on [DATE]."
    assert rewritten(LETTER, style="mask").startswith("Mrs ******** ***** came on **/**/**** with")


def test_surrogates_are_consistent_and_keep_intervals():
    form = r"Mrs \w+ (\w+) came on (\S+) with gout\. Mrs \1 returns on (.+)\."
    surname, first, second = re.fullmatch(form, rewritten(LETTER, style="surrogate")).groups()
    came = datetime.strptime(first, "%d/%m/%Y")
    assert surname != "Varga" and came.month != 3
    assert datetime.strptime(second, "%d %B %Y") - came == timedelta(14)


def test_surrogates_repeat_only_under_a_seed_of_the_user_s():
    def distinct(**options):
        return len({rewritten(LETTER, style="surrogate", **options) for _ in range(3)})

    assert (distinct(), distinct(seed=0), distinct(seed=918273645)) == (3, 3, 1)


def test_a_patient_s_documents_share_surrogates_and_lose_the_patient_s_id(tmp_path):
    source, out, key = (tmp_path / name for name in ("notes.csv", "out.csv", "key.csv"))
    source.write_text(f"id,mrn,text\na,K901,{LETTER}\nb,K902,{LETTER}\nc,K901,{LETTER}\n")
    assert not deid(source, "-o", out, "--style=surrogate", "--patient-column=mrn", "--key", key)
    a, b, c = rows(out)
    assert [x["id"] for x in (a, b, c)] == ["a", "b", "c"]
    assert a["text"] == c["text"] != b["text"] and a["mrn"] == c["mrn"] != b["mrn"]
    assert "K90" not in out.read_text()
    entry = rows(key)[0]
    assert (entry["patient"], entry["source_patient"]) == (a["mrn"], "K901")
    assert f"{date(2021, 3, 14) + timedelta(int(entry['days_shifted'])):%d/%m/%Y}" in a["text"]


@pytest.mark.parametrize("output", [["out"], ["out.jsonl"], ["out.csv"], ["out", "--format=brat"]])
def test_file_names_reach_only_the_key(tmp_path, output):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "Varga O.txt").write_text(LETTER)
    shared, key = tmp_path / "shared", tmp_path / "key.csv"
    assert not deid(tmp_path / "in", "-o", shared / output[0], *output[1:], "--key", key)
    written = [path for path in shared.rglob("*") if path.is_file()]
    assert written and not any("Varga" in path.name + path.read_text() for path in written)
    assert [(x["id"], x["source"]) for x in rows(key)] == [("document-000001", "Varga O.txt")]
    assert os.name == "nt" or key.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("style", ["label", "mask", "surrogate"])
def test_jsonl_keeps_ids_order_and_spans(tmp_path, style):
    gout, name = LETTER.index("gout"), LETTER.index("Varga")
    spans = [
        {"start": name, "end": name + 5, "label": "person", "text": "Varga", "note": "Varga"},
        {"start": gout, "end": gout + 4, "label": "problem", "assertion": "present"},
    ]
    records = [{"id": "z", "text": LETTER, "spans": spans, "who": "Varga"}, {"id": "a", "text": ""}]
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text("".join(json.dumps(record) + "\n" for record in records))
    assert not deid(source, "-o", out, "--style", style)
    first, second = map(json.loads, out.read_text().splitlines())
    person, problem = (first["text"][span["start"] : span["end"]] for span in first["spans"])
    assert (first["id"], second["id"], problem) == ("z", "a", "gout")
    assert f"{person} came on" in first["text"] and "Varga" not in out.read_text()


def test_workers_give_the_same_surrogates(examples):
    one, two = (clinterm.deidentify(examples, style="surrogate", seed=5, workers=n) for n in (1, 2))
    assert one["text"] == two["text"]


def test_wrong_usage_writes_nothing(tmp_path):
    source, out = tmp_path / "a.txt", tmp_path / "out"
    source.write_text(LETTER)
    assert deid(source, "-o", source) == 2
    assert deid(source, "-o", out, "--key", out / "key.csv") == 2
    assert deid(source, "-o", out, "--key", tmp_path / "key.doc") == 2
    assert deid(source, "-o", out, "--names", tmp_path / "missing.txt") == 1
    assert list(tmp_path.iterdir()) == [source] and source.read_text() == LETTER
    with pytest.raises(clinterm.UsageError, match="no style"):
        clinterm.deidentify(LETTER, style="blank")


@pytest.mark.parametrize(
    ("written", "shifted"),
    [
        ("14/03/2021", "03/01/2021"),
        ("3/14/21", "1/3/21"),
        ("2021-03-14", "2021-01-03"),
        ("20210314", "20210103"),
        ("14-MAR-2021", "03-JAN-2021"),
        ("Sunday the 14th of March", "Sunday the 3rd of January"),
        ("Mar. 12th, 2021", "Jan. 1st, 2021"),
        ("11 May 2021", "2 March 2021"),
        ("February 2021", "December 2020"),
        ("Jan '21", "Nov '20"),
        ("june", "april"),
        ("2021-03-14 09:30:00", "2021-01-03 09:30:00"),
        ("04/05/2021", None),
        ("Christmas 2020", None),
        ("3-5 May 2020", None),
        ("31/02/2021", None),
        ("14/03/1925", None),
    ],
)
def test_a_date_keeps_its_form(written, shifted):
    assert Calendar([written, "2021"], timedelta(-70), None).shifted(written) == shifted


def shifted_dates(tmp_path, notes, *options):
    """Each note is a patient and a date. Gives how the date was rewritten, and the shift."""
    source, out, key = (tmp_path / name for name in ("notes.csv", "out.csv", "key.csv"))
    lines = [f"n{at},{who},Reviewed on {day} for gout." for at, (who, day) in enumerate(notes)]
    source.write_text("\n".join(["id,who,text", *lines]))
    style = "--style=surrogate", "--patient-column=who"
    assert not deid(source, "-o", out, *style, "--key", key, *options)
    written = [x["text"][12:-10] for x in rows(out)]
    return written, [timedelta(int(x["days_shifted"])) for x in rows(key)]


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y"])
def test_the_last_note_of_a_long_input_settles_the_order_of_the_first(tmp_path, form):
    days = [date(2023, 7, 2), date(2023, 7, 9), *[date(2023, 1, 1)] * 3000, date(2023, 8, 25)]
    notes = [(f"p{at // 2}", f"{day:{form}}") for at, day in enumerate(days)]
    written, shifts = shifted_dates(tmp_path, notes)
    assert written == [f"{day + shift:{form}}" for day, shift in zip(days, shifts, strict=True)]


def test_a_date_whose_order_nothing_shows_is_not_guessed(tmp_path):
    assert shifted_dates(tmp_path, [("a", "02/07/2023")])[0] == ["[DATE]"]


def test_the_order_can_be_given(tmp_path):
    [written], [shift] = shifted_dates(tmp_path, [("a", "02/07/2023")], "--date-order=mdy")
    assert written == f"{date(2023, 2, 7) + shift:%m/%d/%Y}"


def test_where_the_input_mixes_orders_each_patient_s_own_dates_decide(tmp_path):
    notes = [(who, "02/07/2023") for who in "abc"] + [("a", "25/08/2023"), ("b", "08/25/2023")]
    written, shifts = shifted_dates(tmp_path, notes)
    assert written[0] == f"{date(2023, 7, 2) + shifts[0]:%d/%m/%Y}"
    assert written[1:3] == [f"{date(2023, 2, 7) + shifts[1]:%m/%d/%Y}", "[DATE]"]


def test_the_date_column_is_hidden_or_shifted_with_the_text(tmp_path):
    source = tmp_path / "notes.csv"
    source.write_text("id,seen,text\na,2021-03-14,She came on 2021-03-14 with gout.\n")
    assert clinterm.deidentify(source, date_column="seen")["seen"] == ["[DATE]"]
    table = clinterm.deidentify(source, date_column="seen", style="surrogate")
    assert table["seen"] != ["2021-03-14"] and table["seen"][0] in table["text"][0]


@pytest.mark.parametrize("name", ["key.csv", "key.jsonl", "key.parquet", "key.xlsx"])
def test_no_command_overwrites_a_key(tmp_path, name):
    source, key = tmp_path / "a.txt", tmp_path / name
    source.write_text(LETTER)
    assert not deid(source, "-o", tmp_path / "first", "--key", key)
    before = key.read_bytes()
    assert deid(source, "-o", tmp_path / "second", "--key", key) == 2
    assert deid(source, "-o", key) == main(["convert", str(source), "-o", str(key)]) == 2
    assert key.read_bytes() == before and not (tmp_path / "second").exists()


def test_ids_that_hold_an_identifier_give_way_and_others_stay():
    telling = ["in/a.txt", "Varga_1", "varga-2", "JaneSmith", "jones3", "Tregowan O", "2021-03-14"]
    telling += ["K4471902", "letter 4471902"]
    harmless = ["17", "n12", "note-4", "eye_clinic_2", "45aa086cde", "90013377", "mtsamples-3"]
    text = f"{LETTER} MRN K4471902, formerly 4471902."
    ids = clinterm.deidentify([clinterm.Document(x, text) for x in telling + harmless])["id"]
    assert ids == [f"document-{at + 1:06}" for at in range(len(telling))] + harmless


@pytest.mark.parametrize("style", ["label", "mask", "surrogate"])
def test_a_span_s_other_fields_hold_no_identifier_and_no_stale_offset(tmp_path, style):
    text = "Mrs Ottoline Varga takes digoxin 14 mg until 14 March 2021. Her pulse is 62."

    def span(phrase, **fields):
        start = text.index(phrase)
        return {"start": start, "end": start + len(phrase), "label": "x", **fields}

    value = span("62", text="62", value=62.0, unit=None, laterality=None, measurements=[])
    spans = [
        span("Varga", concept="vargas", name="Varga syndrome", code="X:1"),
        span("digoxin", cue="Varga takes", dose="14 mg", duration="until 14 March", who="Ottoline"),
        span("pulse", concept="heart rate", values=[value]),
    ]
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text(json.dumps({"text": text, "spans": spans}))
    assert not deid(source, "-o", out, "--style", style)
    assert not re.search("(?i)varga|ottoline|march", out.read_text())
    written = json.loads(out.read_text())
    _, drug, test = written["spans"]
    [moved] = test["values"]
    assert (drug["dose"], test["concept"]) == ("14 mg", "heart rate")
    assert written["text"][moved["start"] : moved["end"]] == "62"


def test_no_word_of_an_identifier_survives_in_its_surrogate():
    found = [("name", "J. McAllister-Wu"), ("name", "MrVarga"), ("place", "4 Quarry Road, Ely")]
    found += [("web", "varga@clinic.test"), ("id", "AB-123456"), ("id", "ab 123456")]
    made = Surrogates(b"secret", "patient").replace(found, None)
    assert not re.search("(?i)allister|wu|varga|quarry|ely|123456|clinic", " ".join(made))
    assert made[1].startswith("Mr") and " Road, " in made[2]
    assert made[4] == made[5].upper().replace(" ", "-")
