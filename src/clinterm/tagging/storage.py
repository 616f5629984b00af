"""Models on disk: format 1."""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from clinterm.base import archive
from clinterm.base.archive import Arrays
from clinterm.base.files import DATA
from clinterm.base.index import Index
from clinterm.lexicon.matcher import Matcher
from clinterm.tagging.attributes import Attributes
from clinterm.tagging.chain import Chain, from_levels
from clinterm.tagging.classes import WordClasses
from clinterm.tagging.features import Features
from clinterm.tagging.model import Dictionary, Model, Tagger
from clinterm.tagging.scheme import Scheme
from clinterm.tagging.settings import RULES

KIND, VERSION = "model", 1


def _under(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def _from(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}/"
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}


def save(tagger: Tagger, path: Path) -> None:
    meta: dict[str, Any] = {"summary": tagger.summary, "matchers": {}}
    if isinstance(tagger, Dictionary):
        matchers, arrays = {"phrases": tagger.matcher}, {"precisions": tagger.precisions}
    else:
        assert isinstance(tagger, Model)
        attributes = tagger.features.attributes
        matchers, arrays = attributes.matchers, {"keys": tagger.index.keys}
        meta |= {"templates": tagger.features.templates, "rules": tagger.rules}
        meta |= {"classes": list(attributes.classes), "chains": []}
        for name, table in attributes.classes.items():
            arrays |= _under(f"classes/{name}", {"keys": table.keys, "classes": table.classes})
        for number, chain in enumerate(tagger.chains):
            levels, step = chain.levels()
            scheme = [chain.scheme.kind, chain.scheme.labels]
            meta["chains"].append([scheme, chain.order, chain.local, step])
            arrays |= _under(f"chain/{number}", {"levels": levels, "moves": chain.transitions})
    for name, matcher in matchers.items():
        meta["matchers"][name], held = matcher.to_arrays()
        arrays |= _under(f"matcher/{name}", held)
    archive.save(path, KIND, VERSION, meta, arrays)


def load(path: str | Path) -> Tagger:
    """Open a stored model. Whatever a kernel would trust is checked first."""
    meta, arrays = archive.load(Path(path), KIND, VERSION)
    try:
        return _tagger(meta, arrays)
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise archive.damaged(Path(path), KIND) from error


@functools.cache
def builtin(name: str) -> Model:
    """One of the models that ship: concepts, identifiers, speech or terms."""
    model = load(DATA / f"{name}.model")
    assert isinstance(model, Model)
    return model


def _tagger(meta: dict[str, Any], arrays: Arrays) -> Tagger:
    matchers = {
        name: Matcher.from_arrays(settings, _from(f"matcher/{name}", arrays))
        for name, settings in meta["matchers"].items()
    }
    if "precisions" in arrays:
        return Dictionary(matchers["phrases"], arrays["precisions"], meta["summary"])
    classes = {name: WordClasses(**_from(f"classes/{name}", arrays)) for name in meta["classes"]}
    attributes = Attributes(matchers, classes)
    features = Features(tuple(meta["templates"]), attributes)
    index = Index(arrays["keys"])
    chains = [
        _chain(settings, _from(f"chain/{number}", arrays), index.size)
        for number, settings in enumerate(meta["chains"])
    ]
    if not (chains and index.size) or not set(meta["rules"]) <= set(RULES):
        raise ValueError("chains or rules")
    return Model(features, index, chains, tuple(meta["rules"]), meta["summary"])


def _chain(settings: Any, arrays: Arrays, features: int) -> Chain:
    scheme, order, local, step = settings
    levels, moves = arrays["levels"], arrays["moves"]
    tagset = Scheme(scheme[0], tuple(scheme[1]))
    if (
        order not in (1, 2)
        or levels.dtype != np.int8
        or levels.shape != (features, len(tagset.tags))
        or moves.shape != tagset.states(order).successors.shape
        or not (tagset.labels and 0 < step < 100 and np.abs(moves).max() < 80)
    ):
        raise ValueError("a chain's shapes or values")
    return Chain(tagset, order, bool(local), from_levels(levels, step), moves.astype(np.float32))
