"""Rebuild the built-in word classes, from training text that may be fitted on."""

import json
from collections.abc import Iterator
from pathlib import Path

from clinterm.base import archive
from clinterm.base.files import DATA
from clinterm.formats.inputs import Reading, read
from clinterm.tagging.classes import KIND, VERSION, learn_classes
from clinterm.text.corpus import Corpus
from training import treebanks
from training.corpus.check import letters
from training.recipe import data_folder

CORPORA = (
    "maccrobat",
    "chia",
    "medmentions",
    "ncbi-disease/NCBItrainset_corpus.txt",
    "bc5cdr/CDR_TrainingSet.PubTator.txt",
    "bc2gm/conll/train.tsv",
)


def texts(data: Path) -> Iterator[list[str]]:
    yield [letter.text for letter in letters() if letter.split == "training"]
    for name in CORPORA:
        yield [document.text for document in read(data / "concepts" / name, Reading())]
    for bank in (treebanks.craft, treebanks.genia, treebanks.gum):
        yield [treebanks.document(sentence).text for sentence in bank(data, "train")]
    visits = [p for p in sorted(data.glob("notes/aci-bench/*.csv")) if "metadata" not in p.name]
    for column in ("note", "dialogue"):
        yield [document.text for document in read(visits, Reading(text_column=column))]
    consultations = sorted(data.glob("notes/primock57/*.json"))
    yield [json.loads(path.read_bytes())["note"] for path in consultations]


if __name__ == "__main__":
    table = learn_classes(map(Corpus, texts(data_folder(__doc__))))
    arrays = {"keys": table.keys, "classes": table.classes}
    archive.save(DATA / "words.classes", KIND, VERSION, {}, arrays)
    print(len(table.keys), "words")
