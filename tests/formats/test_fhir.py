import json

import pytest
from fhir.resources.R4B import get_fhir_model_class

import clinterm
from clinterm import Document, Span


def export(tmp_path, label, **fields):
    columns = {"mrn": "P9", "seen": "2024-03-06 10:15"}
    document = Document("n1", "A thing", [Span(2, 7, label, **fields)], columns=columns)
    path = tmp_path / "facts.ndjson"
    clinterm.convert(document, path, format="fhir", patient_column="mrn", date_column="seen")
    return validated(path)


def validated(path):
    resources = list(map(json.loads, path.read_text("utf-8").splitlines()))
    for each in resources:  # R4B leaves these six resources as R4 has them
        get_fhir_model_class(each["resourceType"]).model_validate(each)
        assert [tag["code"] for tag in each["meta"]["tag"]] == ["derived-from-text", "unconfirmed"]
    assert len({each["id"] for each in resources}) == len(resources)
    return resources


def value(text, *measured, laterality=None):
    keys = ("concept", "value", "unit", "comparator")
    measurements = [dict(zip(keys, each, strict=True)) for each in measured]
    return {"text": text, "laterality": laterality, "measurements": measurements}


def test_a_date_is_given_however_it_is_written(tmp_path):
    def dates(*cells, **options):
        notes = [Document(x, "Gout", [Span(0, 4, "problem")], columns={"seen": x}) for x in cells]
        path = tmp_path / "facts.ndjson"
        clinterm.convert(notes, path, format="fhir", date_column="seen", **options)
        return [each.get("recordedDate") for each in validated(path)]

    assert dates("04/03/2024", "28 Mar 2024", "28/03/2024", "soon") == [
        *("2024-03-04", "2024-03-28", "2024-03-28", None)
    ]
    assert dates("04/03/2024", date_order="mdy") == ["2024-04-03"]
    with pytest.raises(clinterm.ClintermError, match="date_order"):
        dates("04/03/2024")


def test_a_condition_has_its_codes_side_patient_and_document(tmp_path):
    fields = {
        "code": "MESH:D1",
        "codes": ["MESH:D1", "ICD10CM:H26.9", "HP:1"],
        "concept": "cataract",
    }
    (found,) = export(tmp_path, "problem", status="current", laterality="left", **fields)
    assert [each["code"] for each in found["code"]["coding"]] == ["D1", "H26.9", "HP:1"]
    assert found["verificationStatus"]["coding"][0]["code"] == "unconfirmed"
    assert (found["bodySite"][0]["text"], found["recordedDate"]) == ("left", "2024-03-06")
    assert found["subject"]["identifier"]["value"] == "P9"
    assert found["evidence"][0]["detail"][0]["identifier"]["value"] == "n1"


@pytest.mark.parametrize(
    "fields",
    [
        {"assertion": "absent"},
        {"assertion": "absent", "status": "current"},
        {"assertion": "possible"},
        {"assertion": "hypothetical", "status": "planned"},
        {"assertion": "family"},
        {"assertion": "present", "status": "planned"},
    ],
)
@pytest.mark.parametrize("label", ["problem", "test", "treatment"])
def test_what_did_not_happen_is_left_out(tmp_path, label, fields):
    assert export(tmp_path, label, **fields) == []


@pytest.mark.parametrize(
    ("label", "fields", "kind", "status"),
    [
        ("treatment", {"assertion": "absent", "status": "allergy"}, "AllergyIntolerance", None),
        ("treatment", {"status": "done", "laterality": "both"}, "Procedure", "completed"),
        ("test", {"status": "done"}, "Procedure", "completed"),
        ("problem", {"assertion": "family", "status": "past"}, "FamilyMemberHistory", "partial"),
        ("treatment", {"category": "drug", "status": "planned"}, "MedicationStatement", "intended"),
        (
            "treatment",
            {"category": "drug", "assertion": "absent", "status": "past"},
            "MedicationStatement",
            "stopped",
        ),
    ],
)
def test_each_kind_of_fact_has_its_resource(tmp_path, label, fields, kind, status):
    (found,) = export(tmp_path, label, **fields)
    assert (found["resourceType"], found.get("status")) == (kind, status)


def test_a_relative_is_named(tmp_path):
    (found,) = export(tmp_path, "problem", assertion="family", status="current", cue="Sisters")
    assert found["relationship"]["coding"][0]["code"] == "SIS"


def test_values_are_quantities(tmp_path):
    pressure = [
        (f"{x} blood pressure", n, "mm[Hg]", None)
        for x, n in [("systolic", 150), ("diastolic", 90)]
    ]
    values = [value("150/90", *pressure), value("<3", ("x", 3, "mg/L", "<"), laterality="right")]
    both, low, word = export(tmp_path, "test", status="done", values=[*values, value("normal")])
    assert [x["valueQuantity"]["value"] for x in both["component"]] == [150, 90]
    assert (low["valueQuantity"]["comparator"], low["valueQuantity"]["code"]) == ("<", "mg/L")
    assert (low["bodySite"]["text"], word["valueString"]) == ("right", "normal")


def test_a_dose_is_a_dosage(tmp_path):
    fields = {"dose": "5 mg", "dose_value": 5.0, "dose_unit": "mg", "route": "po", "per_day": 0.5}
    (dosage,) = export(tmp_path, "treatment", status="current", **fields)[0]["dosage"]
    assert dosage["doseAndRate"][0]["doseQuantity"]["code"] == "mg"
    assert dosage["timing"]["repeat"] == {"frequency": 1, "period": 2, "periodUnit": "d"}


def test_a_folder_of_results_converts_to_any_format(tmp_path):
    folder, notes = tmp_path / "results", ["Has gout. No fever.", "She had a hysterectomy."]
    clinterm.run(notes, folder)
    clinterm.convert(folder, folder / "facts.ndjson", format="fhir")
    kinds = [each["resourceType"] for each in validated(folder / "facts.ndjson")]
    assert kinds == ["Condition", "Procedure"]
    clinterm.convert(folder / "mentions.csv", tmp_path / "a.jsonl")
    assert clinterm.read(tmp_path / "a.jsonl") == clinterm.tag(notes).documents

    lone = (folder / "mentions.csv").rename(tmp_path / "mentions.csv")
    with pytest.raises(clinterm.UsageError, match="table of mentions"):
        clinterm.convert(lone, tmp_path / "n.csv", format="omop")


def test_what_is_assumed_or_left_out_is_told_with_its_remedy(tmp_path, caplog):
    assert export(tmp_path, "problem", assertion="present") and not caplog.text
    assert export(tmp_path, "problem") and "no assertion" in caplog.text
    assert not export(tmp_path, "Disease", assertion="present") and "`labels=`" in caplog.text
