"""The whole job."""

import io
import textwrap
import zipfile
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.formats import EXAMPLES
from benchmarks.harness import Bench, show
from benchmarks.workloads import endless_notes, notes

LETTERS = 29_232  # as in the term paper, where they have about 120 words each
_BODY = "word/document.xml"
_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def word_letters(bench: Bench, count: int = LETTERS) -> Path:
    """A folder of short .docx letters, cut from the notes."""
    folder = bench.scratch / "letters"
    folder.mkdir(exist_ok=True)
    blank = io.BytesIO()  # the styles and the rest, compressed once
    with (
        zipfile.ZipFile(min(EXAMPLES.glob("*.docx"))) as model,
        zipfile.ZipFile(blank, "w") as copy,
    ):
        for part in model.infolist():
            if part.filename != _BODY:
                copy.writestr(part, model.read(part))
    texts = (piece for note in endless_notes(bench) for piece in textwrap.wrap(note, 860))
    for number, text in enumerate(islice(texts, count)):
        lines = (f"Our ref: L{number:06}", "Dear Dr Fenwick,", text, "Yours sincerely,")
        body = "".join(f"<w:p><w:r><w:t>{escape(line)}</w:t></w:r></w:p>" for line in lines)
        xml = f'<w:document xmlns:w="{_NAMESPACE}"><w:body>{body}</w:body></w:document>'
        path = folder / f"{number}.docx"
        path.write_bytes(blank.getvalue())
        with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as letter:
            letter.writestr(_BODY, xml)
    return folder


def measure_shared_work(bench: Bench) -> None:
    """`run` beside `mine` and `tag`, on 29,232 Word letters and on a million words of JSONL."""
    show("", "seconds", "MB", "of mine+tag")
    for name, source in (("Word", word_letters(bench)), ("JSONL", notes(bench, 1_000_000)[0])):
        apart = 0.0
        for command, output in (("mine", "terms.csv"), ("tag", "mentions.csv"), ("run", name)):
            cost = bench.clinterm(command, source, "-o", bench.scratch / output, "--workers", 1)
            share = [cost.seconds / apart] if command == "run" else []
            show(f"{command}, {name}", cost.seconds, round(cost.megabytes), *share)
            apart += cost.seconds
