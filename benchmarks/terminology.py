"""The terminology: how many mentions get a code, and which wordings get none or the wrong one.

`python -m benchmarks DATA terminology` prints the figures. To work on the terminology, tag some
notes once, and link the saved mentions again after each change to its files:

    clinterm tag NOTES --no-link -o tagged.jsonl
    python -m benchmarks.terminology tagged.jsonl [--uncoded N] [--broader N] [--pairs N]
"""

import argparse
import gzip
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Bench, show

LABELS = ("problem", "test", "treatment")


class Linked(NamedTuple):
    label: str
    text: str
    concept: str | None
    has_standard_code: bool
    score: float


def linked(tagged: Path) -> Iterator[Linked]:
    """The mentions of a tagged file, linked to the terminology as it now is."""
    import clinterm
    from clinterm.linking.linker import Linker
    from clinterm.text.corpus import Corpus

    documents, linker = list(clinterm.read(tagged)), Linker()
    for first in range(0, len(documents), 200):
        corpus = Corpus(documents[first : first + 200])
        spans = corpus.annotations()
        links = linker.link(corpus, spans, [each.abbreviations for each in corpus.documents])
        texts = (" ".join(text.split()) for text in corpus.slices(spans.starts, spans.ends))
        for label, text, link in zip(spans.label_names(), texts, links, strict=True):
            if link:
                yield Linked(label, text, link.concept.name, bool(link.concept.codes), link.score)
            else:
                yield Linked(label, text, None, False, 0)


def show_coverage(mentions: list[Linked]) -> None:
    show("", "mentions", "with a code", "a standard one")
    for label in LABELS:
        if chosen := [each for each in mentions if each.label == label]:
            coded = sum(each.concept is not None for each in chosen)
            standard = sum(each.has_standard_code for each in chosen)
            show(label, len(chosen), coded / len(chosen), standard / len(chosen))


def measure_coverage(bench: Bench) -> None:
    """Mentions with a code: in MTSamples' notes whose id ends in 0 or 5, eye notes and GP notes."""
    held_out, tagged = bench.scratch / "held-out.jsonl", bench.scratch / "tagged.jsonl"
    with gzip.open(bench.data / "notes/mtsamples.jsonl.gz", "rt", encoding="utf-8") as lines:
        chosen = (line for line in lines if str(json.loads(line)["id"])[-1] in "05")
        held_out.write_text("".join(chosen), "utf-8")
    for name, notes, options in (
        ("MTSamples, held out", held_out, ()),
        ("eye notes", bench.data / "answers/eye-notes.jsonl", ()),
        ("PriMock57", bench.data / "notes/primock57", ("--text-column", "note")),
    ):
        bench.clinterm("tag", notes, *options, "--no-link", "-o", tagged)
        print(f"  {name}")
        show_coverage(list(linked(tagged)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tagged", type=Path, help="a file of mentions, from `clinterm tag`")
    parser.add_argument("--label", choices=LABELS, help="list only this label's wordings")
    for name, what in (
        ("uncoded", "wordings that have no concept"),
        ("broader", "wordings that have only a broader concept, with it"),
        ("pairs", "pairs of wording and concept"),
    ):
        parser.add_argument(f"--{name}", type=int, default=0, help=f"list the commonest {what}")
    options = parser.parse_args()
    mentions = list(linked(options.tagged))
    show_coverage(mentions)
    mentions = [each for each in mentions if options.label in (None, each.label)]
    for count, chosen in (
        (options.uncoded, [each for each in mentions if not each.concept]),
        (options.broader, [each for each in mentions if 0 < each.score <= 0.9]),
        (options.pairs, [each for each in mentions if each.concept]),
    ):
        rows = (
            (x.label, x.text if x.text.isupper() else x.text.lower(), x.concept) for x in chosen
        )
        for (label, text, concept), times in Counter(rows).most_common(count):
            print(times, label, text, concept or "", sep="\t")


if __name__ == "__main__":
    main()
