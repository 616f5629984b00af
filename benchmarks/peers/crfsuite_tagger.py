"""python-crfsuite as its users run it: BIOES, L-BFGS for 100 iterations, a window of two.

train DOCUMENTS.jsonl MODEL | tag DOCUMENTS.jsonl MODEL OUT.jsonl
"""

import json
import re
import sys
from pathlib import Path

import pycrfsuite

TOKEN = re.compile(r"[^\W_]+|\S")
SENTENCE = re.compile(r"\S.*?(?:[.?!](?=\s+[A-Z])|$)", re.MULTILINE)


def sentences(text):
    for sentence in SENTENCE.finditer(text):
        yield list(TOKEN.finditer(text, *sentence.span()))


def shape(word):
    return re.sub("[0-9]+", "9", re.sub("[a-z]+", "x", re.sub("[A-Z]+", "X", word)))


def features(tokens):
    words, shapes = [t[0].lower() for t in tokens], [shape(t[0]) for t in tokens]
    for at, word in enumerate(words):
        row = ["bias"]
        row += [f"p={word[:size]}" for size in (2, 3, 4)]
        row += [f"s={word[-size:]}" for size in (2, 3, 4)]
        row += [f"g={word[start : start + 4]}" for start in range(len(word) - 3)]
        for other in range(max(at - 2, 0), min(at + 3, len(words))):
            row += [f"w{other - at}={words[other]}", f"x{other - at}={shapes[other]}"]
        yield row


def tags(tokens, spans):
    found = ["O"] * len(tokens)
    for span in spans:
        inside = [
            at for at, t in enumerate(tokens) if t.end() > span["start"] and t.start() < span["end"]
        ]
        if all(found[at] == "O" for at in inside):
            letters = "S" if len(inside) == 1 else f"B{'I' * (len(inside) - 2)}E"
            for at, letter in zip(inside, letters, strict=False):
                found[at] = f"{letter}-{span['label']}"
    return found


def train(documents, model):
    trainer = pycrfsuite.Trainer("lbfgs", {"c1": 0.05, "c2": 0.05, "max_iterations": 100}, False)
    for document in documents:
        for tokens in sentences(document["text"]):
            trainer.append(list(features(tokens)), tags(tokens, document["spans"]))
    trainer.train(model)


def tag(documents, model, output):
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    with Path(output).open("w", encoding="utf-8") as file:
        for document in documents:
            spans = []
            for tokens in sentences(document["text"]):
                for token, found in zip(tokens, tagger.tag(list(features(tokens))), strict=True):
                    if found[0] in "IE" and spans:
                        spans[-1]["end"] = token.end()
                    elif found != "O":
                        spans.append(
                            {"start": token.start(), "end": token.end(), "label": found[2:]}
                        )
            print(json.dumps({**document, "spans": spans}), file=file)


if __name__ == "__main__":
    with Path(sys.argv[2]).open(encoding="utf-8") as lines:
        {"train": train, "tag": tag}[sys.argv[1]](map(json.loads, lines), *sys.argv[3:])
