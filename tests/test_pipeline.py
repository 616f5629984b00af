import inspect
import itertools
import json
import pickle
import re

import pytest

import clinterm
from clinterm import Column, Pipeline, Span, UsageError
from clinterm.cli import main

NOTE = "No diplopia. Mrs Adeyemi has started timolol."


class Length:
    name = "length"
    columns = (Column("letters", int), Column("ends", list[str]))

    def __call__(self, batch):
        texts = batch["text"]
        return {"letters": [len(x) for x in texts], "ends": [[x[0], x[-1]] for x in texts]}


class Capitals:
    columns = (Column("initial"),)

    def tag(self, text):
        for found in re.finditer(r"[A-Z]\w{3,}", text):
            yield Span(*found.span(), "word", custom={"initial": found[0][0]})


def stage(name, columns, result):
    return type("Stage", (), {"name": name, "columns": columns, "__call__": result})()


@pytest.fixture(scope="module")
def nlp():
    return Pipeline()


def test_a_call_gives_a_masked_document_with_every_field(nlp):
    document = nlp(NOTE)
    assert "Adeyemi" not in document.text + repr(document)
    first = document.spans[0]
    assert (first.assertion, first.cue, first.link_score) == ("absent", "No", 1)
    assert "diplopia" in repr(document)
    assert pickle.loads(pickle.dumps(document)) == document


