"""What templates name. Each attribute is `[values, types]` or `[values, tokens]`; 0 is none."""

from dataclasses import dataclass, field

import numpy as np

from clinterm.base.kernels import Array, hash_strings
from clinterm.lexicon.matcher import Matcher
from clinterm.tagging.classes import WordClasses
from clinterm.tagging.lookup import look_up
from clinterm.tagging.repeats import repeats
from clinterm.tagging.spelling import SPELLINGS, spelling
from clinterm.text.abbreviations import definitions
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.english import zipf
from clinterm.text.headings import SECTIONS, in_heading, sections
from clinterm.text.tokens import SPACE

BUILTIN = "builtin"  # the one lexicon that a model names, and does not hold
_BY_TOKEN = ("speech", "section", "layout", "definition", "marks", "longest")


def by_type(name: str) -> bool:
    return name.partition(":")[0] not in _BY_TOKEN


@dataclass(frozen=True, eq=False)
class Attributes:
    """The lexicons and word classes that a model holds, by the names that its templates use."""

    matchers: dict[str, Matcher] = field(default_factory=dict)
    classes: dict[str, WordClasses] = field(default_factory=dict)

    def knows(self, name: str) -> bool:
        kind, _, source = name.partition(":")
        if kind in ("marks", "longest", "profile"):
            return source == BUILTIN or source in self.matchers
        if kind in ("class0", "class1", "class2"):
            return source in self.classes
        return name in (*_BY_TOKEN, "frequency", *SPELLINGS)

    def values(self, corpus: Corpus, name: str) -> Array:
        kind, _, source = name.partition(":")
        match kind:
            case "marks" | "longest":
                found: Array = getattr(look_up(corpus, self._matcher(source)), kind)
            case "profile":
                codes = self._matcher(source).word_profile(corpus).T
                rows = np.arange(len(codes), dtype=np.uint64)[:, None]
                found = np.where(codes > 0, codes * np.uint64(len(codes)) + rows, 0)
            case "class0" | "class1" | "class2":
                found = self.classes[source].of(corpus, int(kind[-1]))
            case "frequency":
                found = _frequency(corpus)
            case "speech":
                from clinterm.tagging.speech import parts_of_speech  # itself a model

                found = parts_of_speech(corpus) + 1
            case "section":
                found = hash_strings(SECTIONS)[sections(corpus)] + in_heading(corpus)
            case "layout":
                found = _layout(corpus)
            case "definition":
                found = _definition(corpus)
            case _:
                found = spelling(corpus)[kind]
        return np.atleast_2d(found)

    def _matcher(self, source: str) -> Matcher:
        from clinterm.lexicon.builtin import builtin

        return builtin().features if source == BUILTIN else self.matchers[source]


@per_corpus
def _frequency(corpus: Corpus) -> Array:
    """How common the word is in general English, in nine steps."""
    return (corpus.per_type(zipf, np.float32, lower=True) * 1.5).clip(0, 8).astype(np.uint8) + 1


def _layout(corpus: Corpus) -> Array:
    """The gaps before and after the token, unless both are plain spaces.

    Pre-tokenised corpora have nothing but spaces, and their models must not lean on that.
    """
    after = np.append(corpus.gaps[1:], corpus.gaps[:1])
    return np.where((corpus.gaps == SPACE) & (after == SPACE), 0, corpus.gaps * 8 + after + 1)


@per_corpus
def _definition(corpus: Corpus) -> Array:
    """For each use of an abbreviation that its document defines, the last word of the long form."""
    short, long = definitions(corpus)
    firsts, _, sources = repeats(corpus, *corpus.token_ranges(short))
    heads = corpus.types[corpus.token_ranges(long)[1][sources] - 1]
    values = np.zeros(len(corpus), np.uint64)
    values[firsts] = spelling(corpus)["word"][0, heads]
    return values
