"""spaCy's PhraseMatcher: NOTES.jsonl.gz MESH.tsv SECONDS. Writes the CPU seconds of matching."""

import gzip
import json
import sys
import time
from pathlib import Path

import spacy
from spacy.matcher import PhraseMatcher

notes, mesh, result = map(Path, sys.argv[1:])
with gzip.open(notes) as lines:
    texts = [json.loads(line)["text"] for line in lines]
nlp = spacy.blank("en")
matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
for row in mesh.read_text("utf-8").splitlines()[1:]:
    code, name, synonyms, _ = row.split("\t")
    matcher.add(code, [nlp.make_doc(term) for term in [name, *synonyms.split("|")] if term])

start = time.process_time()
for doc in nlp.tokenizer.pipe(texts):
    matcher(doc)
result.write_text(str(time.process_time() - start))
