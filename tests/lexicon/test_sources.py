import gzip
import random
from contextlib import suppress

import pytest

import clinterm
from clinterm import ClintermError
from clinterm.cli import main


def entries(*sources, **options):
    lexicon = clinterm.build_lexicon(list(sources), **options)
    return sorted((each.term, each.code, each.name, each.label) for each in lexicon)


def terms(*sources, **options):
    return [term for term, *_ in entries(*sources, **options)]


def atom(concept, term, language="ENG", source="MSH", marks="S|L|VO|S|N", suppress="N"):
    return f"{concept}|{language}|{marks}|A||||{source}|PT|X|{term}|0|{suppress}||"


MRCONSO = [
    atom("C01", 'Podagra "acute"'),
    atom("C01", "Gout", marks="P|L|PF|S|Y"),
    atom("C01", "Goutte", "FRE"),
    atom("C01", "Gout NOS", suppress="O"),
    atom("C02", "NA", source="LNC"),
]
OBO = [
    "format-version: 1.2",
    *("[Term]", "id: MAXO:0000003", "name: diagnostic procedure"),
    *("[Term]", "id: MAXO:1", "name: tonometry ! a remark", "is_a: MAXO:0000003 ! diagnostic"),
    *('synonym: "\\"puff\\" test" EXACT []', 'synonym: "eye test" []', "is_a: MAXO:404"),
    *("[Term]", "id: MAXO:2", "name: leeching", "is_obsolete: true"),
    *("[Term]", "id: UBERON:1", "name: eye", "[Typedef]", "id: MAXO:3", "name: part of"),
]
MESH = [
    "<DescriptorRecordSet><DescriptorRecord><DescriptorUI>D1</DescriptorUI>",
    "<DescriptorName><String>Uveitis, Anterior</String></DescriptorName><SeeRelatedList>",
    "<DescriptorUI>D2</DescriptorUI></SeeRelatedList><TreeNumberList><TreeNumber>C11.1",
    "</TreeNumber></TreeNumberList><ConceptList><Concept><TermList><Term><String>Iritis</String>",
    "</Term></TermList></Concept></ConceptList></DescriptorRecord></DescriptorRecordSet>",
]
MEDIC = [
    "# Fields:",
    "# DiseaseName\tDiseaseID\tTreeNumbers\tSynonyms",
    "Uveitis, Anterior\tMESH:D1\tC11.1\tIritis",
]
TABLE = ["term,label,code,frequency", "Sjögren syndrome,Problem,007,3", "tonometry,test,,"]
CONCEPT = [
    "concept_id\tconcept_name\tdomain_id\tvocabulary_id\tstandard_concept\tinvalid_reason",
    "1\tGout\tCondition\tICD10\t\t",
    "2\tGout\tCondition\tSNOMED\tS\t",
    '3\t"Urate\tMeasurement\tLOINC\tS\t',
    "4\tPodagra\tCondition\tSNOMED\t\tD",
]


@pytest.mark.parametrize("row", ["Total,,4.5", "GRAND TOTAL:,,3", ",Total,3"])
def test_a_row_of_totals_is_no_term(write, row):
    path = write("terms.csv", "term,code,frequency", "total protein,,2", "total,Q1,1", row)
    assert terms(path) == ["total", "total protein"]


def test_a_word_list(write):
    path = write("words.txt", "# mine", "", "Abdomen, acute", "gout")
    assert terms(path) == ["Abdomen, acute", "gout"]
    assert terms(write("words.csv", "gout", "iritis")) == ["gout", "iritis"]


def test_a_list_all_in_capitals_matches_any_case(write):
    lexicon = clinterm.build_lexicon(write("words.txt", "PAIN", "GLAUCOMA", "ALL"))
    assert (lexicon.exact.find(["pain", "all"]) >= 0).tolist() == [True, False]


@pytest.mark.parametrize(
    ("name", "lines", "options"),
    [
        ("a.csv", TABLE, {}),
        ("a.csv", ["Our terms", "", *(row.replace(",", ";") for row in TABLE)], {"end": "\r\n"}),
        ("a.csv", [TABLE[0].upper(), *TABLE[1:]], {"encoding": "cp1252"}),
        ("a.txt", [row.replace(",", "\t") for row in TABLE], {"encoding": "utf-16"}),
    ],
)
def test_a_table_however_it_is_saved(write, name, lines, options):
    assert entries(write(name, *lines, **options)) == [
        ("Sjögren syndrome", "007", "Sjögren syndrome", "problem"),
        ("tonometry", "", "tonometry", "test"),
    ]


