"""Training: features, chains, the rules that help, and a model small enough to keep."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np

from clinterm.base.errors import UsageError
from clinterm.base.index import Index
from clinterm.base.kernels import Array
from clinterm.base.messages import progress
from clinterm.lexicon.matcher import Matcher
from clinterm.sequence.chain import Chain, from_levels
from clinterm.sequence.examples import Annotated, Examples
from clinterm.sequence.features import Features
from clinterm.sequence.learning import Hyperparameters, Learner
from clinterm.sequence.scheme import Scheme
from clinterm.tagging.attributes import BUILTIN, TaggerAttributes
from clinterm.tagging.baseline import learn_dictionary
from clinterm.tagging.classes import WordClasses, builtin_classes
from clinterm.tagging.model import Model, Tagger
from clinterm.tagging.rules import corrected
from clinterm.tagging.scoring import exact_f1
from clinterm.tagging.settings import ALGORITHMS, RULES, Settings
from clinterm.tagging.templates import templates
from clinterm.text.document import Document

_ENOUGH_ALONE = 50_000  # words: with so many, a model to start from is only a first guess
_HELD_OUT = 0.2  # of the documents, during the first passes, to choose the rules on


def choose_features(
    settings: Settings,
    matchers: Mapping[str, Matcher] | None = None,
    classes: WordClasses | None = None,
) -> Features:
    """The settings' templates, over the feature lexicon, the built-in classes and any given."""
    held = {} if "dictionary" in settings.without else dict(matchers or {})
    tables = {}
    if "classes" not in settings.without:
        tables = {BUILTIN: builtin_classes()} | ({"given": classes} if classes else {})
    chosen = templates(settings.window, settings.without, [BUILTIN, *held], tables)
    return Features(tuple(chosen), TaggerAttributes(tables, held))


def train(
    documents: Sequence[Document],
    settings: Settings = Settings(),  # noqa: B008 (frozen)
    features: Features | None = None,
    start: Model | None = None,
) -> Tagger:
    """Train afresh, or adapt `start`, whose features and chains are then kept."""
    tagger: Tagger
    if settings.algorithm == "dictionary":
        annotated = Annotated(documents)
        annotated.report()
        tagger = learn_dictionary(annotated, np.ones(len(documents), bool))
    else:
        if start and sum(len(each.text.split()) for each in documents) < _ENOUGH_ALONE:
            rules = start.rules if settings.rules is None else settings.rules
            settings = replace(settings.gentler(), rules=rules)
        features = start.features if start else features or choose_features(settings)
        annotated = Examples(documents, features, start.index.keys if start else None)
        annotated.report()
        chains, rules = fit(annotated, settings, np.ones(len(documents), bool), start)
        tagger = compact(annotated, chains, rules, settings.negligible)
    sizes = {"documents": len(documents), "tokens": len(annotated.corpus)}
    tagger.summary = {**asdict(settings), **sizes, "spans": len(annotated.gold)}
    return tagger


def fit(
    examples: Examples, settings: Settings, documents: Array, start: Model | None = None
) -> tuple[list[Chain], tuple[str, ...]]:
    """Chains over the examples' features, and their rules, from a mask of the documents."""
    learners = _learners(examples, settings, start)
    tags = {each.scheme: examples.tags(each.scheme) for each in learners}

    def learn(chosen: Array, epochs: int) -> list[Chain]:
        sentences = examples.sentences_of(chosen)
        for learner in learners:
            passes = progress(range(epochs), "Training", unit="passes")
            learner.learn(examples.encoded, tags[learner.scheme], sentences, passes)
        return [learner.chain() for learner in learners]

    tokens = np.diff(examples.corpus.document_tokens)[documents].sum()
    epochs = settings.epochs or int(np.clip(6500 / np.sqrt(tokens + 1), 10, 30))
    rules = settings.rules
    held_out = np.zeros_like(documents)
    if rules is None:
        random = np.random.default_rng(settings.seed)
        held_out[
            random.permutation(np.flatnonzero(documents))[: int(documents.sum() * _HELD_OUT)]
        ] = 1
    early = learn(documents & ~held_out, max(epochs // 3, 1))
    if rules is None:
        rules = _helpful_rules(examples, early, held_out)
    return learn(documents, epochs - epochs // 3), rules


def _learners(examples: Examples, settings: Settings, start: Model | None) -> list[Learner]:
    size = len(examples.keys)
    how = Hyperparameters(settings.rate, settings.dropout, settings.margin, settings.seed)
    if start is None:
        groups = [(each,) for each in examples.labels] if settings.per_label else [examples.labels]
        return [
            Learner(method, order, Scheme(settings.scheme, labels), size, how)
            for labels in groups
            for method, order in ALGORITHMS[settings.algorithm]
        ]
    if new := sorted(set(examples.labels) - set(start.labels)):
        raise UsageError(
            f"The model to start from knows {', '.join(start.labels)}, not {', '.join(new)}. "
            "Rename or drop labels with `labels=`, or train afresh."
        )
    learners = []
    for chain in start.chains:
        method = "memm" if chain.local else "crf"
        learners.append(Learner(method, chain.order, chain.scheme, size, how))
        learners[-1].start_from(chain)
    return learners


def _helpful_rules(examples: Examples, chains: list[Chain], held_out: Array) -> tuple[str, ...]:
    ensemble, gold = examples.ensemble(chains, held_out), examples.within(examples.gold, held_out)
    spans, kept = ensemble.spans(), []
    for rule in RULES:
        changed = corrected(ensemble, spans, [rule])
        if exact_f1(gold, changed, examples.unknown) > exact_f1(gold, spans, examples.unknown):
            spans = changed
            kept.append(rule)
    return tuple(kept)


def compact(
    examples: Examples, chains: list[Chain], rules: tuple[str, ...], negligible: float
) -> Model:
    """Drop idle features and round the weights, so that the model tags as it will when stored."""
    used = np.any([np.abs(chain.weights).max(axis=1) >= negligible for chain in chains], axis=0)
    used[0] = True  # an absent feature reads this row, and takes none of it
    rounded = []
    for chain in chains:
        levels, step = chain.levels()
        rounded.append(replace(chain, weights=from_levels(levels[used], step)))
    return Model(examples.features, Index(examples.keys[used]), rounded, rules)
