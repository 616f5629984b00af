"""Whatever cleaning does, results index the text as it was given."""

import random
from itertools import islice

import pytest

import clinterm
from benchmarks.cleaning import outcome, survival
from benchmarks.exported import FORMS
from clinterm import Document, Span
from clinterm.cleaning.steps import clean
from training.corpus.check import letters

HTML = (
    '<p>Mrs <b>Ren&eacute;e</b> Feather&#8203;stone, <a href="mailto:rf@example.org">born</a> '
    "09&#47;11&#47;1958.</p><p>No&nbsp;<i>chest</i> pain. Pulse <b>72</b>&nbsp;bpm.</p>"
)
PAGED = "Mrs Feather-\nstone has no sign of\nPage 1 of 2\n\fOkonkwo-Reyes, MRN 5501234\nuveitis."
PIECES = (
    '<p>|</p>|<br>|<td>|<del>|</del>|<!--|-->|<a href="x y">|&nbsp;|&eacute;|&amp;|&#0;|{|}|\\|'
    "{\\rtf1 |\\par |\\'e9|\\u233?|\\v |\\n|_x000D_|\n|\r|\n\n|\f|Page 1 of 2|  |   | |-|\u200b|"
    "\ufb01|\xad|no sign of|NO|gout|Ann Roe|MRN 123|.|:|12|Plan:"
).split("|")


@pytest.fixture(scope="module")
def nlp():
    return clinterm.Pipeline()


@pytest.fixture(scope="module")
def sample(nlp):
    given = list(islice((x for x in letters() if x.id.startswith("british")), 0, 80, 10))
    return given, outcome(nlp, given, (x.text for x in given))


@pytest.mark.parametrize("form", FORMS)
def test_mentions_survive_and_no_more_leaks(nlp, sample, form):
    given, plain = sample
    chance = random.Random(1)
    exported = outcome(nlp, given, (FORMS[form](x.text, chance) for x in given))
    assert survival(plain, exported) >= 0.98
    assert exported.leaks <= plain.leaks


def test_the_map_holds_for_any_jumble():
    chance = random.Random(0)
    for _ in range(3000):
        text = "".join(chance.choices(PIECES, k=chance.randint(1, 25)))
        if not (cleaned := clean(text)):
            continue
        starts, ends = cleaned.starts.tolist(), cleaned.ends.tolist()
        assert (starts, ends) == (sorted(starts), sorted(ends))
        for char, start, end in zip(cleaned.text, starts, ends, strict=True):
            assert 0 <= start < end <= len(text)
            assert char not in "gAR" or text[start:end] == char
        assert len(cleaned.masked("*" * len(cleaned.text))) == len(text)


def test_offsets_and_masks_land_on_the_markup(nlp):
    document = nlp(HTML)
    assert document.text.startswith(
        '<p>Mrs <b>************</b> *******&#8203;*****, <a href="******:**@*******.***">born</a> '
        "**&#47;**&#47;****.</p>"
    )
    found = [(HTML[x.start : x.end], x.assertion) for x in document.spans]
    assert ("chest</i> pain", "absent") in found
    for value in (value for span in document.spans for value in span.values or ()):
        assert HTML[value["start"] : value["end"]] == value["text"]
    assert clinterm.Pipeline(keep_identifiers=True)(HTML).text == HTML


def test_a_running_head_is_masked_whole(nlp):
    document = nlp(PAGED)
    assert document.text == (
        "Mrs *******-\n***** has no sign of\nPage 1 of 2\n\f*******-*****, *** *******\nuveitis."
    )
    assert document.spans[-1].assertion == "absent"


@pytest.mark.parametrize("text", [HTML, PAGED])
@pytest.mark.parametrize("style", ["label", "mask", "surrogate"])
def test_deid_keeps_the_markup(nlp, style, text):
    [hidden] = clinterm.deidentify([text], style=style, seed=7)["text"]
    assert not any(x in hidden for x in ("Ren&", "Feather", "stone", "rf@", "09&#47;11", "Okonkwo"))
    assert [hidden.count(x) for x in "<>\f"] == [text.count(x) for x in "<>\f"]
    assert style != "mask" or hidden == nlp(text).text


def test_given_spans_come_back_exactly():
    spans = [Span(HTML.index("<i>"), HTML.index(" pain") + 5, "problem"), Span(0, 3, "problem")]
    found = clinterm.Pipeline(keep_spans=True)(Document("a", HTML, spans)).spans
    assert [(x.start, x.end) for x in found] == [(x.start, x.end) for x in spans]
    assert found[0].assertion == "absent"


def test_a_model_is_trained_and_scored_through_the_markup():
    text = "She has go<b>ut</b> today.<br>Well."
    gold = [Document(str(n), text, [Span(8, 15, "problem")]) for n in range(20)]
    tagger = clinterm.train(gold, algorithm="dictionary")
    assert [(x.start, x.end) for x in tagger.tag("<p>Old gout</p>")] == [(7, 11)]
    assert clinterm.evaluate(gold, model=tagger).scores["exact"]["micro"]["f1"] == 1
