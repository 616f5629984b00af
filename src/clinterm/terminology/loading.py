"""The terminology for the lexicons that a user names."""

from collections.abc import Sequence

from clinterm.lexicon.loading import BUILTIN, Given, load
from clinterm.terminology.concept import Terminology
from clinterm.terminology.core import builtin_named, core, stored
from clinterm.terminology.lexicons import LexiconConcepts


def terminology_for(lexicons: Sequence[Given] = ()) -> Terminology:
    """Given lexicons replace the built-in terminology, unless "builtin" is among them, or they
    put concepts or synonyms beneath it."""
    own = [each for each in lexicons if not (isinstance(each, str) and each == BUILTIN)]
    if not own:
        return core()
    lexicon = load(own)
    if len(own) < len(lexicons) or any(map(builtin_named, lexicon.outside_names)):
        return Terminology(LexiconConcepts(lexicon, extends=True), stored())
    return Terminology(LexiconConcepts(lexicon, extends=False))