def test_a_string_is_never_a_path(nlp, tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("Has gout.")
    assert len(nlp(str(path)).text) == len(str(path))
    assert [len(x.text) for x in nlp.pipe(["missing.csv"])] == [len("missing.csv")]
    with pytest.raises(UsageError):
        nlp(path)


def test_pipe_is_lazy_and_agrees_with_calls(nlp):
    texts = [NOTE, "", "Known asthma."]
    numbers = itertools.count()
    documents = list(itertools.islice(nlp.pipe(texts[n % 3] for n in numbers), 9))
    assert next(numbers) < 100
    assert [x.spans for x in documents] == [nlp(text).spans for text in texts] * 3


def test_stages_can_be_left_out_or_replaced():
    assert "link" not in Pipeline(exclude=["link"]).stages
    assert list(Pipeline(context=False).stages) == ["link"]
    local = stage("link", [Column("code")], lambda _, batch: {"code": ["X1"] * len(batch)})
    assert {span.code for span in Pipeline(stages=[local])(NOTE).spans} == {"X1"}
    with pytest.raises(UsageError, match="no stage 'lnik'"):
        Pipeline(exclude=["lnik"])


@pytest.mark.parametrize(
    ("column", "result"),
    [
        (Column("text"), None),
        (Column("code", int), None),
        (Column("when", complex), None),
        (Column("a"), {"b": [1, 2]}),
        (Column("a"), {"a": []}),
    ],
)
def test_a_stage_that_breaks_the_protocol_is_refused(column, result):
    with pytest.raises(UsageError):
        Pipeline(stages=[stage("bad", [column], lambda *_: result)])(NOTE)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx", "jsonl"])
def test_one_declaration_reaches_every_table(tmp_path, suffix):
    import pandas

    path = tmp_path / f"out.{suffix}"
    clinterm.tag_to_file(NOTE, path, stages=[Length()])
    if suffix == "jsonl":
        first = json.loads(path.read_text())["spans"][0]
        assert (first["letters"], first["ends"]) == (8, ["d", "a"])
        return
    readers = {"csv": pandas.read_csv, "parquet": pandas.read_parquet}
    table = (
        readers[suffix](path) if suffix in readers else pandas.read_excel(path, engine="calamine")
    )
    assert (table["letters"][0], table["ends"][0]) == (8, "d|a")


def test_one_declaration_reaches_spacy():
    spacy = pytest.importorskip("spacy", reason="the spacy extra is not installed")
    import clinterm.spacy  # noqa: F401

    spacy.registry.misc.register("length_stages", func=lambda: [Length()])
    nlp = spacy.blank("en")
    nlp.add_pipe("clinterm", config={"options": {"stages": {"@misc": "length_stages"}}})
    first = nlp(NOTE).ents[0]
    assert (first._.letters, first._.cue) == (8, "No")


def test_a_stage_runs_on_workers_and_reaches_the_store(tmp_path, monkeypatch):
    from clinterm.store.folder import Store

    monkeypatch.setattr("clinterm.formats.inputs.BATCH_CHARACTERS", 1)
    sized = stage("size", [Column("size", int)], lambda _, b: {"size": list(map(len, b["text"]))})
    clinterm.run(["No cough.", "Has asthma."], tmp_path, stages=[sized], workers=2)
    assert [x.to_documents()[0].spans[0].size for x in Store(tmp_path).batches()] == [5, 6]


def test_a_users_tagger_sees_masked_text_and_keeps_its_columns():
    mentions = clinterm.tag("Mrs Adeyemi takes Coumadin.", models=[Capitals()])
    assert [(x["text"], x["initial"], x["assertion"]) for x in mentions] == [
        ("Coumadin", "C", "present")
    ]


def test_convert_keeps_every_built_in_field(tmp_path):
    tagged = clinterm.tag(NOTE)
    tagged.save(tmp_path / "a.jsonl")
    clinterm.convert(tmp_path / "a.jsonl", tmp_path / "brat", format="brat")
    spans = clinterm.read(tmp_path / "brat")[0].spans
    assert spans[0].cue == "No"
    expected = [{k: v for k, v in x.filled().items() if v != []} for x in tagged.documents[0].spans]
    assert [span.filled() for span in spans] == expected


def test_mentions_index_as_a_list_does():
    mentions = clinterm.tag(NOTE)
    assert (mentions[0]["text"], mentions[-1]["text"]) == ("diplopia", "timolol")
    assert len(mentions[1:]) == len(mentions) - 1
    with pytest.raises(IndexError):
        mentions[len(mentions)]


def test_an_option_that_a_verb_does_not_take_is_an_error():
    with pytest.raises(UsageError, match=r"tag\(\) has no option 'method'"):
        clinterm.tag(NOTE, method="nonsense")
    with pytest.raises(TypeError, match="Did you mean lexicons"):
        Pipeline(lexicon="x")


def test_errors_name_keywords_in_the_api_and_flags_in_the_command(tmp_path, capsys):
    path = tmp_path / "a.csv"
    path.write_text("a,b\n1,2\n")
    with pytest.raises(UsageError, match="`text_column=`"):
        clinterm.read(path)
    assert main(["convert", str(path), "-o", "-"]) == 2
    assert "--text-column" in capsys.readouterr().err


def test_every_parameter_of_a_public_function_is_documented():
    public = [getattr(clinterm, name) for name in clinterm.__all__]
    functions = [*filter(inspect.isfunction, public), Pipeline.__call__, Pipeline.pipe]
    assert len(functions) > 15
    for function in functions:
        for name in inspect.signature(function).parameters.keys() - {"self", "options"}:
            assert f"    {name}: " in function.__doc__, (function, name)
    assert "link_threshold: " in clinterm.tag.__doc__


def test_a_mention_that_a_name_splits_keeps_its_longer_part():
    from clinterm.pipeline.detection import _clear_of_identifiers
    from clinterm.pipeline.process import Prepared
    from clinterm.privacy.policy import Policy
    from clinterm.text.corpus import Corpus
    from clinterm.text.spans import Spans

    name, whole = Spans.of([2], [7], [0], ["NAME"]), Spans.of([0], [12], [0], ["problem"])
    cut, _ = _clear_of_identifiers(Prepared(Corpus(["a Brill cyst"]), name, Policy(True)), whole)
    assert (cut.starts.tolist(), cut.ends.tolist()) == ([8], [12])


def test_given_fields_that_quote_an_identifier_are_not_kept():
    text = "Mrs Wenna Treloar, MRN 5530917, has gout."
    value = {"start": 23, "end": 30, "text": "5530917", "value": 5530917}
    spans = [
        Span(4, 17, "problem", concept="wenna treloar"),
        Span(19, 22, "test", values=[value]),
        Span(36, 40, "problem", concept="gouty arthritis", cue="Treloar"),
    ]
    nlp = clinterm.Pipeline(keep_spans=True, link=False, context=False)
    tagged = nlp(clinterm.Document("a", text, spans))
    assert not any(word in repr(tagged).lower() for word in ("treloar", "5530917"))
    assert [span.concept for span in tagged.spans] == [None, None, "gouty arthritis"]
