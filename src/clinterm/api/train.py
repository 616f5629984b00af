"""`train`: a tagger from annotated documents, or from lexicons and plain ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from clinterm.api.bootstrap import bootstrapped
from clinterm.base.errors import UsageError
from clinterm.base.messages import log
from clinterm.cleaning.steps import clean_documents
from clinterm.formats.inputs import batches, read
from clinterm.formats.outputs import refuse_overwriting
from clinterm.lexicon.loading import load as load_lexicon
from clinterm.pipeline.models import load_model
from clinterm.pipeline.options import (
    Inputs,
    JobOptions,
    Pathlike,
    files_read,
    reading,
    several,
    verb,
)
from clinterm.sequence.features import Features
from clinterm.tagging import training
from clinterm.tagging.attributes import BUILTIN
from clinterm.tagging.classes import learn_classes
from clinterm.tagging.model import Model, Tagger
from clinterm.tagging.settings import Settings
from clinterm.text.corpus import Corpus
from clinterm.text.document import UNKNOWN


@verb
def train(
    inputs: Inputs = (),
    output: Pathlike | None = None,
    *,
    algorithm: str = Settings.algorithm,
    lexicons: Sequence[Pathlike] = (),
    unlabelled: Inputs | None = None,
    start: Pathlike | Tagger | None = None,
    scheme: str = Settings.scheme,
    per_label: bool = False,
    window: tuple[int, int] = Settings.window,
    without: Sequence[str] = (),
    rules: Sequence[str] | None = None,
    epochs: int | None = None,
    **options: Unpack[JobOptions],
) -> Tagger:
    """Train a tagger, or adapt the model `start`, and store it in `output` if that is given.

    If the inputs have no spans, `lexicons` label them and the `unlabelled` text.

    Args:
        inputs: Annotated documents.
        output: The file for the model.
        algorithm: crf, crf2, memm, memm2, hmm, dictionary or vote.
        lexicons: Lexicons whose matches are features.
        unlabelled: Plain documents, from which word classes are learnt.
        start: A model to adapt, in place of starting afresh.
        scheme: How spans are written as tags, such as "bio".
        per_label: Train a chain for each label, so that labels may overlap.
        window: How many words before and after a token are features.
        without: Groups of features to leave out.
        rules: The rules to apply to spans. By default, those that help on held-out text.
        epochs: Passes over the data.
    """
    settings = Settings(
        algorithm,
        scheme,
        per_label,
        (window[0], window[1]),
        tuple(several(without)),
        None if rules is None else tuple(several(rules)),
        epochs,
        seed=options.get("seed", 0),
    )
    refuse_overwriting(
        output, files_read(inputs, lexicons, start) + files_read(several(unlabelled))
    )
    documents = clean_documents(x for x in read(inputs, reading(options)) if not x.error)
    if start is None:
        if all(span.label == UNKNOWN for each in documents for span in each.spans):
            documents, settings = bootstrapped(documents, unlabelled, lexicons, settings, options)
            unlabelled = None
        features = _features(settings, several(lexicons), unlabelled, options)
        tagger = training.train(documents, settings, features)
    else:
        base = load_model(start)
        kept = Settings(rules=settings.rules, epochs=epochs, seed=settings.seed)
        if not isinstance(base, Model) or lexicons or unlabelled is not None or settings != kept:
            raise UsageError(
                "`start=` keeps the features and algorithm of its model, which cannot be a "
                "dictionary. Give it only `rules=`, `epochs=` and `seed=`."
            )
        tagger = training.train(documents, settings, start=base)
    if output is not None:
        tagger.save(output)
        log.info(
            "Trained on %d spans in %d documents: %s",
            tagger.summary["spans"],
            len(documents),
            output,
        )
    return tagger


def _features(
    settings: Settings, lexicons: list[Pathlike], unlabelled: Inputs | None, options: JobOptions
) -> Features:
    # Each lexicon has features of its own, so that the model can trust one more than another.
    given = [each for each in lexicons if str(each) != BUILTIN]
    matchers = {f"given{at}": load_lexicon([each]).features for at, each in enumerate(given, 1)}
    classes = None
    if unlabelled is not None:
        how = replace(reading(options), input_format=None)
        corpora = (Corpus(clean_documents(batch.read())) for batch in batches(unlabelled, how))
        classes = learn_classes(corpora, settings.seed)
    return training.choose_features(settings, matchers, classes)
