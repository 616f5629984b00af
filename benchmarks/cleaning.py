"""Cleaning: how much of a clean letter's result survives each form of export, and what it costs."""

import html
import random
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import clinterm
from benchmarks.exported import FORMS, HEAD
from benchmarks.harness import Bench, show
from benchmarks.workloads import endless_notes
from clinterm.cleaning.steps import clean, clean_documents
from clinterm.text.document import Document
from training.corpus.check import IDENTIFIERS, Letter, letters

_MARKUP = re.compile(r"</?(?:div|p|b|br)\b[^<>]*>|\\(?:par|tab|\.br\\|[rn])|_x000D_")

_CUTS: dict[str, Callable[[str], list[str]]] = {
    "rows of 250 characters": lambda text: re.findall(r"(?s).{1,250}", text),
    "rows of 250 characters, trimmed": lambda x: [*map(str.strip, re.findall(r"(?s).{1,250}", x))],
    "rows cut between words": lambda text: re.findall(r"(?s)(.{1,250})(?: |$)", text),
    "a row for each line": str.splitlines,
}


class Outcome(NamedTuple):
    mentions: Counter[tuple]
    leaks: int


def _letters_only(text: str) -> str:
    return re.sub(r"[^\w*]", "", unicodedata.normalize("NFKC", text))


def outcome(nlp: clinterm.Pipeline, given: Sequence[Letter], texts: Iterable[str]) -> Outcome:
    """The mentions with their assertions and codes, and the words of identifiers left to read."""
    documents = list(nlp.pipe(texts))
    mentions = Counter(
        (at, _letters_only(x.text[span.start : span.end]), span.label, span.assertion, span.code)
        for at, x in enumerate(clean_documents(documents))
        for span in x.spans
    )
    return Outcome(mentions, sum(map(_leaks, given, documents)))


def _leaks(letter: Letter, masked: Document) -> int:
    marks = (x for x in letter.marks if x.label in IDENTIFIERS.values())
    hidden = " ".join([HEAD.partition("   O")[0], *(letter.text[x.start : x.end] for x in marks)])
    shown = re.sub(r"\\u(\d+)\?", lambda x: chr(int(x[1])), masked.text)
    shown = _letters_only(html.unescape(_MARKUP.sub("", shown)))
    words = set(re.findall(r"[A-Z]\w{3,}|\d{4,}", hidden))
    return sum(shown.count(word) for word in words)


def survival(clean: Outcome, exported: Outcome) -> float:
    return (clean.mentions & exported.mentions).total() / clean.mentions.total()


def measure_survival(bench: Bench, split: str = "test") -> None:
    """The share of the test letters' mentions that survive with their assertion and code."""
    given = [x for x in letters() if x.split == split and not x.id.startswith("export-")]
    nlp = clinterm.Pipeline()
    plain = outcome(nlp, given, (x.text for x in given))
    show(f"{len(given)} letters, {plain.mentions.total()} mentions", "survive", "leaks")
    show("clean", 1.0, plain.leaks)
    for name, form in FORMS.items():
        chance = random.Random(0)
        exported = outcome(nlp, given, (form(x.text, chance) for x in given))
        show(name, survival(plain, exported), exported.leaks)
    for name, cut in _CUTS.items():
        rows = [
            {"note_id": letter.id, "line": line, "text": text}
            for letter in given
            for line, text in enumerate(cut(letter.text), 1)
        ]
        exported = outcome(nlp, given, (x.text for x in clinterm.read(rows)))
        show(name, survival(plain, exported), exported.leaks)
    capitals = outcome(nlp, given, (x.text.upper() for x in given))
    exported = outcome(nlp, given, (FORMS["wrapped"](x.text.upper(), chance) for x in given))
    show("wrapped in capitals, against capitals not wrapped", survival(capitals, exported))


def measure_cost(bench: Bench) -> None:
    """The CPU time of cleaning, as a share of that of tagging, on text that needs no cleaning."""
    nlp = clinterm.Pipeline()
    nlp("This loads the models.")
    sets = {
        "MTSamples": list(islice(endless_notes(bench), 400)),
        "our letters": [x.text for x in letters() if not x.id.startswith("export-")],
    }
    show("", "cleaning s", "tagging s", "share")
    for name, texts in sets.items():
        texts = [text for text in texts if clean(text) is None]
        start = time.process_time()
        list(map(clean, texts))
        middle = time.process_time()
        list(nlp.pipe(texts))
        cleaning, tagging = middle - start, time.process_time() - middle
        show(f"{name}, {len(texts)} texts", cleaning, tagging, cleaning / tagging)
