"""The part-of-speech corpora, as sentences of (word, Penn tag, whether a space follows)."""

import gzip
import tarfile
from collections.abc import Iterator
from pathlib import Path

from clinterm.tagging.pos import Tag
from clinterm.text.document import UNKNOWN, Document, Span

Sentence = list[tuple[str, str, bool]]

_PENN = {
    Tag.NOUN: "NN NNS NNP NNPS FW ADD",
    Tag.ADJ: "JJ JJR JJS AFX",
    Tag.VERB: "VB VBD VBP VBZ MD",
    Tag.PARTICIPLE: "VBG VBN",
    Tag.ADV: "RB RBR RBS WRB",
    Tag.NUM: "CD LS",
    Tag.DET: "DT PDT PRP$ WP$",
    Tag.ADP: "IN TO RP",
    Tag.CONJ: "CC",
    Tag.PRON: "PRP WP WDT EX",
    Tag.OTHER: "POS UH GW XX",
}
COARSE = {penn: tag for tag, group in _PENN.items() for penn in group.split()}


def _conllu(text: str) -> Iterator[Sentence]:
    for block in text.split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if line[:1].isdigit()]
        words = [(r[1], r[4], "SpaceAfter=No" not in r[9]) for r in rows if r[0].isdigit()]
        if words:
            yield words


def _archived(path: Path, split: str) -> Iterator[Sentence]:
    with tarfile.open(path) as archive:
        for member in archive:
            if split in member.name and (file := archive.extractfile(member)):
                yield from _conllu(file.read().decode())


def craft(data: Path, split: str) -> Iterator[Sentence]:
    return _archived(data / "pos/craft/craft_conllu.tar.gz", split)


def gum(data: Path, split: str) -> Iterator[Sentence]:
    return _archived(data / "pos/gum/gum_conllu.tar.gz", split)


def ewt(data: Path, split: str) -> Iterator[Sentence]:
    path = data / f"pos/ewt/en_ewt-ud-{split}.conllu.gz"
    return _conllu(gzip.decompress(path.read_bytes()).decode())


def genia(data: Path, split: str) -> Iterator[Sentence]:
    for block in (data / f"pos/genia/{split}.tsv").read_text("utf-8").split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if line]
        if rows and rows[0][0] != "UI":
            rows = rows[2:] if rows[0][0] in ("TI", "AB") else rows
            # A hyphenated word has one tag here, which says nothing of its parts.
            yield [(w, UNKNOWN if "-" in w[1:] or "/" in w[1:] else tag, True) for w, tag in rows]


def document(sentence: Sentence) -> Document:
    """A sentence as text, with a span for each word, labelled with its coarse tag."""
    text, spans = "", []
    for word, penn, spaced in sentence:
        if word.lower() in ("n't", "n’t", "'s", "’s", "'m", "'re", "'ve", "'ll", "'d"):
            text = text.rstrip()
        label = UNKNOWN if penn == UNKNOWN else COARSE.get(penn.split("|")[0], Tag.PUNCT).name
        clipped = word.lower() in ("n't", "n’t")  # the tokenizer cuts at the apostrophe
        spans.append(Span(len(text) + clipped, len(text) + len(word), label))
        text += word + " " * spaced
    return Document("", text, spans)
