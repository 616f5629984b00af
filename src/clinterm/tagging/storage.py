"""Opening stored taggers. `Tagger.save` writes them."""

import functools
from pathlib import Path
from typing import Any

from clinterm.base import archive
from clinterm.base.archive import Arrays, section
from clinterm.base.files import DATA
from clinterm.lexicon.matcher import Matcher
from clinterm.sequence.features import Features
from clinterm.sequence.model import KIND, VERSION, read_weights
from clinterm.sequence.template import attribute_names
from clinterm.tagging import fingerprints
from clinterm.tagging.attributes import BUILTIN, TaggerAttributes
from clinterm.tagging.model import Dictionary, Model, Tagger
from clinterm.tagging.settings import RULES
from clinterm.tagging.word_attributes import read_classes


def load(path: str | Path) -> Tagger:
    """Open a stored model, unless it is damaged, or the data that it reads has changed."""
    path = Path(path)
    meta, arrays = archive.load(path, KIND, VERSION)
    try:
        tagger = _tagger(meta, arrays)
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise archive.damaged(path, KIND) from error
    if isinstance(tagger, Model):
        fingerprints.check(path, tagger.trained_with, _sources_read(tagger))
    return tagger


@functools.cache
def builtin(name: str) -> Model:
    """One of the taggers that ship: concepts, identifiers or terms."""
    model = load(DATA / f"{name}.model")
    assert isinstance(model, Model)
    return model


def _sources_read(model: Model) -> list[str]:
    """The data outside its file that a model's features and rules depend on."""
    names = attribute_names(model.features.templates)
    lexicons = {name.partition(":")[2] for name in names if not name.startswith("class")} - {""}
    read = {
        fingerprints.ENGLISH: True,
        fingerprints.WORD_FORMS: bool(lexicons),
        fingerprints.FEATURE_LEXICON: BUILTIN in lexicons,
        fingerprints.POS: "speech" in names or "coordination" in model.rules,
    }
    return [source for source, is_read in read.items() if is_read]


def _tagger(meta: dict[str, Any], arrays: Arrays) -> Tagger:
    matchers = {
        name: Matcher.from_arrays(settings, section(f"matcher/{name}", arrays))
        for name, settings in meta["matchers"].items()
    }
    if "precisions" in arrays:
        return Dictionary(matchers["phrases"], arrays["precisions"], meta["summary"])
    attributes = TaggerAttributes(read_classes(meta, arrays), matchers)
    templates, rules = tuple(meta["templates"]), tuple(meta["rules"])
    if not all(map(attributes.knows, attribute_names(templates))) or not set(rules) <= set(RULES):
        raise ValueError("an unknown attribute or rule")
    index, chains = read_weights(meta, arrays)
    features = Features(templates, attributes)
    return Model(features, index, chains, rules, meta["summary"], fingerprints.recorded(meta))
