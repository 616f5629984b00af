"""What holds for every algorithm."""

import pickle
import re

import numpy as np
import pytest

import clinterm
from clinterm.tagging.settings import ALGORITHMS, RULES
from clinterm.text.corpus import Corpus

VARIANTS = [
    *({"algorithm": name} for name in ALGORITHMS),
    {"scheme": "bio"},
    {"per_label": True},
    {"window": (3, 0), "without": ["speech", "classes"]},
]


def name_of(options):
    return "-".join(f"{name}={value}" for name, value in options.items())


@pytest.fixture(scope="module", params=VARIANTS, ids=name_of)
def options(request):
    return {"epochs": 6, **request.param}


@pytest.fixture(scope="module")
def model(options, letters):
    return clinterm.train(letters[0], **options)


def readable(data):
    return set(re.findall(r"[a-z]{7,}", data.decode("latin-1").lower()))


def found(model, documents):
    corpus = Corpus(documents)
    return [document.spans for document in corpus.annotated(model.find(corpus))]


def test_it_learns(model, letters):
    seen, unseen = (clinterm.evaluate(part, model=model).scores for part in letters)
    assert seen["exact"]["micro"]["f1"] > 0.5
    assert unseen["overlap"]["micro"]["f1"] > 0.3


def test_spans_are_ordered_and_weighed(model, letters):
    spans = model.find(Corpus(letters[1]))
    assert (spans.starts < spans.ends).all()
    assert (spans.ends[:-1] <= spans.starts[1:]).all()
    assert set(spans.label_names()) == {"problem", "test", "treatment"}
    assert ((spans.confidences >= 0) & (spans.confidences <= 1)).all()
    assert len(np.unique(spans.confidences)) > 3


def test_a_document_is_tagged_the_same_alone(model, letters):
    together = found(model, letters[1])
    assert [found(model, [each])[0] for each in letters[1][:5]] == together[:5]


@pytest.mark.parametrize("texts", [[], [""], ["\n", "."]])
def test_nothing_to_tag(model, texts):
    assert len(model.find(Corpus(texts))) == 0


def test_it_survives_storing_and_pickling(model, letters, tmp_path):
    model.save(tmp_path / "model")
    expected = found(model, letters[1])
    assert found(clinterm.load_model(tmp_path / "model"), letters[1]) == expected
    assert found(pickle.loads(pickle.dumps(model)), letters[1]) == expected


def test_the_same_seed_gives_the_same_file_and_it_holds_no_words(model, options, letters, tmp_path):
    model.save(tmp_path / "first")
    clinterm.train(letters[0], tmp_path / "second", **options)
    stored = (tmp_path / "first").read_bytes()
    assert stored == (tmp_path / "second").read_bytes()
    one = clinterm.Document("", "a b c", [clinterm.Span(0, 1, name) for name in model.labels])
    clinterm.train([one], tmp_path / "bare", **options)
    words = readable(" ".join(each.text for each in letters[0]).encode())
    assert words & readable(stored) <= {*readable((tmp_path / "bare").read_bytes()), *RULES}


def test_a_tagger_tags_a_text():
    tagger, text = clinterm.load_model(), "She takes metformin for diabetes."
    found = [(text[span.start : span.end], span.label) for span in tagger.tag(text)]
    assert found == [("metformin", "treatment"), ("diabetes", "problem")]
    assert tagger.tag("") == []
    assert repr(tagger).startswith("<Tagger of problem, test, treatment; crf")
    with pytest.raises(clinterm.UsageError, match="one text"):
        tagger.tag([text])
