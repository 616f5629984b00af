import json
import logging
import random

import pytest

import clinterm
from clinterm import ClintermError, Document, Span, UsageError


def marked(document):
    return [(document.text[span.start : span.end], span.label) for span in document.spans]


def test_brat_attributes_codes_and_events(put, tmp_path):
    put("a.txt", "No left or right ptosis. Possible gout.")
    put(
        "a.ann",
        "A1\tPOLARITY E1 NEG\nE1\tSign:T1 \nT1\tSign 3 7;17 23\tleft ptosis\n"
        "T2\tSign 34 38\tgout\nA2\tSpeculation T2\nN1\tReference T2 HP:HP:12\tGout\n"
        "R1\tCAUSE Arg1:T1 Arg2:T2\t\n*\tOR T1 T2\n#1\tAnnotatorNotes T1\tcheck\n",
    )
    (document,) = clinterm.read(tmp_path)
    assert document.id == "a"
    assert document.spans == [
        Span(3, 23, "Sign", "absent", fragments=[(3, 7), (17, 23)]),
        Span(34, 38, "Sign", "possible", code="HP:HP:12", name="Gout"),
    ]
    assert document.extra is None  # its notes could hold identifiers


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("offsets", ["13 17", "14 18"])
def test_brat_counts_line_ends_either_way(put, caplog, ending, offsets):
    put("a.txt", f"No pain.{ending}Has gout.")
    (document,) = clinterm.read(put("a.ann", f"T1\tproblem {offsets}\tgout{ending}"))
    assert marked(document) == [("gout", "problem")]
    assert not caplog.text


def test_wrong_offsets_are_named_and_never_trusted(put, tmp_path, caplog):
    for name, line in [("near", "5 9\tgout"), ("far", "0 3\tasthma")]:
        put(f"{name}.txt", "Has gout today.")
        put(f"{name}.ann", f"T1\tx 9 14\ttoday\nT2\tx {line}\n")
    far, near = clinterm.read(tmp_path)
    assert marked(near) == [("today", "x"), ("gout", "x")]
    assert "near.ann, line 2" in caplog.text
    assert "far.ann: line 2" in caplog.text
    assert marked(far) == [("today", "x")]
    assert "asthma" not in caplog.text


def test_i2b2_in_the_layout_of_its_corpus(put, tmp_path):
    put("txt/r1.txt", 'Title\n\nHer  "Dry" eye and a cough .\n')
    eye, cough = 'c=""dry" eye" 3:1 3:2||t="problem"', 'c="a cough" 3:4 3:5||t="problem"'
    put("concept/r1.con", f"{cough}\n{eye}\n{cough}\n")
    put("ast/r1.ast", f'{eye}||a="associated_with_someone_else"\n{cough}||a="conditional"\n')
    for source in (tmp_path, tmp_path / "concept" / "r1.con", tmp_path / "concept"):
        (document,) = clinterm.read(source)
        assert marked(document) == [('"Dry" eye', "problem"), ("a cough", "problem")]
        assert [span.assertion for span in document.spans] == ["family", "present"]


@pytest.mark.parametrize("name", ["a.tsv", "a.bio", "a.conll", "a.txt"])
@pytest.mark.parametrize(
    "tags",
    ["B-a-b I-a-b B-a-b O", "I-a-b I-a-b B-a-b O", "B-a-b E-a-b S-a-b O", "B-a-b L-a-b U-a-b O"],
)
def test_conll_schemes(put, name, tags):
    rows = "\n".join(
        f"{x} NN {tag}" for x, tag in zip(["dry", "eye", "#", "."], tags.split(), strict=True)
    )
    documents = clinterm.read(put(name, f"{rows}\n\n{rows}"))
    assert [each.id for each in documents] == ["1", "2"]
    assert marked(documents[1]) == [("dry eye", "a-b"), ("#", "a-b")]


def test_conll_keeps_its_tokens_documents_and_columns(put, tmp_path):
    text = "-DOCSTART- (x1)\tO\n\nIL-2\tNN\tB-gene\nrose.\tVB\tO\n\nYes\tUH\tO\n\n"
    clinterm.convert(put("a.conll", text), tmp_path / "b.jsonl")
    clinterm.convert(tmp_path / "b.jsonl", tmp_path / "c.conll")
    assert (tmp_path / "c.conll").read_text() == text


