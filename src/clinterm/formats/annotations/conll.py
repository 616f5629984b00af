"""CoNLL: a token on each line and its tag last, in IOB1, IOB2, BIOES or BILOU.

The text is the tokens with a space between them and a line for each sentence.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from clinterm.formats.annotations import spans as shared
from clinterm.formats.catalogue import Writer, concatenate
from clinterm.formats.files import File
from clinterm.formats.limits import Unreadable
from clinterm.formats.reading import Reading
from clinterm.text.document import Document, Span

if TYPE_CHECKING:
    from clinterm.formats.tagged import Tagged

_START = "-DOCSTART-"
_TAG = re.compile(r"O|[BIESLU](-.+)?")
# Label Studio starts its file with this line alone, and writes each task as one sentence.
_LABEL_STUDIO_START, _LABEL_STUDIO_MIDDLE = "-DOCSTART- -X- O", " -X- _ "

Sentence = list[list[str]]


def read(file: File, reading: Reading) -> Iterator[Document]:
    starts = list(islice((x.strip() for x in file.lines() if x.lstrip().startswith(_START)), 2))
    parted = starts not in ([], [_LABEL_STUDIO_START])
    groups = _groups(file)
    if not parted:
        groups = ((None, [sentence]) for sentence in _sentences(file) if isinstance(sentence, list))
    for number, (name, sentences) in enumerate(groups, 1):
        document = _document(name or file.row_id(number), sentences)
        document.extra = {"tokenised": "document" if parted else "sentence"}
        if reading.lossless and any(len(row) > 2 for rows in sentences for row in rows):
            document.extra["conll"] = ["\t".join(row[1:-1]) for rows in sentences for row in rows]
        yield document


def _sentences(file: File) -> Iterator[Sentence | str]:
    """Each sentence, and where a document starts its id, which may be empty."""
    rows: Sentence = []
    for number, line in file.numbered_lines():
        row = line.split()
        if _LABEL_STUDIO_MIDDLE in line and row[1] == "-X-":  # its labels may have spaces
            row = line.strip().split(None, 3)
        if not row or row[0] == _START:
            if rows:
                yield rows
                rows = []
            if row:
                yield "".join(re.findall(r"\((.*)\)", line))
        elif len(row) > 1 and (row[-1] == "O" or _TAG.fullmatch(row[-1])):
            rows.append(row)
        elif not (line.startswith("#") or row == ["O"]):  # a comment, or a token of white space
            raise Unreadable(f"line {number} is not a token and then a tag such as O or B-problem")
    if rows:
        yield rows


def _groups(file: File) -> Iterator[tuple[str | None, list[Sentence]]]:
    name: str | None = None
    sentences: list[Sentence] = []
    for each in _sentences(file):
        if isinstance(each, list):
            sentences.append(each)
            continue
        if sentences or name:
            yield name, sentences
        name, sentences = each, []
    if sentences or name:
        yield name, sentences


def _document(name: str, sentences: list[Sentence]) -> Document:
    spans: list[Span] = []
    start = 0
    for rows in sentences:
        open_label = None
        for row in rows:
            end = start + len(row[0])
            prefix, label = row[-1][0], row[-1][2:] or shared.UNNAMED
            if prefix in "IEL" and label == open_label:
                spans[-1].end = end
            elif prefix != "O":
                spans.append(Span(start, end, label))
            open_label = label if prefix in "BI" else None
            start = end + 1
    return Document(name, "\n".join(" ".join(row[0] for row in rows) for rows in sentences), spans)


def _encode(tagged: "Tagged", lost: Counter[str]) -> bytes:
    return "".join(_lines(each, lost) for each in tagged.to_documents(readable=True)).encode()


def _tokenised(document: Document) -> tuple[list[tuple[int, int]], set[int]]:
    """The tokens' offsets, and those at which sentences start. CoNLL's own tokens are kept."""
    text = document.text
    if (document.extra or {}).get("tokenised"):
        tokens = [found.span() for found in re.finditer(r"\S+", text)]
        return tokens, {found.end() for found in re.finditer("\n", text)}
    from clinterm.text.corpus import Corpus

    corpus = Corpus([text])
    edges = sorted({edge for span in document.spans for edge in (span.start, span.end)})
    tokens = []
    for start, end in zip(corpus.starts.tolist(), corpus.ends.tolist(), strict=True):
        tokens += pairwise(
            [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
        )
    return tokens, set(corpus.starts[corpus.sentences[1:-1]].tolist())


def _lines(document: Document, lost: Counter[str]) -> str:
    from clinterm.text.spans import Spans

    shared.count_lost(document, lost, (), "conll")
    tokens, sentence_starts = _tokenised(document)
    starts, ends = ([token[side] for token in tokens] for side in (0, 1))
    ranges = [(bisect_right(ends, x.start), bisect_left(starts, x.end), x) for x in document.spans]
    ranges = [each for each in ranges if each[0] < each[1]]
    firsts, stops = ([each[side] for each in ranges] for side in (0, 1))
    chosen = Spans.of(firsts, stops, range(len(ranges)), ()).without_overlaps().labels.tolist()
    lost["overlapping or empty spans"] += len(document.spans) - len(chosen)
    tags = ["O"] * len(tokens)
    for first, stop, span in map(ranges.__getitem__, chosen):
        label = shared.one_word(span.label, lost)
        tags[first:stop] = [f"B-{label}", *[f"I-{label}"] * (stop - first - 1)]
        lost["span edges inside a token"] += starts[first] < span.start or ends[stop - 1] > span.end
    middles = shared.own(document, "conll")
    if len(middles) != len(tokens):
        middles = [""] * len(tokens)
    lone_sentence = (document.extra or {}).get("tokenised") == "sentence"
    lines = [] if lone_sentence else [f"{_START} ({' '.join(document.id.split())})\tO", ""]
    for (start, end), middle, tag in zip(tokens, middles, tags, strict=True):
        if start in sentence_starts and tag[0] != "I":
            lines.append("")
        lines.append("\t".join(filter(None, (document.text[start:end], middle, tag))))
    return "\n".join([*lines, "", ""])


WRITER = Writer(concatenate, _encode)
