import csv

import duckdb
import pytest

import clinterm
from clinterm import ClintermError, Document, Span

CONCEPTS = """concept_id|concept_name|vocabulary_id|standard_concept|concept_code
10|A 5" wound|SNOMED|S|111
11|Diabetic nerve pain|ICD10CM||E11.40
12|Diabetes|SNOMED|S|222
13|Neuropathy|SNOMED|S|333
14|Gout|MeSH||D1
15|metformin|RxNorm|S|6809
16|sitagliptin|RxNorm|S|593411
17|Creatinine|LOINC|S|2160-0
18|Ménière’s disease|HPO||HP_0000001
"""
RELATIONSHIPS = """concept_id_1|concept_id_2|relationship_id|invalid_reason
11|12|Maps to|
11|13|Maps to|
11|10|Maps to|D
11|17|Is a|
"""


@pytest.fixture
def athena(tmp_path):
    folder = tmp_path / "athena"
    folder.mkdir()
    (folder / "CONCEPT.csv").write_text(CONCEPTS.replace("|", "\t"), "utf-8")
    (folder / "CONCEPT_RELATIONSHIP.csv").write_text(RELATIONSHIPS.replace("|", "\t"))
    return folder


def export(tmp_path, *fields, id="7", **options):
    spans = [Span(0, 3, "problem", **each) for each in fields]
    path = tmp_path / "note_nlp.csv"
    clinterm.convert(Document(id, "-ve swab", spans), path, format="omop", **options)
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"code": "MESH:D1", "codes": ["MESH:D1", "ICD10CM:E11.40"]}, ["12 11", "13 11"]),
        ({"code": "MESH:D1"}, ["0 14"]),
        ({"code": "HP:0000001"}, ["0 18"]),
        ({"code": "OMOP:11"}, ["12 11", "13 11"]),
        ({"code": "OMOP:999"}, ["999 999"]),
        ({"code": "LOINC:2160-0|SNOMEDCT:111"}, ["17 17", "10 10"]),
        ({"code": "X:1", "codes": ["ICD10CM:E11.40", "SNOMEDCT:333"]}, ["13 13"]),
        (
            {"codes": ["RXNORM:1", "RXNORM:6809", "RXNORM:593411"], "ingredients": ["a", "b"]},
            ["15 15", "16 16"],
        ),
        ({}, ["0 0"]),
    ],
)
def test_every_standard_concept_gets_a_row(tmp_path, athena, fields, expected):
    rows = export(tmp_path, fields, concepts=athena)
    ids = [f"{x['note_nlp_concept_id']} {x['note_nlp_source_concept_id']}" for x in rows]
    assert ids == expected
    assert [int(x["note_nlp_id"]) for x in rows] == list(range(1, len(rows) + 1))


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"assertion": "present", "status": "current"}, ("Y", "present")),
        ({"assertion": "absent", "status": "past"}, ("Y", "past")),
        ({"assertion": "present", "historical": True}, ("Y", "past")),
        ({"assertion": "present", "status": "planned"}, ("N", "future")),
        ({"assertion": "absent", "status": "allergy"}, ("", "")),
        ({"assertion": "absent"}, ("N", "")),
        ({"assertion": "family", "status": "current"}, ("N", "present")),
        ({"assertion": "present", "extra": {"i2b2": "conditional"}}, ("N", "")),
    ],
)
def test_term_exists_says_that_the_patient_has_or_had_it(tmp_path, fields, expected):
    (row,) = export(tmp_path, fields)
    assert (row["term_exists"], row["term_temporal"]) == expected


def test_modifiers_hold_the_facts_and_cells_are_not_guarded(tmp_path):
    value = {"text": "14", "unit": "mm[Hg]", "laterality": "left"}
    (row,) = export(tmp_path, {"status": "done", "dose": "5 mg; or 10", "values": [value]})
    assert row["lexical_variant"] == "-ve"
    assert row["term_modifiers"] == (
        "label=problem;status=done;dose=5 mg, or 10;value=14;unit=mm[Hg];value_laterality=left"
    )


def test_ids_continue_and_must_fit(tmp_path):
    assert [x["note_nlp_id"] for x in export(tmp_path, {}, {}, first_id=41)] == ["41", "42"]
    assert export(tmp_path, {}, id=str(2**31), bigint=True)[0]["note_id"] == str(2**31)
    for options in ({"id": str(2**31)}, {"first_id": 2**31}):
        with pytest.raises(ClintermError, match="32 bits"):
            export(tmp_path, {}, **options)
    with pytest.raises(ClintermError, match="note_id is a whole number"):
        export(tmp_path, {}, id="a.docx")


def test_a_wrong_vocabulary_is_named(tmp_path, athena):
    with pytest.raises(ClintermError, match="holds no CONCEPT"):
        export(tmp_path, {}, concepts=tmp_path)
    with pytest.raises(ClintermError, match="not OMOP's table"):
        export(tmp_path, {}, concepts=athena / "CONCEPT_RELATIONSHIP.csv")


def test_two_exports_load_into_the_cdms_own_table(tmp_path, data):
    folder = data / "codes" / "omop"
    db = duckdb.connect()
    db.execute("CREATE TABLE concept (concept_id INTEGER PRIMARY KEY)")
    ids = "SELECT concept_id FROM read_csv(?) UNION SELECT 0"
    db.execute(f"INSERT INTO concept {ids}", [str(folder / "CONCEPT.csv")])
    with (folder / "OMOP_CDMv5.4_Field_Level.csv").open(encoding="utf-8") as file:
        fields = [x for x in csv.DictReader(file) if x["cdmTableName"] == "note_nlp"]
    columns = [
        f"{x['cdmFieldName']} {x['cdmDatatype']}"
        + " NOT NULL" * (x["isRequired"] == "Yes")
        + " PRIMARY KEY" * (x["isPrimaryKey"] == "Yes")
        + " REFERENCES concept" * (x["fkTableName"] == "CONCEPT")
        for x in fields
    ]
    db.execute(f"CREATE TABLE note_nlp ({', '.join(columns)})")
    for first in (1, 100):
        rows = export(tmp_path, {"code": "LOINC:2160-0"}, {}, concepts=folder, first_id=first)
        assert list(rows[0]) == [x["cdmFieldName"].strip('"') for x in fields]
        db.execute("INSERT INTO note_nlp FROM read_csv(?)", [str(tmp_path / "note_nlp.csv")])
    mapped = "SELECT count(*), count_if(note_nlp_concept_id > 0) FROM note_nlp"
    assert db.execute(mapped).fetchone() == (4, 2)


def test_brackets_in_the_vocabularys_path_are_no_pattern(put):
    from clinterm.formats.exports.athena import Athena

    table = "concept_id\tvocabulary_id\tconcept_code\tstandard_concept\n{}\tLOINC\t1-8\tS\n"
    put("athena 5/CONCEPT.csv", table.format(11))
    meant = put("athena [v5]/CONCEPT.csv", table.format(22))
    assert Athena(meant).look_up(["LOINC:1-8"]) == {"LOINC:1-8": [(22, 22)]}
