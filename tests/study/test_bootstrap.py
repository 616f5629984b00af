import pytest

import clinterm
from clinterm import ClintermError, Document, Span
from clinterm.cli import main
from clinterm.lexicon.building import build
from clinterm.lexicon.entries import Entry
from clinterm.study.bootstrap import labelled, look_up
from clinterm.text.corpus import Corpus


def found(documents):
    return {(d.text[s.start : s.end], s.label) for d in documents for s in d.spans}


def tagged(model, text):
    corpus = Corpus([text])
    return found(corpus.annotated(clinterm.load_model(model).find(corpus)))


@pytest.fixture
def texts(clinics):
    return [each.text for documents in clinics.values() for each in documents]


def test_the_tagger_finds_what_the_lexicon_lacks(texts, tmp_path, capsys):
    notes, terms, model = tmp_path / "notes.jsonl", tmp_path / "terms.csv", tmp_path / "model"
    clinterm.convert(texts, notes)
    problems = "glaucoma,cataract,dry eye,asthma,pneumonia,pleural effusion,psoriasis,eczema,acne"
    drugs = "timolol,salbutamol,amoxicillin,emollient"
    lines = [f"{t},{n}" for ts, n in ((problems, "P"), (drugs, "T")) for t in ts.split(",")]
    terms.write_text("\n".join(["term,label", *lines]))
    for given in ([str(notes)], ["--unlabelled", str(notes)]):
        assert (
            main(["train", *given, "--lexicon", str(terms), "--label", "T=drug", "-o", str(model)])
            == 0
        )
        assert "the lexicons will label them" in capsys.readouterr().err
        text = "She has a history of uveitis for 9 days. We started latanoprost today."
        assert tagged(model, text) == {("uveitis", "P"), ("latanoprost", "drug")}


def test_a_reviewed_list_without_labels_gives_one_label(texts, tmp_path):
    terms = tmp_path / "terms.csv"
    terms.write_text("rank,term,accepted\n1,glaucoma,true\n2,asthma,true\n3,history,false\n")
    model = clinterm.train(texts, lexicons=[terms])
    assert model.labels == ("term",)
    assert tagged(model, "She has a history of asthma.") == {("asthma", "term")}


def test_an_entry_without_a_label_is_unknown_unless_its_type_says_that_it_is_nothing():
    entries = [Entry("gout", label="problem"), Entry("toe", type="anatomy"), Entry("colchicine")]
    corpus = Corpus(["Gout of the toe: colchicine."])
    assert look_up(corpus, [build([entries])]).label_names() == ["problem", "", "?"]


def test_abbreviations_follow_their_long_forms_and_masked_text_stays_unknown():
    lexicon = build(
        [[Entry("atrial fibrillation", label="problem"), Entry("gout", label="problem")]]
    )
    documents = [
        Document("1", "She has atrial fibrillation (AF). The AF is slow."),
        Document("2", "Her father had gout.", [Span(0, 19, "?")]),
    ]
    first, second = labelled(documents, [lexicon])
    assert [first.text[s.start : s.end] for s in first.spans] == ["atrial fibrillation", "AF", "AF"]
    assert found([second]) == {("Her father had gout", "?")}


def test_what_cannot_be_bootstrapped_is_refused(texts):
    with pytest.raises(ClintermError, match="give `lexicons=`"):
        clinterm.train(texts)
    with pytest.raises(ClintermError, match="not found in the documents"):
        labelled([Document("1", texts[0])], [build([[Entry("scurvy")]])])
    with pytest.raises(ClintermError, match="no documents"):
        clinterm.train()
