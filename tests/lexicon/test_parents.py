"""Lexicons have hierarchies, and a user's table may hang beneath the built-in one."""

import pickle
from pathlib import Path

import pytest

import clinterm
from clinterm.cli import main
from clinterm.lexicon.lexicon import Lexicon
from clinterm.linking.linker import Linker
from clinterm.terminology.loading import terminology_for


def tabbed(*lines):
    return [line.replace(",", "\t") for line in lines]


def mesh_record(code, name, tree):
    return (
        f"<DescriptorRecord><DescriptorUI>{code}</DescriptorUI><DescriptorName><String>{name}"
        f"</String></DescriptorName><TreeNumberList><TreeNumber>{tree}</TreeNumber>"
        "</TreeNumberList></DescriptorRecord>"
    )


SYNONYM, IS_A = "900000000000013009", "116680003"
SOURCES = {
    "obo": {
        "a.obo": [
            *("[Term]", "id: X:2", "name: Iritis", "is_a: X:1 ! Uveitis", "is_a: X:404"),
            *("[Term]", "id: X:1", "name: Uveitis", "is_a: BFO:7"),
        ]
    },
    "mesh xml": {
        "desc.xml": [
            "<DescriptorRecordSet>",
            mesh_record("D2", "Iritis", "C11.941.375"),
            mesh_record("D1", "Uveitis", "C11.941"),
            "</DescriptorRecordSet>",
        ]
    },
    "mesh table": {"m.csv": ["id,name,tree_numbers", "D2,Iritis,C11.9.3", "D1,Uveitis,C11.9"]},
    "medic": {
        "CTD.tsv": tabbed(
            "# DiseaseName,DiseaseID,ParentIDs", "Iritis,MESH:D2,MESH:D1", "Uveitis,MESH:D1,MESH:C"
        )
    },
    "snomed": {
        "sct2_Description_Snapshot.txt": tabbed(
            "id,effectiveTime,active,moduleId,conceptId,languageCode,typeId,term",
            f"1,2020,1,m,2,en,{SYNONYM},Iritis",
            f"2,2020,1,m,1,en,{SYNONYM},Uveitis",
        ),
        "sct2_Relationship_Snapshot.txt": tabbed(
            "id,effectiveTime,active,sourceId,destinationId,typeId",
            f"1,2020,1,2,1,{IS_A}",
            f"2,2020,0,1,2,{IS_A}",
        ),
    },
    "omop": {
        "CONCEPT.csv": tabbed(
            "concept_id,concept_name,domain_id,vocabulary_id,standard_concept,invalid_reason",
            "2,Iritis,Condition,SNOMED,S,",
            "1,Uveitis,Condition,SNOMED,S,",
        ),
        "CONCEPT_RELATIONSHIP.csv": tabbed(
            "concept_id_1,concept_id_2,relationship_id,invalid_reason", "2,1,Is a,", "1,2,Subsumes,"
        ),
    },
    "table, by code": {"t.csv": ["term,code,parent", "Iritis,2,1", "Uveitis,1,"]},
}


@pytest.mark.parametrize("kind", SOURCES)
def test_each_source_gives_its_hierarchy_and_keeps_it_when_built_again(write, tmp_path, kind):
    source, *_ = [write(name, *lines) for name, lines in SOURCES[kind].items()]
    built = clinterm.build_lexicon(clinterm.build_lexicon(source), tmp_path / "L")
    for given in (source, built):
        terminology = terminology_for([given])
        assert terminology.ancestors("Iritis") == {"Uveitis"}
        assert terminology.children("Uveitis") == ["Iritis"]
        assert terminology.within_code(terminology.get("Uveitis").code) == {"Uveitis", "Iritis"}
        assert terminology.get("asthma") is None


def test_a_lexicon_of_format_1_opens_whole_with_no_parents(tmp_path):
    old = Lexicon.load(Path(__file__).parents[1] / "stored" / "format-1" / "eye.lexicon")
    assert {"EYE:1", "EYE:2"} <= {entry.code for entry in old}
    assert not any(entry.parents for entry in old)
    old.save(tmp_path / "new")
    assert list(Lexicon.load(tmp_path / "new")) == list(old)


@pytest.fixture
def mine(write):
    return write(
        "mine.csv",
        "term,concept,parent,code,synonyms",
        "Harlow syndrome,,glaucoma,,harlowitis",
        "late Harlow crisis,,Harlow syndrome,LOCAL:7,",
        "the sugars,diabetes,,,",
        "Drupto,latanoprost,,,",
        "Zentimol,,timolol,,",
        "glimostatin,,statins,,",
    )


def test_a_table_that_names_our_concepts_extends_them(mine):
    linker = pickle.loads(pickle.dumps(Linker([mine])))
    texts = ["severe harlowitis", "the sugars", "Drupto", "Zentimol", "glimostatin", "asthma"]
    found = [link.concept for link in linker.link_terms(texts)]
    names = ["Harlow syndrome", "diabetes mellitus", "latanoprost", "Zentimol", *texts[-2:]]
    assert [each.name for each in found] == names
    assert [each.ingredients for each in found[2:5]] == [
        ("latanoprost",),
        ("timolol",),
        ("glimostatin",),
    ]
    assert found[1].code == Linker().terminology.get("diabetes mellitus").code
    assert linker.terminology.is_a("late Harlow crisis", "eye disease")
    assert "late Harlow crisis" in linker.terminology.descendants("glaucoma")
    assert linker.terminology.get("late Harlow crisis").label == "problem"


def test_any_other_table_replaces_ours_until_builtin_is_named(write):
    table = write("a.csv", "term,code", "heart attack,L1")
    for lexicons, expected in (
        ([table], [("heart attack", "L1"), None]),
        ([table, "builtin"], [("myocardial infarction", "L1"), "gout"]),
    ):
        attack, gout = Linker(lexicons).link_terms(["heart attack", "gout"])
        assert [(attack.concept.name, attack.concept.code), gout and gout.concept.name] == expected


def test_own_phrases_are_found_everywhere_on_request(write):
    table = write("a.csv", "term,parent", "bad day,fatigue", "diabetes,", "blue badge,")
    text = "A bad day. She has type 2 diabetes and holds a blue badge."
    found = clinterm.Pipeline(lexicons=[table], always_find=True)(text).spans
    assert [(text[x.start : x.end], x.label, x.concept) for x in found] == [
        ("bad day", "problem", "bad day"),
        ("type 2 diabetes", "problem", "type 2 diabetes mellitus"),
        ("blue badge", "term", "blue badge"),
    ]
    assert clinterm.Pipeline(lexicons=[table], always_find=True)("").spans == []
    with pytest.raises(clinterm.UsageError, match="lexicons"):
        clinterm.Pipeline(always_find=True)


def test_lookup_shows_codes_parents_and_children(write, capsys):
    source = write("t.csv", "term,code,parent", "iritis,2,1", "uveitis,1,0", "eye disease,0,")
    assert main(["lexicon", "lookup", "uveitis", "--lexicon", str(source)]) == 0
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    assert lines[1:4] == ["codes: 1", "parents: eye disease", "children: iritis"]
