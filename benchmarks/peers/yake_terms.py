"""YAKE over a whole corpus, with its defaults: DOCUMENTS.jsonl OUT.txt

Its check for near-duplicate keywords is off: that is slow, and clinterm does nothing like it.
"""

import json
import sys
from pathlib import Path

import yake

with Path(sys.argv[1]).open(encoding="utf-8") as lines:
    text = "\n\n".join(json.loads(line)["text"] for line in lines)
keywords = yake.KeywordExtractor(top=30_000, dedup_lim=1.0).extract_keywords(text)
Path(sys.argv[2]).write_text("".join(f"{term}\n" for term, _ in keywords), "utf-8")
