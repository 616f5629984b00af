import pytest

import clinterm
from clinterm.pipeline.letterheads import letter_date, record_number


@pytest.mark.parametrize(
    ("head", "number"),
    [
        ("Re: Ann Lee, DOB 01/02/1950, hospital number W123456\n", "W123456"),
        ("Hosp. No: w-123456", "W123456"),
        ("MRN: 00448812 14/03/1961", "448812"),
        ("MR# 44-178-23", "4417823"),
        ("Patient ID\t\t| RX 90021\nSex F", "RX90021"),
        ("U.R. No. 552190.", "552190"),
        ("NHS No: 943 476 5919", "9434765919"),
        ("NHS number 943 476 5919\nUnit no 77120", "77120"),
        ("General Hospital 1200 Main Street. Tel no: 0113 496 0140. Our ref: AB/1234", ""),
        ("Hospital number:\n14/03/1961", ""),
        ("Unit no 3", ""),
    ],
)
def test_record_numbers(head, number):
    assert record_number(head) == number


@pytest.mark.parametrize(
    ("head", "date"),
    [
        ("Eye Unit\r\n\r\nMonday, 8th January 2024\r\n\r\nDear Dr Lee", "8th January 2024"),
        ("Typed: 12/03/2024\nDate of clinic: 08/03/2024", "08/03/2024"),
        ("Date of birth: 02/11/1941\tDate: March 4, 2024", "March 4, 2024"),
        ("Birth date: 1941-11-02  DOS: 2024-03-04", "2024-03-04"),
        ("Ann Lee\n02/11/1941\n\n04-Mar-24\n", "04-Mar-24"),
        ("Our ref: AB/12\t\t4.3.2024\n", "4.3.2024"),
        ("Next appointment date: 01/09/2024\n3 May 2024\n", "3 May 2024"),
        ("D.O.B.:\t02/11/1941\nShe had surgery on 3 May 2019.", ""),
        ("Re: Ann Lee, 02/11/1941", ""),
        ("Re: Ann Lee (02/11/1941)", ""),
    ],
)
def test_dates(head, date):
    assert letter_date(head) == date


@pytest.mark.parametrize("source", ["letter", "folder"])
def test_patients_are_salted_hashes_that_last(tmp_path, source, caplog):
    letters = {
        "Okafor/a.txt": "20 May 2024\n\nMRN 771234\n\nShe has stopped timolol.",
        "Okafor/b.txt": "3 June 2023\n\nMRN: 00771234\n\nShe takes timolol.",
        "Varga/a.txt": "1 June 2023\n\nMRN 880021\n\nHe takes timolol.",
        "loose.txt": "He takes timolol.",
    }
    for name, text in letters.items():
        (path := tmp_path / "letters" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def asked(folder):
        clinterm.run(tmp_path / "letters", folder, patient_from=source, date_from="letter")
        return clinterm.find(folder, "current: timolol", patients=True)

    answer = asked(tmp_path / "out")
    assert (answer["document"], answer.total) == (["Varga/a.txt"], 2)
    assert "no patient" in caplog.text
    assert asked(tmp_path / "out")["patient"] == answer["patient"]
    assert asked(tmp_path / "other")["patient"] != answer["patient"]
    files = [path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert not any(b"880021" in content for content in files)
    for name in ("report.html", "terms.csv", "concepts.csv"):
        assert answer["patient"][0] not in (tmp_path / "out" / name).read_text("utf-8")


def test_a_patients_hash_outlasts_a_run_without_patients(tmp_path):
    def patients():
        clinterm.run(["MRN 664401\n\nHe has gout."], tmp_path / "out", patient_from="letter")
        return clinterm.find(tmp_path / "out", "gout", patients=True)["patient"]

    first = patients()
    clinterm.run(["He has gout."], tmp_path / "out")
    assert len(first) == 1 and patients() == first
