"""The attributes that a tagger's templates can name.

Stored models depend on what each one means: add attributes, but do not change them.
"""

from dataclasses import dataclass, field

import numpy as np

from clinterm.base.kernels import Array, hash_names
from clinterm.lexicon.frozen.compiled import feature_lexicon
from clinterm.lexicon.matcher import Matcher
from clinterm.tagging.lookup import look_up
from clinterm.tagging.pos import parts_of_speech
from clinterm.tagging.repeats import repeats
from clinterm.tagging.spelling import spelling
from clinterm.tagging.word_attributes import WordAttributes
from clinterm.text.abbreviations import definitions
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.headings import SECTIONS, in_heading, sections
from clinterm.text.tokens import SPACE

BUILTIN = "builtin"  # in a template, the feature lexicon, which a model names but does not hold
_OF_LEXICONS = ("marks", "longest", "profile", "defined")
_OF_CONTEXT = ("speech", "section", "layout", "long", "defined")


@dataclass(frozen=True, eq=False)
class TaggerAttributes(WordAttributes):
    """A word's own attributes, those of its context, and those from lexicons.

    `matchers` holds the model's own lexicons, by the names in templates such as `marks:given1`.
    """

    matchers: dict[str, Matcher] = field(default_factory=dict)

    def knows(self, name: str) -> bool:
        kind, _, source = name.partition(":")
        if source and kind in _OF_LEXICONS:
            return source == BUILTIN or source in self.matchers
        return name in _OF_CONTEXT or super().knows(name)

    def by_type(self, name: str) -> bool:
        return name.partition(":")[0] not in (*_OF_CONTEXT, "marks", "longest")

    def values(self, corpus: Corpus, name: str) -> Array:
        kind, _, source = name.partition(":")
        match kind:
            case "marks":
                return look_up(corpus, self._matcher(source)).marks
            case "longest":
                return look_up(corpus, self._matcher(source)).longest
            case "profile":
                codes = self._matcher(source).word_profile(corpus).T
                rows = np.arange(len(codes), dtype=np.uint64)[:, None]
                return np.where(codes > 0, codes * np.uint64(len(codes)) + rows, 0)
            case "speech":
                return parts_of_speech(corpus) + 1
            case "section":
                return hash_names(SECTIONS)[sections(corpus)] + in_heading(corpus)
            case "layout":
                return _layout(corpus)
            case "long":
                return _long_forms(corpus)
            case "defined":
                return self._defined(corpus, source)
        return super().values(corpus, name)

    def _defined(self, corpus: Corpus, source: str) -> Array:
        """For a defined abbreviation, its long form's last word, or that word's lexicon match."""
        uses, heads = _short_forms(corpus)
        found = np.zeros(len(corpus), np.uint64)
        if len(uses) and source:
            found[uses] = look_up(corpus, self._matcher(source)).longest[0, heads] + 1
        elif len(uses):
            found[uses] = spelling(corpus)["word"][0, corpus.types[heads]]
        return found

    def _matcher(self, source: str) -> Matcher:
        return feature_lexicon().features if source == BUILTIN else self.matchers[source]


def _layout(corpus: Corpus) -> Array:
    """The gaps before and after the token, unless both are plain spaces.

    Pre-tokenised corpora have nothing but spaces, and their models must not lean on that.
    """
    after = np.concatenate([corpus.gaps[1:], corpus.gaps[:1]])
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
    if not len(long):
        return np.zeros(len(corpus), np.uint8)
    firsts, stops = corpus.token_ranges(long)
    places = corpus.covered(long).astype(np.uint8)
    places[firsts] += 1
    places[stops - 1] += 2
    return places
