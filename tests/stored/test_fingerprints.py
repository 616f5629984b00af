"""A stored model gives the answers that it always gave, or refuses to load."""

import json
from pathlib import Path

import pytest

import clinterm
from clinterm.base import archive
from clinterm.lexicon import builtin
from clinterm.lexicon.frozen import compiled, names
from clinterm.privacy.marginals import identifier_model
from clinterm.tagging import fingerprints

STORED = Path(__file__).parent / "format-1"
VOTE = STORED / "vote.model"


@pytest.mark.parametrize("source", fingerprints.RELEASED)
def test_what_features_read_is_as_released(source):
    """If this fails, undo the change: every model that users have stored would refuse to load."""
    assert fingerprints.installed(source) == fingerprints.RELEASED[source]


def test_the_feature_lexicon_compiles_as_released_and_a_lost_name_shows(tmp_path, monkeypatch):
    """The cached copy would hide a change to the code that compiles it."""

    def compiled_from(sources, name):
        monkeypatch.setattr(names, "sources", lambda: sources)
        compiled.compile_to(tmp_path / name)
        return compiled.FeatureLexicon(tmp_path / name).fingerprint

    sources = names.sources()
    assert compiled_from(sources, "all") == fingerprints.RELEASED[fingerprints.FEATURE_LEXICON]
    assert compiled_from([sources[0][:9]], "some") != compiled_from([sources[0][:3]], "fewer")


def test_a_released_model_gives_its_released_answers(monkeypatch):
    """answers.json holds what clinterm 0.1.0 found, confidences included."""
    monkeypatch.setattr(builtin, "cached", None)  # the built-in lexicon has no part in them
    builtin.builtin.cache_clear()
    model = clinterm.load_model(VOTE)
    for text, expected in json.loads((STORED / "answers.json").read_text("utf-8")).items():
        spans = model.tag(text)
        assert [[s.start, s.end, s.label] for s in spans] == [row[:3] for row in expected]
        assert [s.confidence for s in spans] == pytest.approx([r[3] for r in expected], abs=0.0015)


def test_a_model_with_no_fingerprints_gains_the_released_ones(tmp_path):
    assert "fingerprints" not in archive.load(VOTE, "model", 1)[0]
    clinterm.load_model(VOTE).save(tmp_path / "again")
    assert archive.load(tmp_path / "again", "model", 1)[0]["fingerprints"] == fingerprints.RELEASED


def change(monkeypatch, changed):
    real = fingerprints.installed
    monkeypatch.setattr(fingerprints, "installed", lambda s: "other" if s == changed else real(s))


@pytest.mark.parametrize("source", sorted({*fingerprints.RELEASED} - {fingerprints.WORD_CLASSES}))
def test_a_changed_source_is_refused_by_name(source, monkeypatch):
    change(monkeypatch, source)
    with pytest.raises(clinterm.ClintermError, match=f"trained with another {source}"):
        clinterm.load_model(VOTE)
    assert clinterm.load_model(STORED / "dictionary.model").tag("Start latanoprost.")


def test_only_a_model_that_reads_a_source_minds_its_change(monkeypatch):
    change(monkeypatch, fingerprints.WORD_CLASSES)
    assert clinterm.load_model(VOTE).tag("Start latanoprost tonight.")
    with pytest.raises(clinterm.ClintermError, match="another table of word classes"):
        identifier_model.__wrapped__()


def test_a_new_model_records_what_is_installed(tmp_path, monkeypatch):
    documents = [clinterm.Document("1", "She has gout.", [clinterm.Span(8, 12, "problem")])]
    with monkeypatch.context() as patch:
        change(patch, fingerprints.FEATURE_LEXICON)
        clinterm.train(documents, tmp_path / "model", epochs=1)
        assert clinterm.load_model(tmp_path / "model").labels == ("problem",)
    with pytest.raises(clinterm.ClintermError, match="another feature lexicon"):
        clinterm.load_model(tmp_path / "model")
