"""The text of a binary Word file (Word 6 to 2003) as it prints."""

import io
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from clinterm.formats import limits
from clinterm.formats.letters.doc_structures import Properties, WordFile, applied, number
from clinterm.formats.letters.fields import Field
from clinterm.formats.letters.paragraphs import Story, joined_parts
from clinterm.formats.letters.symbols import in_font, is_symbolic, raised
from clinterm.formats.limits import ENCRYPTED, Unreadable

# Other programs use the same kind of container. Each is known by a stream of its own.
_OTHER_FILES = {
    "EncryptedPackage": ENCRYPTED,
    "__properties_version1.0": "it is an Outlook message; save its text or its attachment",
    "Workbook": "it is an Excel workbook; give it the extension .xls",
    "PowerPoint Document": "it is a PowerPoint file; save it as a PDF",
}
_IS_ENCRYPTED, _HAS_SECOND_TABLE = 0x100, 0x200
_UNSEEN = ("deleted", "hidden", "struck", "doubly struck")
_PICTURE, _CELL_END, _FIELD_START, _FIELD_RESULT, _FIELD_END = "\x01\x07\x13\x14\x15"
_PARAGRAPH_ENDS = "\r\x07\x0c\x0e"
_CHARACTERS = {"\t": "\t", "\x0b": "\n", "\x1e": "-"}  # other controls are anchors
_TOKEN = re.compile("[\0-\x1f]|[^\0-\x1f]+")
_SUPERSCRIPT = 1  # as a position
_SEPARATORS = 6  # the first stories among the headers are the lines above footnotes
_FOOTERS = (2, 3, 5)  # of the six stories of each section


def doc_text(data: bytes) -> str:
    word = _opened(data)
    edges = pairwise(accumulate(word.lengths, initial=0))
    body, footnotes, margins, _, _comments, endnotes, boxes, margin_boxes = edges
    headers, footers = [margins], []
    if not word.old:
        stories = [*pairwise(margins[0] + x for x in word.header_edges())][_SEPARATORS:]
        headers = [each for n, each in enumerate(stories) if n % 6 not in _FOOTERS]
        footers = [each for n, each in enumerate(stories) if n % 6 in _FOOTERS]
    parts = (*headers, margin_boxes, body, boxes, footnotes, endnotes, *footers)
    return joined_parts(
        (_paragraphs(word, *part) for part in parts),
        pictures=b"\x89PNG" in data or b"JFIF" in data,
    )


def _opened(data: bytes) -> WordFile:
    import olefile

    with olefile.OleFileIO(io.BytesIO(data)) as container:

        def stream(name: str) -> bytes:
            return container.openstream(name).read() if container.exists(name) else b""

        if not (main := stream("WordDocument")):
            causes = (cause for name, cause in _OTHER_FILES.items() if container.exists(name))
            raise Unreadable(next(causes, "it is damaged, or is not a Word document"))
        flags = number(main, 10)
        if flags & _IS_ENCRYPTED:
            raise Unreadable(ENCRYPTED)
        table = stream("1Table" if flags & _HAS_SECOND_TABLE else "0Table")
        if container.parsing_issues and len(main) < container.get_size("WordDocument"):
            raise Unreadable(limits.DAMAGED)
        return WordFile(main, table, stream("Data"))


def _runs(word: WordFile, start: int, end: int) -> Iterator[tuple[str, Properties]]:
    """Each stretch of text whose characters and paragraph have the same properties throughout."""
    first = max(0, bisect_right(word.pieces, start, key=lambda piece: piece.start) - 1)
    for piece in word.pieces[first:]:
        if piece.start >= end:
            return
        at = piece.place + piece.width * (max(start, piece.start) - piece.start)
        stop = piece.place + piece.width * (min(end, piece.end) - piece.start)
        if at < stop and stop > len(word.main):
            raise Unreadable(limits.DAMAGED)
        while at < stop:
            own, run_end = word.characters.at(at)
            paragraph, paragraph_end = word.paragraphs.at(at)
            look = word.style(paragraph.get("paragraph style", 0))
            look = applied(look, word.style(own.get("character style")))
            look = applied(look, paragraph | own | piece.properties)
            stored = word.main[at : min(stop, run_end, paragraph_end)]
            font = word.font(look.get("font"))
            narrow = "latin-1" if is_symbolic(font.name) else font.encoding
            yield stored.decode(narrow if piece.width == 1 else "utf-16le", "replace"), look
            at += len(stored)


def _paragraphs(word: WordFile, start: int, end: int) -> list[str]:
    story = Story()
    fields: list[Field] = []  # those that are open
    silent: list[bool] = []  # for each, whether we are in its instruction or a result to replace
    for text, look in _runs(word, start, end):
        font, seen = word.font(look.get("font")).name, not any(map(look.get, _UNSEEN))
        for token in _TOKEN.findall(text):
            shown = ""
            if token == _FIELD_START:
                fields.append(Field(font=font))
                silent.append(True)
                limits.check_nesting(len(fields))
            elif token == _FIELD_RESULT and fields:
                silent[-1] = fields[-1].shown() is not None
            elif token == _FIELD_END and fields:
                shown, _ = fields.pop().shown() or "", silent.pop()
            elif fields and silent[-1]:
                _instruct(word, fields[-1], token, look)
            elif token in _PARAGRAPH_ENDS:
                _end_paragraph(story, token, look)
            elif token < " ":
                shown = _CHARACTERS.get(token, "")
            elif "symbol" in look and len(set(token)) == 1:  # the text holds only a stand-in
                code, its_font = divmod(look["symbol"], 0x10000)
                shown = in_font(word.font(its_font).name, chr(code) * len(token))
            else:
                shown = in_font(font, token)
            if seen and not any(silent):
                is_raised = look.get("position") == _SUPERSCRIPT
                story.line.append(raised(shown, story.line) if is_raised else shown)
    story.end_paragraph(False)
    return story.done


def _instruct(word: WordFile, field: Field, token: str, look: Properties) -> None:
    if token != _PICTURE:
        field.instruction.append(token)
    elif re.match(r"\s*FORM(CHECKBOX|DROPDOWN)", "".join(field.instruction)) and "data" in look:
        if word.old:
            raise Unreadable("it is a Word 95 form, whose answers cannot be read; save it as .docx")
        word.fill_form_field(field, look["data"])


def _end_paragraph(story: Story, mark: str, look: Properties) -> None:
    if look.get("row end"):
        story.end_row()
    elif mark == _CELL_END:
        story.end_cell()
    elif not look.get("deleted"):  # else it was joined to the next
        story.end_paragraph(bool(look.get("in table")))
