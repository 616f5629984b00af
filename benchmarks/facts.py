"""Values, doses and sides on held-out notes, and what the stages `status` and `facts` cost."""

import gzip
import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, show
from clinterm.text.document import Document, Span

DIRECTIONS = ("dose", "route", "frequency", "duration")
# What was compared, "right", "missed" or "wrong", and the offset of the text concerned.
Outcome = tuple[str, str, int]


def _lines(path: Path) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def dictated_notes(data: Path) -> list[dict]:
    texts = {str(x["id"]): x["text"] for x in _lines(data / "notes" / "mtsamples.jsonl.gz")}
    notes = _lines(data / "answers" / "notes.jsonl")
    return [note | {"text": texts[note["id"]]} for note in notes if "drugs" in note]


def eye_notes(data: Path) -> list[dict]:
    return _lines(data / "answers" / "eye-notes.jsonl")


def _overlap(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _edges(each: dict | Span) -> tuple[int, int]:
    return (each["start"], each["end"]) if isinstance(each, dict) else (each.start, each.end)


def _plain(text: str | None) -> str:
    return re.sub(r"^(?:for|x) |[\s.]", "", (text or "").lower())


def _compared(what: str, wanted: object, given: object, at: int) -> Iterator[Outcome]:
    if wanted:
        yield what, "right" if given == wanted else "missed", at
    if given and given != wanted:
        yield what, "wrong", at


def drug_outcomes(note: dict, tagged: Document) -> Iterator[Outcome]:
    """A drug that is not found loses all its directions, and each must match as a whole."""
    spans = [span for span in tagged.spans if span.label == "treatment"]
    spans.sort(key=lambda span: not span.ingredients)  # of nested mentions, the drug counts
    for drug in note["drugs"]:
        found = next((x for x in spans if _overlap(_edges(x), _edges(drug))), Span(0, 0, ""))
        for name in DIRECTIONS:
            given = _plain(getattr(found, name))
            yield from _compared("directions", _plain(drug[name]), given, drug["start"])
        wanted = set(drug["ingredients"])
        yield from _compared("ingredients", wanted, set(found.ingredients or ()), drug["start"])
    for span in spans:
        if span.ingredients and not any(_overlap(_edges(span), _edges(x)) for x in note["drugs"]):
            yield from (("directions", "wrong", span.start) for x in DIRECTIONS if getattr(span, x))


def _with_alias(span: Span, text: str) -> tuple[int, int]:
    """A label on either name of "body mass index (BMI)" means the same test."""
    alias = re.match(r" ?[(\[][\w -]{1,30}[)\]]", text[span.end : span.end + 35])
    return span.start, span.end + (alias.end() if alias else 0)


def value_outcomes(wanted: list[tuple], tagged: Document) -> Iterator[Outcome]:
    """`wanted` are the offsets of each numeric value and of its tests. Habits are left out."""
    given = [
        (_edges(value), _with_alias(span, tagged.text))
        for span in tagged.spans
        for value in span.values or ()
        if span.category != "habit" and re.search(r"\d", value["text"])
    ]
    matches = {
        (value, found)
        for value, tests in wanted
        for found, mention in given
        if _overlap(value, found) and any(_overlap(test, mention) for test in tests)
    }
    for value, _ in wanted:
        yield "values", "right" if any(x == value for x, _ in matches) else "missed", value[0]
    for found, _ in given:
        if all(x != found for _, x in matches):
            yield "values", "wrong", found[0]


def note_outcomes(note: dict, tagged: Document) -> Iterator[Outcome]:
    yield from drug_outcomes(note, tagged)
    yield from value_outcomes([(_edges(x), [_edges(x["test"])]) for x in note["values"]], tagged)


def eye_outcomes(note: dict, tagged: Document) -> Iterator[Outcome]:
    """The day's values must be found. Any that is given, of any day, must have its side."""

    def key(test: str, text: str, side: str | None) -> tuple:
        number = re.search(r"\d+(?:/\d+)?" if test == "acuity" else r"\d+", text)
        return test, number[0] if number else text.lower(), side

    given = [
        (key("acuity" if "acuity" in name else "pressure", x["text"], x["laterality"]), x["start"])
        for span in tagged.spans
        for x in span.values or ()
        for name in [each["concept"] for each in x["measurements"][:1]]
        if "visual acuity" in name or name.endswith("intraocular pressure")
        if re.match(r"\W*\d", x["text"])  # the labels have no CF, HM or LP
    ]
    labelled = [(key(x["test"], x["value"], x["side"]), x["when"]) for x in note["values"]]
    unclaimed = Counter(each for each, _ in given)
    for each in [each for each, when in labelled if when == "today"]:
        unclaimed[each] -= 1
        yield "the day's", "right" if unclaimed[each] >= 0 else "missed", note["text"].find(each[1])
    unclaimed = Counter(each for each, _ in labelled)
    for each, start in given:
        unclaimed[each] -= 1
        yield "all given", "right" if unclaimed[each] >= 0 else "wrong", start


def _show(title: str, outcomes: list[Outcome]) -> None:
    counts = Counter(outcome[:2] for outcome in outcomes)
    for what in dict.fromkeys(what for what, _ in counts):
        right, missed, wrong = (counts[what, x] for x in ("right", "missed", "wrong"))
        shares = right / max(right + missed, 1), right / max(right + wrong, 1)
        show(
            f"{title}: {what}",
            right,
            missed,
            wrong,
            *shares,
            2 * right / (2 * right + missed + wrong),
        )


def _tagged(texts: list[str]) -> list[Document]:
    from clinterm import Pipeline

    return list(Pipeline().pipe(texts))


def measure_answers(bench: Bench) -> None:
    """The default pipeline on the answer notes, and on every third, which chose no setting."""
    show("", "right", "missed", "wrong", "found", "precision", "F1")
    for name, notes, outcomes in (
        ("dictated", dictated_notes(bench.data), note_outcomes),
        ("eye", eye_notes(bench.data), eye_outcomes),
    ):
        found = [*map(list, map(outcomes, notes, _tagged([note["text"] for note in notes])))]
        _show(f"{name}, all", [x for each in found for x in each])
        _show(f"{name}, every third", [x for each in found[2::3] for x in each])


def labelled_outcomes(labelled, tagged: Document) -> Iterator[Outcome]:
    """Against labels with offsets. A value that is labelled but has no test is not judged."""
    text, values = labelled.text, [x for x in labelled.links if x.kind in ("value", "size")]
    numeric = [x for x in values if x.owners and re.search(r"\d", text[x.start : x.end])]
    habits = [_edges(span) for span in tagged.spans if span.category == "habit"]
    numeric = [x for x in numeric if not any(_overlap(x.owners[0], each) for each in habits)]
    for outcome in value_outcomes([(x[:2], x.owners) for x in numeric], tagged):
        if not any(x.start <= outcome[2] < x.end and not x.owners for x in values):
            yield outcome
    for value in (value for span in tagged.spans for value in span.values or ()):
        for link in (
            x for x in values if _overlap(x[:2], _edges(value)) and labelled.id[0].isalpha()
        ):
            yield from _compared("sides", link.side, value["laterality"], link.start)


def direction_outcomes(labelled, tagged: Document) -> Iterator[Outcome]:
    wanted: dict[tuple, str] = {}
    for link in (x for x in labelled.links if x.kind in DIRECTIONS):
        drugs = (x for x in tagged.spans if _overlap(_edges(x), link.owners[0]))
        place = next(map(_edges, drugs), link.owners[0])
        wanted.setdefault((place, link.kind), labelled.text[link.start : link.end])
    given = {
        (_edges(span), name): text
        for span in tagged.spans
        for name in DIRECTIONS
        # The labels do not nest, so they lack the route of "IV fluids".
        if (text := getattr(span, name)) and text not in tagged.text[span.start : span.end]
    }
    for key in wanted | given:
        yield from _compared(
            "directions", _plain(wanted.get(key)), _plain(given.get(key)), key[0][0]
        )


def measure_labelled(bench: Bench) -> None:
    """The default pipeline on the half of MACCROBAT, and the letters, that were not fitted on."""
    from training.assertion import is_held_out
    from training.corpus.check import letters
    from training.facts import case_reports, from_letter

    show("", "right", "missed", "wrong", "found", "precision", "F1")
    reports = [each for each in case_reports(bench.data) if is_held_out(each.id)]
    ours = [from_letter(each) for each in letters() if each.has_facts and each.split == "test"]
    for name, documents, judges in (
        ("MACCROBAT", reports, [labelled_outcomes]),
        ("letters", ours, [labelled_outcomes, direction_outcomes]),
    ):
        pairs = zip(documents, _tagged([each.text for each in documents]), strict=True)
        _show(name, [x for pair in pairs for judge in judges for x in judge(*pair)])


def measure_cost(bench: Bench) -> None:
    """CPU seconds of `tag` on MTSamples, in one process, and the two stages' shares."""
    import clinterm
    from clinterm.base.process import dedicate
    from clinterm.facts.stage import FactsStage
    from clinterm.status.stage import StatusStage

    dedicate()  # as the command does; else Python's full collections fall to any stage by chance
    seconds = Counter()

    def timed(stage: type) -> None:
        def call(self, batch, whole=stage.__call__):
            start = time.process_time()
            columns = whole(self, batch)
            seconds[stage.name] += time.process_time() - start
            return columns

        stage.__call__ = call

    timed(StatusStage), timed(FactsStage)
    clinterm.Pipeline()("Takes aspirin 75 mg daily. BP 120/80.")  # loads the kernels
    seconds.clear()
    start = time.process_time()
    notes = bench.data / "notes" / "mtsamples.jsonl.gz"
    clinterm.tag(notes, workers=1).save(bench.scratch / "mentions.csv")
    total = time.process_time() - start
    show("", "seconds", "share")
    for name, each in (("tag", total), *seconds.items(), ("both", seconds.total())):
        show(name, each, each / total)
