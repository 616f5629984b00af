"""Terms, problems, tests and treatments from clinical letters.

Names are imported on first use, so that `clinterm --help` loads no numerical library.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "ClintermError": "base.errors",
    "UsageError": "base.errors",
    "Table": "base.table",
    "Document": "text.document",
    "Span": "text.document",
    "run": "api.run",
    "Run": "api.run",
    "read": "api.read",
    "convert": "api.convert",
    "build_lexicon": "api.lexicon",
    "crawl_lexicon": "api.lexicon",
    "download_lexicon": "api.lexicon",
    "lookup": "api.lexicon",
    "deidentify": "api.deid",
    "mine": "api.mine",
    "tune": "api.tune",
    "patterns": "api.patterns",
    "train": "api.train",
    "load_model": "api.models",
    "tag": "api.tag",
    "tag_to_file": "api.tag",
    "Mentions": "api.tag",
    "evaluate": "api.evaluate",
    "select": "api.select",
    "study_portability": "api.study",
    "study_curve": "api.study",
    "study_corpus": "api.study",
    "Study": "api.study",
    "serve_review": "review.server",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'clinterm' has no attribute {name!r}")
    return getattr(import_module(f"clinterm.{_HOMES[name]}"), name)
