"""BioCreative II gene mentions: sentences in NAME.in, and their mentions in GENE.eval."""

import re
from collections import defaultdict
from collections.abc import Iterator

from clinterm.formats.annotations.spans import Claim, checked
from clinterm.formats.files import File
from clinterm.formats.limits import Unreadable
from clinterm.formats.reading import Reading
from clinterm.text.document import Document, Span


def read(file: File, reading: Reading) -> Iterator[Document]:
    if not (answers := file.companions.get(".eval")):
        raise Unreadable("there is no GENE.eval beside it")
    mentions = defaultdict(list)
    for number, line in answers.numbered_lines():
        if found := re.fullmatch(r"([^|]+)\|(\d{1,9}) (\d{1,9})(?:\|(.*))?", line):
            mentions[found[1]].append((int(found[2]), int(found[3]), found[4], number))
        elif line.strip():
            raise Unreadable(f"GENE.eval line {number} is not ID|START END|TEXT")
    for _, line in file.numbered_lines():
        name, _, text = line.partition(" ")
        # Offsets skip white space, and include the end.
        places = [at for at, char in enumerate(text) if not char.isspace()] + [len(text)]
        claims = []
        for first, last, quoted, number in mentions[name]:
            start, end = (places[min(edge, len(places) - 1)] for edge in (first, last))
            claims.append(Claim(Span(start, end + 1, "GENE"), quoted, f"GENE.eval line {number}"))
        if name:
            yield Document(name, text, checked(text, claims, file.path))
