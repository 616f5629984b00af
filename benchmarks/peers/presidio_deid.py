"""Presidio with its defaults, which use spaCy's en_core_web_lg: JSONL in, masked JSONL out."""

import json
import re
import sys
from pathlib import Path

import spacy
import tldextract
from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine

if not spacy.util.is_package("en_core_web_lg"):  # Presidio would download it
    sys.exit("Install en_core_web_lg beside Presidio; conda-forge has spacy-model-en_core_web_lg.")
tldextract.extract = tldextract.TLDExtract(suffix_list_urls=())  # its own list, and no network

source, target = map(Path, sys.argv[1:])
texts = [json.loads(line)["text"] for line in source.read_bytes().splitlines()]
analyzer = BatchAnalyzerEngine(AnalyzerEngine())
with target.open("w", encoding="utf-8") as file:
    for text, results in zip(texts, analyzer.analyze_iterator(texts, "en"), strict=True):
        chars = list(text)
        for each in results:
            chars[each.start : each.end] = re.sub(r"[^\W_]", "*", text[each.start : each.end])
        print(json.dumps({"text": "".join(chars)}), file=file)
