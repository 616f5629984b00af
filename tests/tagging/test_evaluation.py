import random

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

import clinterm
from clinterm import ClintermError, Document, Span
from clinterm.tagging.scoring import pair
from clinterm.text.spans import Spans

TEXT = "No chest pain or fever after aspirin."


def document(*spans, text=TEXT, name="a"):
    return [Document(name, text, [Span(*span) for span in spans])]


def test_it_agrees_with_seqeval(tmp_path):
    metrics = pytest.importorskip("seqeval.metrics")
    rng, tags = random.Random(0), ["O", "O", "B-a", "I-a", "B-b", "I-b"]
    gold = [rng.choices(tags, k=rng.randrange(1, 12)) for _ in range(200)]
    guess = [[tag if rng.random() < 0.8 else rng.choice(tags) for tag in row] for row in gold]
    for name, rows in (("gold.conll", gold), ("guess.conll", guess)):
        lines = ("".join(f"w{at}\t{tag}\n" for at, tag in enumerate(row)) for row in rows)
        (tmp_path / name).write_text("\n".join(lines))
    ours = clinterm.evaluate(tmp_path / "gold.conll", tmp_path / "guess.conll").scores["exact"]
    theirs = metrics.classification_report(gold, guess, output_dict=True)
    for label, name in (("micro", "micro avg"), ("a", "a"), ("b", "b")):
        expected = [theirs[name][measure] for measure in ("precision", "recall", "f1-score")]
        assert [ours[label][m] for m in ("precision", "recall", "f1")] == pytest.approx(expected)
        low, high = ours[label]["intervals"]["f1"]
        assert low < ours[label]["f1"] < high < low + 0.2


def test_overlap_pairs_as_many_as_can_be():
    rng = np.random.default_rng(0)
    for _ in range(200):
        edges = [np.sort(rng.choice(60, 16, replace=False)) for _ in range(2)]
        gold, guess = (Spans.of(e[::2], e[1::2], rng.integers(0, 2, 8), "ab") for e in edges)
        meets = (gold.starts[:, None] < guess.ends) & (guess.starts < gold.ends[:, None])
        graph = csr_array(meets & (gold.labels[:, None] == guess.labels))
        found, right = pair(gold, guess, overlap=True)
        assert found.sum() == right.sum() == (maximum_bipartite_matching(graph) >= 0).sum()


def test_errors_are_named():
    gold = document((3, 13, "problem"), (17, 22, "problem"), (29, 36, "treatment"))
    guess = document((0, 2, "test"), (9, 13, "problem"), (29, 36, "test"))
    errors = clinterm.evaluate(gold, guess).errors()
    assert [(row["side"], row["error"], row["text"]) for row in errors] == [
        ("predicted", "spurious", "No"),
        ("gold", "boundary", "chest pain"),
        ("predicted", "boundary", "pain"),
        ("gold", "missed", "fever"),
        ("gold", "label", "aspirin"),
        ("predicted", "label", "aspirin"),
    ]


def test_a_guess_in_unknown_text_costs_nothing():
    gold, guess = document((3, 13, "x"), (17, 22, "?")), document((3, 13, "x"), (17, 22, "x"))
    assert clinterm.evaluate(gold, guess).scores["exact"]["micro"]["f1"] == 1


def test_predictions_may_differ_in_ids_spaces_and_masks():
    guess = document((4, 15, "x"), text="**  chest  pain or fever after aspirin .", name="1")
    assert clinterm.evaluate(document((3, 13, "x")), guess).scores["exact"]["micro"]["f1"] == 1


def test_another_text_is_refused():
    with pytest.raises(ClintermError, match="another text"):
        clinterm.evaluate(document((3, 13, "x")), document(text=TEXT.replace("fever", "cough")))
