"""What templates name. Each attribute is `[values, types]` or `[values, tokens]`; 0 is none."""

from dataclasses import dataclass, field

import numpy as np

from clinterm.base.kernels import Array, hash_strings
from clinterm.lexicon.builtin import builtin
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
_BY_TOKEN = ("speech", "section", "layout", "long", "defined", "marks", "longest")


def by_type(name: str) -> bool:
    return name.partition(":")[0] not in _BY_TOKEN


@dataclass(frozen=True, eq=False)
class Attributes:
    """The lexicons and word classes that a model holds, by the names that its templates use."""

    matchers: dict[str, Matcher] = field(default_factory=dict)
    classes: dict[str, WordClasses] = field(default_factory=dict)

    def knows(self, name: str) -> bool:
        kind, _, source = name.partition(":")
        if source and kind in ("marks", "longest", "profile", "defined"):
            return source == BUILTIN or source in self.matchers
        if kind in ("class0", "class1", "class2"):
            return source in self.classes
        return name in ("speech", "section", "layout", "long", "defined", "frequency", *SPELLINGS)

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
                from clinterm.tagging.pos import parts_of_speech  # itself a model

                found = parts_of_speech(corpus) + 1
            case "section":
                found = hash_strings(SECTIONS)[sections(corpus)] + in_heading(corpus)
            case "layout":
                found = _layout(corpus)
            case "long":
                found = _long_forms(corpus)
            case "defined":  # as its long form's last word: the word, or its match in a lexicon
                uses, heads = _short_forms(corpus)
                found = np.zeros(len(corpus), np.uint64)
                if source:
                    found[uses] = look_up(corpus, self._matcher(source)).longest[0, heads] + 1
                else:
                    found[uses] = spelling(corpus)["word"][0, corpus.types[heads]]
            case _:
                found = spelling(corpus)[kind]
        return np.atleast_2d(found)

    def _matcher(self, source: str) -> Matcher:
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
def _short_forms(corpus: Corpus) -> tuple[Array, Array]:
    """Each use of an abbreviation that its document defines, and the long form's last token."""
    short, long = definitions(corpus)
    uses, _, sources = repeats(corpus, *corpus.token_ranges(short))
    return uses, corpus.token_ranges(long)[1][sources] - 1


def _long_forms(corpus: Corpus) -> Array:
    """Where a token stands in an abbreviation's long form, which is seldom cut by a mention."""
    long = definitions(corpus)[1]
    firsts, stops = corpus.token_ranges(long)
    places = corpus.covered(long).astype(np.uint8)
    places[firsts] += 1
    places[stops - 1] += 2
    return places
