import stat
import sys
from dataclasses import replace

import pytest

import clinterm
from clinterm import Document, Span, UsageError
from clinterm.cli import main
from clinterm.formats.tagged import Tagged
from clinterm.study.selection import Selector, word_usage
from clinterm.study.strategies import STRATEGIES


def pool(*documents):
    listed = [Document("", each) if isinstance(each, str) else each for each in documents]
    return Selector([word_usage(Tagged.from_documents(listed))])


def test_vocabulary_prefers_new_words_and_length_many():
    texts = "pterygium chalazion hyphaema", "pterygium chalazion hyphaema again", "ptosis keratitis"
    documents = pool(*texts, "it is as it was, and so it will be")
    assert documents.choose(2, by="vocabulary") == [1, 2]
    assert documents.choose(2, by="length") == [3, 1]
    assert documents.choose(1, done=[0], by="vocabulary") == [2]


def test_uncertainty_prefers_what_the_model_doubts():
    marked = [
        Document("", word, [Span(0, len(word), "problem", confidence=confidence)])
        for word, confidence in (("pterygium", 0.99), ("chalazion", 0.4), ("hyphaema", None))
    ]
    assert pool(*marked).choose(3, by="uncertainty") == [1, 0, 2]


@pytest.mark.parametrize("by", STRATEGIES)
def test_copies_and_empty_documents_are_left_out(by):
    documents = pool("Ptosis, 3 mm.", "", "ptosis 4 mm", "*** 12", "Uveitis.", "Uveitis", "Gout")
    assert sorted(documents.choose(9, done=[4], by=by)) == [0, 6]
    assert Selector([]).choose(3, by=by) == []


def test_batches_do_not_change_the_choice(letters):
    whole = Selector([word_usage(Tagged.from_documents(letters))])
    parts = Selector(
        word_usage(Tagged.from_documents(letters[at : at + 3])) for at in range(0, 16, 3)
    )
    assert whole.choose(8) == parts.choose(8)


def test_the_command_writes_masked_documents_with_mentions(examples, tmp_path):
    first, second = tmp_path / "first.jsonl", tmp_path / "second"
    assert main(["select", str(examples), "-n", "5", "-o", str(first)]) == 0
    originals = {each.id: each.text for each in clinterm.read(examples)}
    chosen = clinterm.read(first)
    assert len(chosen) == 5
    assert all(d.spans and "**" in d.text and len(d.text) == len(originals[d.id]) for d in chosen)
    assert sys.platform == "win32" or stat.S_IMODE(first.stat().st_mode) == 0o600
    command = ["select", str(examples), "-n", "40", "--annotated", str(first), "-o"]
    assert main([*command, str(second)]) == 0
    assert len(list(second.glob("*.ann"))) == 35
    assert {each.id for each in clinterm.read(second) + chosen} == set(originals)
    assert main([*command, str(first)]) == 2


def test_a_given_model_makes_the_mentions(clinics):
    model = clinterm.train(clinics["eye"], labels=["*=thing"])
    plain = [replace(each, spans=[]) for each in clinics["eye"]]
    chosen = clinterm.select(plain, n=2, models=model)
    assert {span.label for each in chosen for span in each.spans} == {"thing"}


@pytest.mark.parametrize("wrong", [{"n": 0}, {"n": 1, "by": "luck"}])
def test_wrong_usage(wrong):
    with pytest.raises(UsageError):
        clinterm.select("Gout.", **wrong)