@pytest.mark.parametrize("text", ["Blood group O", "Vitamin B\nHepatitis B\n", "{x} ptosis"])
def test_a_short_note_is_no_corpus(put, text):
    assert clinterm.read(put("a.txt", text))[0].text == text


PUBTATOR = (
    "7|t|Gout | a review\n7|a|Colchicine helps.\n7\t0\t4\tGout\tDisease\t D006073+OMIM:1\n"
    "7\t16\t26\tColchicine\tChemical\t-1\n7\tCID\tD003078\tD006073\n\n"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_pubtator_in_a_txt_file(put, encoding):
    (document,) = clinterm.read(put("a.txt", PUBTATOR.replace("\n", "\r\n").encode(encoding)))
    assert marked(document) == [("Gout", "Disease"), ("Colchicine", "Chemical")]
    assert [span.code for span in document.spans] == ["MESH:D006073|OMIM:1", None]


def test_relations_survive_a_trip_through_jsonl(put, tmp_path):
    clinterm.convert(put("a.txt", PUBTATOR * 2), tmp_path / "b.jsonl")
    clinterm.convert(tmp_path / "b.jsonl", tmp_path / "c.pubtator")
    assert (tmp_path / "c.pubtator").read_text() == PUBTATOR * 2
    lines = "T4\ta 0 3\tDry\nT9\tb 4 7\teye\nR1\tOf Arg1:T4 Arg2:T9\t\n#1\tNote R1\tsee T2\n"
    put("in/a.txt", "Dry eye")
    clinterm.convert(put("in/a.ann", lines), tmp_path / "d.jsonl")
    clinterm.convert(tmp_path / "d.jsonl", tmp_path / "out", format="brat")
    assert (tmp_path / "out" / "a.ann").read_text() == lines
    clinterm.convert(tmp_path / "d.jsonl", tmp_path / "out", format="brat", labels=["b="])
    assert (tmp_path / "out" / "a.ann").read_text() == "T4\ta 0 3\tDry\n"


def test_bioc_passages_gaps_and_locations(put, tmp_path):
    source = put(
        "a.xml",
        """<?xml version="1.0"?><!DOCTYPE collection SYSTEM "BioC.dtd"><collection><document>
        <id>9</id><passage><infon key="type">title</infon><offset>0</offset><text>Gout</text>
        </passage><passage><offset>10</offset><text>left and right knee</text><annotation id="3">
        <infon key="type">site</infon><infon key="MESH">D007717</infon><text>left knee</text>
        <location offset="10" length="4"/><location offset="25" length="4"/></annotation>
        <relation id="R"><node refid="3" role="x"/></relation></passage></document></collection>""",
    )
    (document,) = clinterm.read(source)
    assert document.spans == [
        Span(10, 29, "site", code="MESH:D007717", fragments=[(10, 14), (25, 29)])
    ]
    clinterm.convert(source, tmp_path / "b.json")
    (record,) = json.loads((tmp_path / "b.json").read_text())["documents"]
    assert [(x["offset"], x["text"]) for x in record["passages"]] == [
        (0, "Gout"),
        (10, "left and right knee"),
    ]
    assert record["relations"] == [{"id": "R", "nodes": [{"refid": "3", "role": "x"}]}]
    assert clinterm.read(tmp_path / "b.json") == [document]


def test_biocreative_offsets_skip_white_space(put):
    put("GENE.eval", "S1|5 17|protein kinase\n")
    (document,) = clinterm.read(put("test.in", "S1 It is a protein kinase.\n"))
    assert marked(document) == [("protein kinase", "GENE")]


def test_labels_are_renamed_merged_dropped_and_masked():
    given = Document(
        "1", "abcde", [Span(n, n + 1, x) for n, x in enumerate(["A", "B", "C", "D", "Z,B"])]
    )
    (document,) = clinterm.read(given, labels=["A,B=problem", "C=?", "*="])
    assert marked(document) == [("a", "problem"), ("b", "problem"), ("c", "?"), ("e", "problem")]
    assert len(given.spans) == 5
    with pytest.raises(UsageError, match="OLD=NEW"):
        clinterm.read(given, labels=["A"])


def test_odd_spans_are_counted(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    spans = [
        Span(0, 11, "a"),
        Span(4, 7, "b"),
        Span(0, 11, "c", fragments=[(0, 3), (8, 11)]),
        Span(12, 14, "d"),
    ]
    clinterm.convert(Document("1", "dry eye now CKD3", spans), tmp_path / "a.conll")
    assert "Of 4 spans read, 2 overlap another, 1 are discontinuous, 1 cut a word" in caplog.text
    assert "overlapping or empty spans (2)" in caplog.text
    assert marked(clinterm.read(tmp_path / "a.conll")[0]) == [("dry eye now", "a"), ("CK", "d")]


@pytest.mark.parametrize(
    ("name", "text"), [("a.conll", "dry\tB-x\neye\n"), ("a.xml", "<collection>\n<a></b>")]
)
def test_a_malformed_corpus_stops_the_job_at_its_line(put, name, text):
    with pytest.raises(ClintermError, match=f"{name}: line 2"):
        clinterm.read(put(name, text))


def random_documents(seed):
    rng = random.Random(seed)
    words = ["renal", "Failure", "6/9", "naïve", "😀x", '"dry"', "a|b", "<&>", "HTN/CKD", "pain"]
    for name in ["a1", "x/y.docx", "../up", "50%25", "con", "README"]:
        text, edges = "", []
        for word in rng.choices(words, k=12):
            edges.append((len(text), len(text) + len(word)))
            text += word + rng.choice([" ", " ", ", ", "\n", "\r\n", "\t", ".\n\n"])
        spans = [
            Span(edges[at][0], edges[at + rng.randrange(2)][1], rng.choice(["problem", "test"]))
            for at in sorted(rng.sample(range(0, 12, 2), 3))
        ]
        spans[0].assertion, spans[0].code, spans[0].name = "absent", "MESH:D1|42", "Renal failure"
        spans[1].section, spans[1].confidence, spans[1].historical = "past history", 0.25, False
        yield Document(name, text, spans)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "format", ["jsonl", "brat", "bioc", "bioc-json", "i2b2", "pubtator", "conll"]
)
def test_round_trip(tmp_path, format, seed):
    views = {
        "i2b2": lambda x: (x.text, [(s.start, s.end, s.label, s.assertion) for s in x.spans]),
        "pubtator": lambda x: (
            x.text.split(),
            [(s.start, s.end, s.label, s.code) for s in x.spans],
        ),
        "conll": lambda x: [("".join(text.split()), label) for text, label in marked(x)],
    }
    view = views.get(format, lambda x: x)
    documents = list(random_documents(seed))
    clinterm.convert(documents, tmp_path / "out", format=format)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    back = clinterm.read(tmp_path / "out")
    assert {x.id: view(x) for x in back} == {x.id: view(x) for x in documents}


def test_a_span_over_a_line_break_is_two_brat_fragments(tmp_path):
    clinterm.convert(Document("a", "renal\nfailure", [Span(0, 13, "p")]), tmp_path, format="brat")
    assert (tmp_path / "a.ann").read_text() == "T1\tp 0 5;6 13\trenal failure\n"


@pytest.mark.parametrize(
    ("corpus", "documents", "spans"),
    [
        ("chia/chia_without_scope.zip", 2000, 44616),
        ("maccrobat", 160, 20561),
        ("mtsamples", 803, 1097),
        ("ncbi-disease", 793, 6892),
        ("bc5cdr", 1500, 28785),
        ("bc2gm/test", 5000, 6331),
        ("medmentions", 1757, 133496),
    ],
)
def test_public_corpora_load(data, corpus, documents, spans):
    found = clinterm.read(data / "concepts" / corpus)
    assert not any(each.error for each in found)
    assert (len(found), sum(len(each.spans) for each in found)) == (documents, spans)
