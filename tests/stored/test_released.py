"""Files that a release stored keep opening. Never rewrite them: add a folder for a new format."""

import shutil
from pathlib import Path

import pytest

import clinterm
from clinterm.store.folder import Store

STORED = Path(__file__).parent / "format-1"


@pytest.mark.parametrize("model", ["vote.model", "dictionary.model"])
def test_models_and_lexicons(model):
    texts = ["She has macular oedema.", "Start latanoprost tonight."]
    found = clinterm.tag(texts, models=STORED / model, lexicons=STORED / "eye.lexicon")
    assert [(row["text"], row["label"], row["code"]) for row in found] == [
        ("macular oedema", "problem", "EYE:1"),
        ("latanoprost", "treatment", "EYE:2"),
    ]


def test_weights(examples):
    tuned = clinterm.mine(examples, method="paper", weights=STORED / "weights.json")
    row = next(iter(tuned))
    expected = 0.5 * row["prefixspan"] + 0.3 * row["cvalue"] + 0.2 * row["textrank"]
    assert row["score"] == pytest.approx(expected, abs=1e-3)


def test_review_store(tmp_path):
    shutil.copytree(STORED / "review", tmp_path / "review")
    store = Store(tmp_path)
    assert store.votes() == [("glaucoma", "Ann", True)]
    assert store.marks().hide("a quillon") == "a *******"
    [correction] = store.work().finished()
    assert "diplopia" in [correction.text[span.start : span.end] for span in correction.spans]
    assert "glaucoma" in store.ranking().terms
    assert [len(batch.documents) for batch in store.batches()] == [1]
