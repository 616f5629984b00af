import re

import pytest

from clinterm.context.describe import Context
from clinterm.text.corpus import Corpus
from clinterm.text.document import Document, Span

MARK = re.compile(r"\{([^{}=@]+)(?:@(\w+))?=(\w+)\}")


@pytest.fixture
def check():
    """Check a column against a text marked `{mention=answer}` or `{mention@label=answer}`."""

    def run(marked, column, context=None):
        text, spans, expected, done = "", [], [], 0
        for mark in MARK.finditer(marked):
            text += marked[done : mark.start()]
            spans.append(Span(len(text), len(text) + len(mark[1]), mark[2] or "problem"))
            text, done = text + mark[1], mark.end()
            expected.append(mark[3].replace("_", " "))
        corpus = Corpus([Document("1", text + marked[done:], spans)])
        found = (context or Context()).describe(corpus, corpus.annotations())[column]
        assert expected
        assert [str(each) for each in found] == expected

    return run
