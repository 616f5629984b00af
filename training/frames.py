"""Sentence frames, from which the assertion and status recipes make examples.

A frame is a line in the markup of training/corpus, in which:

- `<a|b>` is a choice, and `\\n` and `\\t` are a line end and a tab;
- `^` stands for `>`, which would close a choice;
- `$name` stands for what an earlier line `$name = ...` gave;
- `_` as a span's text is a mention of the span's code, and `_drug` one from the list of that name.
"""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from training.corpus.check import Letter, parse

_CHOICE = re.compile(r"<([^<>]*)>")
_SLOT = re.compile(r"\{(\w)(\S*) _(\w*)\}")
_NAME = re.compile(r"\$(\w+)")


def filled(
    name: str, fillers: Mapping[str, Sequence[str]], times: int, rng: random.Random
) -> Iterator[Letter]:
    """Each frame of the file, so many times."""

    def fill(slot: re.Match[str]) -> str:
        return f"{{{slot[1]}{slot[2]} {rng.choice(fillers[slot[3] or slot[1]])}}}"

    for text in _frames(Path(__file__).with_name(name)) * times:
        while _CHOICE.search(text):
            text = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), text)
        text = text.replace("\\n", "\n").replace("\\t", "\t").replace("^", ">")
        yield parse("frame", _SLOT.sub(fill, text))


def _frames(path: Path) -> list[str]:
    frames, named = [], dict[str, str]()
    for line in path.read_text("utf-8").splitlines():
        name, _, rest = line.partition(" = ")
        defines = _NAME.fullmatch(name)
        text = _NAME.sub(lambda found: named[found[1]], rest if defines else line)
        if defines:
            named[defines[1]] = text
        elif line and not line.startswith("#"):
            frames.append(text)
    return frames
