"""read_word.py LIBRARY FOLDER OUTPUT: the text of each .docx, as JSON Lines."""

import json
import sys
from pathlib import Path

library, folder, output = sys.argv[1:]

if library == "docx2txt":
    from docx2txt import process as text_of
else:
    import docx

    def text_of(path):
        document = docx.Document(path)
        section = document.sections[0]
        cells = [cell for table in document.tables for row in table.rows for cell in row.cells]
        parts = [*section.header.paragraphs, *document.paragraphs, *cells]
        return "\n".join(part.text for part in parts + section.footer.paragraphs)


with Path(output).open("w") as file:
    for path in sorted(Path(folder).iterdir()):
        print(json.dumps({"id": path.name, "text": text_of(str(path))}), file=file)
