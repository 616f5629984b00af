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
MARK = re.compile(r"\{([ptr][aqhf]?|[NLDATEI]) (\S(?:[^{}]*?\S)?)\}")


class Mark(NamedTuple):
    start: int
    end: int
    label: str
    assertion: str | None  # None for an identifier


class Letter(NamedTuple):
    id: str
    text: str
    marks: list[Mark]

    @property
    def split(self) -> str:
        if self.id.startswith("apart-"):
            return "apart"
        return {"0": "test", "5": "development"}.get(self.id[-1], "training")


def parse(name: str, marked: str) -> Letter:
    text, marks, done = "", [], 0
    for found in MARK.finditer(marked):
        code, phrase = found.groups()
        text += marked[done : found.start()]
        label = IDENTIFIERS.get(code) or CONCEPTS[code[0]]
        assertion = None if code in IDENTIFIERS else ASSERTIONS[code[1:]]
        marks.append(Mark(len(text), len(text) + len(phrase), label, assertion))
        text += phrase
        done = found.end()
    return Letter(name, text + marked[done:], marks)


def letters(paths: list[Path] | None = None) -> Iterator[Letter]:
    for path in paths or sorted(FOLDER.glob("*.txt")):
        _, *parts = re.split(r"^=== *(\S+) *\n", path.read_text("utf-8"), flags=re.MULTILINE)
        for name, marked in zip(parts[::2], parts[1::2], strict=True):
            yield parse(name, marked.strip("\n") + "\n")


def faults(corpus: list[Letter]) -> Iterator[str]:
    ids = Counter(letter.id for letter in corpus)
    texts = Counter(letter.text for letter in corpus)
    for name, text, marks in corpus:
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
