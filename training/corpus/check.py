"""Parse and check the corpus's inline markup. Run it to see faults and counts."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent / "documents"
CONCEPTS = {"p": "problem", "t": "test", "r": "treatment"}
ASSERTIONS = {"": "present", "a": "absent", "q": "possible", "h": "hypothetical", "f": "family"}
IDENTIFIERS = {
    "N": "name",
    "L": "place",
    "D": "date",
    "A": "age",
    "T": "phone",
    "E": "web",
    "I": "id",
}
HABIT = "habit"
STATUSES = {"c": "current", "p": "past", "d": "done", "n": "planned", "a": "allergy"}
SIDES = {"R": "right", "L": "left", "B": "bilateral"}
DETAILS = {"v": "value", "dose": "dose", "route": "route", "freq": "frequency", "dur": "duration"}
WITH_FACTS = ("export-", "ward-", "report-")
MARK = re.compile(
    r"\{(?P<code>dose|route|freq|dur|v|[ptrs][aqhf]?|[NLDATEI])(?:\.(?P<status>[cpdna]))?"
    r"(?:>(?P<side>[RLB]))?(?:#(?P<number>\d+))? (?P<phrase>\S(?:[^{}]*?\S)?)\}"
)


class Mark(NamedTuple):
    start: int
    end: int
    label: str
    assertion: str | None  # None for an identifier


class Mention(NamedTuple):
    """A concept or a habit, with its facts."""

    start: int
    end: int
    label: str
    assertion: str
    status: str | None
    side: str | None


class Detail(NamedTuple):
    """A value, dose, route, frequency or duration."""

    start: int
    end: int
    kind: str
    side: str | None
    owner: int | None  # a position in the letter's mentions


class Letter(NamedTuple):
    id: str
    text: str
    marks: list[Mark]  # concepts and identifiers
    mentions: list[Mention]
    details: list[Detail]

    @property
    def has_facts(self) -> bool:
        return self.id.startswith(WITH_FACTS)

    @property
    def split(self) -> str:
        if self.id.startswith("apart-"):
            return "apart"
        return {"0": "test", "5": "development"}.get(self.id[-1], "training")


def parse(name: str, marked: str) -> Letter:
    text, done = "", 0
    marks, mentions, details = [], [], []
    numbered, latest = {}, {}  # positions in `mentions`, by number and by kind of detail
    for found in MARK.finditer(marked):
        code, status, side, number, phrase = found.groups()
        text += marked[done : found.start()]
        edges, side = (len(text), len(text) + len(phrase)), SIDES.get(side)
        text += phrase
        done = found.end()
        if code in IDENTIFIERS:
            marks.append(Mark(*edges, IDENTIFIERS[code], None))
        elif code in DETAILS:
            details.append((Detail(*edges, DETAILS[code], side, latest.get(code == "v")), number))
        else:
            label, assertion = CONCEPTS.get(code[0], HABIT), ASSERTIONS[code[1:]]
            if label != HABIT:
                marks.append(Mark(*edges, label, assertion))
            if label != "problem":
                latest[label != "treatment"] = len(mentions)
            numbered[number] = len(mentions)
            mentions.append(Mention(*edges, label, assertion, STATUSES.get(status), side))
    owned = [x._replace(owner=numbered.get(number)) if number else x for x, number in details]
    return Letter(name, text + marked[done:], marks, mentions, owned)


def letters(paths: list[Path] | None = None) -> Iterator[Letter]:
    for path in paths or sorted(FOLDER.glob("*.txt")):
        _, *parts = re.split(r"^=== *(\S+) *\n", path.read_text("utf-8"), flags=re.MULTILINE)
        for name, marked in zip(parts[::2], parts[1::2], strict=True):
            yield parse(name, marked.strip("\n") + "\n")


def faults(corpus: list[Letter]) -> Iterator[str]:
    ids = Counter(letter.id for letter in corpus)
    texts = Counter(letter.text for letter in corpus)
    for letter in corpus:
        name, text, marks = letter.id, letter.text, letter.marks
        if letter.has_facts:
            yield from _faults_of_facts(letter)
        if not re.fullmatch(r"[a-z]+-\d+", name) or ids[name] > 1:
            yield f"{name}: the id is malformed or used twice"
        if texts[text] > 1:
            yield f"{name}: the text occurs twice"
        for brace in re.finditer(r"[{}]", text):
            yield f"{name}: bad markup near {text[max(brace.start() - 25, 0) : brace.end() + 25]!r}"
        for start, end, _, assertion in marks:
            if "\n\n" in text[start:end]:
                yield f"{name}: {text[start:end]!r} runs over a paragraph's end"
            if assertion and re.match(r"(?i)(no|denies|possible|history of) ", text[start:end]):
                yield f"{name}: {text[start:end]!r} starts with a word of assertion or history"


def _faults_of_facts(letter: Letter) -> Iterator[str]:
    for start, end, _, assertion, status, _ in letter.mentions:
        if assertion == "present" and not status:
            yield f"{letter.id}: {letter.text[start:end]!r} is present, so it needs a status"
    for detail in letter.details:
        if detail.owner is None:
            yield f"{letter.id}: {letter.text[detail.start : detail.end]!r} belongs to no mention"


def main() -> int:
    corpus = list(letters([Path(argument) for argument in sys.argv[1:]]))
    found = list(faults(corpus))
    marks = [mark for letter in corpus for mark in letter.marks]
    print(*found, sep="\n")
    print(len(corpus), "documents,", sum(len(letter.text.split()) for letter in corpus), "words")
    print(dict(Counter(letter.split for letter in corpus)))
    print(dict(Counter(mark.label for mark in marks)))
    print(dict(Counter(mark.assertion for mark in marks if mark.label == "problem")))
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
