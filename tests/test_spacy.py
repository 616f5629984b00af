import pytest

spacy = pytest.importorskip("spacy", reason="the spacy extra is not installed")


@pytest.fixture(scope="module")
def nlp():
    import clinterm.spacy  # noqa: F401 (an editable install may lack the entry point)

    pipeline = spacy.blank("en")
    ruler = pipeline.add_pipe("entity_ruler")
    ruler.add_patterns([{"label": "OTHER", "pattern": word} for word in ("Tuesday", "glaucoma")])
    pipeline.add_pipe("clinterm")
    return pipeline


def test_it_fills_ents_and_spans(nlp):
    doc = nlp("She has glaucoma 😀.\r\nNo diplopia on Tuesday.")
    assert [(ent.text, ent.label_) for ent in doc.ents] == [
        ("glaucoma", "problem"),
        ("diplopia", "problem"),
        ("Tuesday", "OTHER"),
    ]
    assert [(span.kb_id_, span._.assertion) for span in doc.spans["clinterm"]] == [
        ("MESH:D005901", "present"),
        ("MESH:D004172", "absent"),
    ]


def test_batches_give_what_single_texts_do(nlp):
    texts = ["Started aspirin.", "", "Known HTN/CKD."]
    assert [str(doc.ents) for doc in nlp.pipe(texts)] == [str(nlp(text).ents) for text in texts]
