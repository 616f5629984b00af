"""The terminology: how many mentions get a code, and which wordings get none or the wrong one.

`python -m benchmarks DATA terminology` prints the figures. To work on the terminology, tag some
notes once, and link the saved mentions again after each change to its files:

    clinterm tag NOTES --no-link -o tagged.jsonl
    python -m benchmarks.terminology tagged.jsonl [--uncoded N] [--broader N] [--pairs N]
"""

import argparse
import gzip
import json
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Bench, show

LABELS = ("problem", "test", "treatment")
# HPO's branches for the head and neck, eye, ear, limbs, skin, and muscles and bones.
EXAMINED = ("HP:0000152", "HP:0000478", "HP:0000598", "HP:0040064", "HP:0001574", "HP:0033127")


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


def held_out_findings(quarter: int) -> Iterator[tuple[str, tuple[str, ...] | None]]:
    """A quarter of HPO's synonyms for what an examination shows, each as its term's code and the
    codes that it gets from a terminology that was compiled without that quarter."""
    from clinterm.linking.builtin import BuiltinLinker
    from clinterm.linking.findings import Findings, may_describe
    from clinterm.terminology import long_tail
    from clinterm.terminology.compiling import compiled
    from clinterm.terminology.files import written

    terms, held, examined = long_tail.phenotypes(), [], set(EXAMINED)
    for term in terms:
        if examined.intersection(term.parents):
            examined.add(term.id)
            own = [x for x in term.names[1:] if x.lower() != term.names[0].lower()]
            out = [x for x in own if zlib.crc32(x.encode()) % 4 == quarter]
            term.names = [name for name in term.names if name not in out]
            held += [(name, term.id) for name in out]
    source = compiled(written(), [*terms, *long_tail.diagnoses()])
    linker, findings = BuiltinLinker(source), Findings.of(source)
    for name, code in held:
        found = next((x for x in linker.readings(name, "problem") if not x.sense.cues), None)
        found = findings.reading(name, found) if may_describe(name, found) else found
        concept = linker.terminology.get(found.sense.concept) if found else None
        yield code, (*concept.codes, *found.sense.terms) if found and concept else None


def measure_findings(bench: Bench) -> None:
    """HPO's synonyms, held out: how many get their own term among their codes."""
    show("", "wordings", "with a concept", "with their term")
    for name, quarter in (("development quarter", 0), ("test quarter", 1)):
        rows = list(held_out_findings(quarter))
        right = sum(code in (codes or ()) for code, codes in rows)
        linked = sum(codes is not None for _, codes in rows)
        show(name, len(rows), linked / len(rows), right / len(rows))


def measure_parents(bench: Bench) -> None:
    """A tenth of the core, held out: how often three suggestions hold a concept's parent."""
    from clinterm.terminology.core import core
    from training.parents import DEVELOPMENT, TEST, held_out

    show("", "concepts", "its parent", "or one above")
    for name, tenth in (("development tenth", DEVELOPMENT), ("test tenth", TEST)):
        model, questions = held_out(tenth)
        direct = above = 0
        for term, broader, parents in questions:
            suggested = model.suggested(term, broader)[:3]
            direct += not parents.isdisjoint(suggested)
            above += not core().ancestors(term).isdisjoint(suggested)
        show(name, len(questions), direct / len(questions), above / len(questions))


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