def test_frequencies_as_spreadsheets_and_r_write_them(write):
    path = write("a.csv", "term,frequency", 'gout,"1,200"', "acne,1e+05", "stye,NA", "mumps,3.0")
    assert sorted(each.frequency for each in clinterm.build_lexicon(path)) == [0, 3, 1200, 100_000]
    french = write("b.csv", "term;frequency", "gout;1\u202f200")
    assert [each.frequency for each in clinterm.build_lexicon(french)] == [1200]


def test_a_data_frame_is_a_source():
    frame = clinterm.Table({"Term": ["gout"], "code": ["LOCAL:1"]})
    assert clinterm.tag("She has gout.", lexicons=frame)["code"] == ["LOCAL:1"]
    assert clinterm.lookup("gout", lexicons=frame)["code"] == ["LOCAL:1"]
    with pytest.raises(ClintermError, match="no column named term"):
        clinterm.build_lexicon(clinterm.Table({"word": ["gout"]}))


def test_reviewed_terms_keep_what_was_accepted_with_its_variants(write):
    rows = ["rank,term,accepted,variants", "1,iop,True,iop|eye pressure", "2,kind regards,False,"]
    assert terms(write("terms.csv", *rows)) == ["eye pressure", "iop"]
    votes = ["term,vote", "gout,yes", "clinic,yes", "clinic,no", "letter,"]
    assert terms(write("votes.csv", *votes)) == ["gout"]


def test_annotated_mentions_are_counted_and_the_commonest_code_wins(write):
    rows = [
        f"1\t{at}\t{at + 4}\tgout\tDisease\tD00000{code}" for at, code in [(0, 1), (5, 2), (10, 2)]
    ]
    path = write("train.txt", "1|t|gout gout", "1|a|gout", *rows)
    found = [(each.code, each.frequency) for each in clinterm.build_lexicon(path)]
    assert found == [("MESH:D000002", 2), ("MESH:D000001", 1)]


def test_obo_keeps_exact_synonyms_of_its_own_current_terms(write):
    assert entries(write("a.obo", *OBO)) == [
        ('"puff" test', "MAXO:1", "tonometry", "test"),
        ("diagnostic procedure", "MAXO:0000003", "diagnostic procedure", "test"),
        ("tonometry", "MAXO:1", "tonometry", "test"),
    ]


def test_mesh_and_medic_agree_in_every_layout(write, tmp_path):
    table = write("m.tsv", "id\tname\tsynonyms\ttree_numbers", "D1\tUveitis, Anterior\tIritis\tC11")
    zipped = tmp_path / "desc.gz"
    zipped.write_bytes(gzip.compress("".join(MESH).encode()))
    facts = ("MESH:D1", "Uveitis, Anterior", "problem")
    for path in (table, zipped, write("desc.xml", *MESH), write("CTD_diseases.tsv", *MEDIC)):
        assert entries(path) == [("Anterior Uveitis", *facts), ("Iritis", *facts)]


def test_umls_with_its_filters(write, tmp_path):
    path = write("META/MRCONSO.RRF", *MRCONSO)
    types = ["C01|T047|B|Disease or Syndrome|A||", "C02|T196|A|Element|A||", "C02|T059|B|Lab|A||"]
    write("META/MRSTY.RRF", *types)
    assert entries(tmp_path) == [
        ("Gout", "UMLS:C01", "Gout", "problem"),
        ("NA", "UMLS:C02", "NA", "test"),
        ('Podagra "acute"', "UMLS:C01", "Gout", "problem"),
    ]
    assert terms(path, languages=["fr"]) == terms(path, languages=["FRE"]) == ["Goutte"]
    assert terms(path, vocabularies=["lnc"]) == terms(path, types=["T196"]) == ["NA"]
    assert terms(path, types=["disease or syndrome"]) == terms(path, types=["problem"]) != ["NA"]
    assert entries(path, labels=["T196=chemical", "*="]) == [("NA", "UMLS:C02", "NA", "chemical")]


def test_rxnorm(write):
    rows = [
        f"7|ENG||||||1||||RXNORM|{kind}|7|{term}||N||"
        for kind, term in [("SY", "a b"), ("IN", "c")]
    ]
    assert entries(write("RXNCONSO.RRF", *rows))[0] == ("a b", "RXNORM:7", "c", "treatment")


