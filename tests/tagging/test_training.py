import json
import random

import pytest

import clinterm
from clinterm import ClintermError, Document, Span, UsageError
from clinterm.base import archive
from clinterm.cli import main
from clinterm.tagging import storage
from clinterm.tagging.classes import learn_classes
from clinterm.text.corpus import Corpus


def marked(text, label="x"):
    """A document from a text with its spans in square brackets."""
    spans, plain = [], ""
    for number, piece in enumerate(text.replace("]", "[").split("[")):
        if number % 2:
            spans.append(Span(len(plain), len(plain) + len(piece), label))
        plain += piece
    return Document(text, plain, spans)


def phrases(model, text):
    corpus = Corpus([text])
    spans = model.find(corpus)
    return corpus.slices(spans.starts, spans.ends)


def test_mentions_joined_by_a_slash_are_two():
    model = clinterm.train([marked("Known [AF]/[COPD] now."), marked("Has [CKD]/[AF].")])
    assert phrases(model, "Known COPD/AF now.") == ["COPD", "AF"]


def test_odd_spans_are_counted(caplog):
    spans = [Span(0, 3, "x"), Span(7, 18, "x"), Span(13, 18, "x"), Span(6, 7, "x")]
    clinterm.train([Document("a", "HbA1cs chest pains", spans)])
    assert "1 of 4 spans cut a token" in caplog.text
    assert "1 of 4 spans overlap another" in caplog.text
    assert "1 of 4 spans hold no token" in caplog.text


def test_unknown_text_is_not_negative():
    known = [marked("She has [gout] today.")]
    masked = [marked("She has [gout] today.", "?")] * 9
    assert phrases(clinterm.train(known + masked), "She has gout today.") == ["gout"]
    assert not phrases(clinterm.train(known + ["She has gout today."] * 9), "She has gout today.")


def test_the_baseline_ignores_case_symbols_and_articles():
    model = clinterm.train([marked("For [a chest x-ray] and [pain].")], algorithm="dictionary")
    assert phrases(model, "The CHEST X RAY shows pains") == ["CHEST X RAY"]


def test_a_model_holds_its_lexicon(tmp_path):
    rng = random.Random(0)
    words = ["".join(rng.choices("bcdfgaeiou", k=8)) for _ in range(400)]
    (tmp_path / "names.txt").write_text("\n".join(words[::2]))
    texts = [f"See [{w}] now." if n % 2 == 0 else f"See {w} now." for n, w in enumerate(words)]
    clinterm.train(map(marked, texts[:300]), tmp_path / "m", lexicons=[tmp_path / "names.txt"])
    (tmp_path / "names.txt").unlink()
    scores = clinterm.evaluate(map(marked, texts[300:]), model=tmp_path / "m").scores
    assert scores["exact"]["micro"]["f1"] > 0.95


def test_word_classes_group_words_that_keep_the_same_company():
    rng = random.Random(0)
    groups = [[f"{stem}{a}{b}" for a in "abcdefgh" for b in "abcdefgh"] for stem in ("dru", "sig")]
    frames = ["she takes {} every morning .", "he complains of {} at night ."]
    texts = [frames[n % 2].format(rng.choice(groups[n % 2])) for n in range(3000)]
    classes = learn_classes([Corpus(texts)])
    drugs, signs = (set(classes.of(Corpus(group), 0).tolist()) for group in groups)
    assert 0 not in drugs | signs
    assert not drugs & signs


def test_unlabelled_text_is_used(letters, examples):
    model = clinterm.train(letters[0][:10], unlabelled=examples, epochs=2)
    assert "given" in model.features.attributes.classes


def test_adapting_keeps_the_old_and_learns_the_new():
    text = "Her zorbing has stopped."
    assert not phrases(clinterm.load_model(), "They like zorbing at weekends.")
    taught = [marked(f"{who} like [zorbing] at weekends.", "treatment") for who in ("They", "We")]
    adapted = clinterm.train(taught, start="builtin")
    assert phrases(adapted, "They like zorbing at weekends.") == ["zorbing"]
    assert phrases(adapted, "She denies chest pain.") == ["chest pain"]
    with pytest.raises(UsageError, match="not x"):
        clinterm.train([marked(text.replace("zorbing", "[zorbing]"))], start="builtin")


def test_no_spans_is_an_error():
    with pytest.raises(ClintermError, match="no annotated spans"):
        clinterm.train(["Nothing is marked."])


def test_train_and_evaluate_commands(examples, tmp_path, capsys):
    gold, model = str(examples.parent / "annotated" / "notes.jsonl"), str(tmp_path / "m")
    assert main(["train", gold, "-o", model]) == 0
    assert main(["tag", gold, "--model", model, "-o", str(tmp_path / "found.jsonl")]) == 0
    for rest in (["--model", model], [str(tmp_path / "found.jsonl")]):
        capsys.readouterr()
        assert main(["evaluate", gold, *rest, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["exact"]["micro"]["f1"] > 0.9
    assert main(["train", gold, "-o", gold]) == 2


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("stored") / "model"
    clinterm.train([marked("She has [gout].")], path, without=["classes"])
    return path


def test_what_is_not_a_model_gets_one_line(stored, tmp_path, capsys):
    for content in (b"<html>Sign in</html>", b"", stored.read_bytes()[:-300]):
        (tmp_path / "bad").write_bytes(content)
        assert main(["evaluate", "-", "--model", str(tmp_path / "bad")]) == 1
        [line] = capsys.readouterr().err.splitlines()
        assert "is not a" in line


def test_damaged_bytes_never_reach_a_kernel(stored, tmp_path):
    rng, whole = random.Random(0), stored.read_bytes()
    for _ in range(200):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] ^= 1 << rng.randrange(8)
        (tmp_path / "bad").write_bytes(damaged)
        try:
            model = storage.load(tmp_path / "bad")
        except ClintermError:
            continue
        assert phrases(model, "She has gout.") == ["gout"]  # the flip was in padding


@pytest.mark.parametrize("name", ["keys", "chain/0/levels", "chain/0/moves"])
def test_arrays_of_the_wrong_shape_are_refused(stored, tmp_path, name):
    meta, arrays = archive.load(stored, "model", 1)
    archive.save(tmp_path / "bad", "model", 1, meta, arrays | {name: arrays[name][1:]})
    with pytest.raises(ClintermError, match="damaged"):
        storage.load(tmp_path / "bad")


def test_a_later_format_is_named(stored, tmp_path):
    archive.save(tmp_path / "new", "model", 2, *archive.load(stored, "model", 1))
    with pytest.raises(ClintermError, match="Upgrade clinterm"):
        storage.load(tmp_path / "new")
