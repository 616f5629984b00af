import numpy as np
import pytest

from clinterm.tagging.rules import corrected
from clinterm.text.corpus import Corpus
from clinterm.text.spans import Spans


class Believer:
    """A ensemble that finds every span as likely as it is told."""

    def __init__(self, corpus, probability):
        self.corpus, self.probability = corpus, probability

    def probabilities(self, spans):
        return np.full(len(spans), self.probability)


def apply(rule, *texts, probability=0.5):
    corpus = Corpus([text.replace("{", "").replace("}", "") for text in texts])
    edges = np.cumsum([len(piece) for piece in "\n".join(texts).replace("}", "{").split("{")])
    starts, ends = edges[:-1:2], edges[1::2]
    spans = Spans.of(starts, ends, np.zeros(len(starts)), ["x"], np.full(len(starts), 0.9))
    result, text = corrected(Believer(corpus, probability), spans, [rule]), corpus.text
    for start, end in zip(result.starts[::-1], result.ends[::-1], strict=True):
        text = f"{text[:start]}{{{text[start:end]}}}{text[end:]}"
    return text.strip()


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        ("boundaries", "a {poly(A}) tail", "a {poly(A)} tail"),
        ("boundaries", "a {kinase (as shown} here)", "a kinase (as shown here)"),
        (
            "coordination",
            "He has renal and {hepatic failure}.",
            "He has {renal and hepatic failure}.",
        ),
        ("coordination", "In {type 1} or 2 only.", "In {type 1 or 2} only."),
        ("coordination", "He has gout and {acute pain}.", "He has gout and {acute pain}."),
        ("abbreviations", "{Heart failure} (HF). Mild HF.", "{Heart failure} ({HF}). Mild {HF}."),
        ("vagueness", "{Her symptoms}, {her eye symptoms}.", "Her symptoms, {her eye symptoms}."),
        ("abbreviations", "In the day unit ({DU}).", "In the day unit (DU)."),
        (
            "consistency",
            "Has {dry eye}. The dry eye is mild.",
            "Has {dry eye}. The {dry eye} is mild.",
        ),
    ],
)
def test_rules(rule, before, after):
    assert apply(rule, before) == after


def test_nothing_spreads_to_another_document():
    assert apply("consistency", "Has {gout}.", "No gout.") == "Has {gout}.\nNo gout."


def test_no_rule_adds_what_the_model_rules_out():
    text = "{Wilson disease} (WD). The WD gene."
    assert apply("abbreviations", text, probability=0.001) == text
