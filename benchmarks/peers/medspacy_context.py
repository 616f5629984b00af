"""medspaCy at its fastest: `tag NOTES TARGETS OUT`, or ConText alone: `negation SPANS OUT`."""

import csv
import json
import sys
from pathlib import Path

import spacy
from medspacy.ner import TargetRule


def pipeline() -> spacy.Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("medspacy_target_matcher")
    nlp.add_pipe("medspacy_context")
    return nlp


def tag(notes: Path, targets: Path, output: Path) -> None:
    nlp = pipeline()
    rules = [TargetRule(term, "concept") for term in json.loads(targets.read_text())]
    nlp.get_pipe("medspacy_target_matcher").add(rules)
    with notes.open() as lines, output.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        for number, doc in enumerate(nlp.pipe(json.loads(line)["text"] for line in lines)):
            writer.writerows(
                (number, each.start_char, each.end_char, each.text, each._.is_negated)
                for each in doc.ents
            )


def negation(spans: Path, output: Path) -> None:
    nlp, answers = pipeline(), []
    for text, offsets in json.loads(spans.read_text()):
        doc = nlp.get_pipe("sentencizer")(nlp.make_doc(text))
        given = [doc.char_span(*each, "problem", alignment_mode="expand") for each in offsets]
        doc.ents = spacy.util.filter_spans(given)
        nlp.get_pipe("medspacy_context")(doc)
        negated = {token.i for each in doc.ents if each._.is_negated for token in each}
        answers += ["absent" if each.start in negated else "present" for each in given]
    output.write_text(json.dumps(answers))


if __name__ == "__main__":
    {"tag": tag, "negation": negation}[sys.argv[1]](*map(Path, sys.argv[2:]))