def test_snomed_uses_the_latest_rows_the_language_set_and_the_hierarchy(write, tmp_path):
    def table(name, header, *rows):
        lines = [f"id,effectiveTime,active,{header}", *rows]
        write(f"Full/{name}_Full_INT.txt", *(x.replace(",", "\t") for x in lines), end="\r\n")

    long, full, synonym = "123456789012345678", "900000000000003001", "900000000000013009"
    table(
        "Terminology/sct2_Description",
        "moduleId,conceptId,languageCode,typeId,term",
        f"1,2020,1,m,{long},en,{full},Measuring eye pressure (procedure)",
        f"2,2020,1,m,{long},en,{synonym},Tonometry",
        f"3,2021,0,m,{long},en,{synonym},Withdrawn",
        f"3,2020,1,m,{long},en,{synonym},Withdrawn",
        f"4,2020,1,m,9,en,{synonym},Of a retired concept",
    )
    table("Terminology/sct2_Concept", "moduleId", f"{long},2020,1,m", "9,2020,0,m")
    link = f"1,2020,1,{long},386053000,116680003"
    table("Terminology/sct2_Relationship", "sourceId,destinationId,typeId", link)
    member = "a,2020,1,900000000000509007,2,900000000000548007"
    table(
        "Refset/Language/der2_cRefset_Language",
        "refsetId,referencedComponentId,acceptabilityId",
        member,
    )
    facts = (f"SNOMED:{long}", "Tonometry", "test")
    assert entries(tmp_path) == [("Measuring eye pressure", *facts), ("Tonometry", *facts)]


def test_omop_prefers_standard_concepts(write):
    path = write("CONCEPT.csv", *CONCEPT)
    header = "concept_id\tconcept_synonym_name\tlanguage_concept_id"
    write("CONCEPT_SYNONYM.csv", header, "2\tGouty arthritis\t4180186", "2\tGota\t4182511")
    assert terms(path) == ['"Urate', "Gout", "Gout", "Gouty arthritis"]
    assert clinterm.lookup("gout", lexicons=path)["code"][:2] == ["OMOP:2", "OMOP:1"]
    assert entries(path, vocabularies=["LOINC"]) == [('"Urate', "OMOP:3", '"Urate', "test")]


def test_lragr_teaches_an_inflection(write):
    words = write("words.txt", "left pterion")
    forms = write("LRAGR", "E1|pteria|noun|count(thr_plur)|pterion|pterion|")
    assert terms(words) == ["left pterion"]
    assert terms(words, forms) == ["left pteria", "left pterion"]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("MRCONSO.RRF", [*MRCONSO[:2], "C03|ENG|short|"]),
        ("CONCEPT.csv", [*CONCEPT[:2], "5\tshort"]),
        ("a.csv", [*TABLE[:2], "gout,problem,1,often"]),
        ("a.obo", ["[Term]", "id: A:1", "synonym: unquoted EXACT"]),
        ("CTD_diseases.tsv", [*MEDIC[:2], "Gout"]),
        ("desc.xml", [*MESH[:2], "</Wrong>"]),
    ],
)
def test_a_malformed_row_is_named_by_its_line(write, name, lines, tmp_path, capsys):
    output = tmp_path / "out.lexicon"
    assert main(["lexicon", "build", str(write(name, *lines)), "-o", str(output)]) == 1
    assert f"{name}: line 3 " in capsys.readouterr().err
    assert not output.exists()


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("a.txt", [], "no terms"),
        ("a.csv", ["x,y", "1,2"], "no column named term"),
        ("a.lexicon", ["<!DOCTYPE html><p>Not found"], "web page"),
    ],
)
def test_what_is_no_vocabulary_is_refused(write, name, lines, message):
    with pytest.raises(ClintermError, match=message):
        terms(write(name, *lines))


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        *(("MRCONSO.RRF", MRCONSO), ("a.obo", OBO), ("desc.xml", MESH), ("a.csv", TABLE)),
        *(("CTD_diseases.tsv", MEDIC), ("CTD_diseases.csv", MEDIC), ("CONCEPT.csv", CONCEPT)),
    ],
)
def test_damaged_sources_give_a_lexicon_or_a_clear_error(write, name, lines):
    choose, path = random.Random(2), write(name, *lines)
    sound = path.read_bytes()
    for _ in range(25):
        data = bytearray(sound)
        for _ in range(choose.randint(1, 4)):
            at = choose.randrange(len(data))
            data[at : at + choose.randint(0, 6)] = choose.choice(
                [b"", b"\n", b"\t", b'"', b"\xff\0"]
            )
        path.write_bytes(data)
        with suppress(ClintermError):
            assert len(clinterm.build_lexicon(path)) > 0
