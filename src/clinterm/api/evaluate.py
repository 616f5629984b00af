"""`evaluate`: how well predictions, or a model, agree with gold annotations."""

from typing import Any, Unpack

from clinterm.base.errors import ClintermError, UsageError
from clinterm.cleaning.steps import found_when_clean
from clinterm.formats.inputs import read
from clinterm.formats.outputs import refuse_overwriting, write_table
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
from clinterm.tagging.evaluation import Evaluation, predicted_spans
from clinterm.tagging.model import Tagger
from clinterm.text.corpus import Corpus


@verb
def evaluate(
    gold: Inputs,
    predicted: Inputs | None = None,
    *,
    model: Pathlike | Tagger | None = None,
    errors: Pathlike | None = None,
    **options: Unpack[JobOptions],
) -> Evaluation:
    """Score `predicted` documents, or what `model` finds.

    Args:
        gold: Annotated documents.
        predicted: The same documents with predicted spans, or what `tag` returned.
        model: A tagger, or its path, in place of `predicted`.
        errors: A table in which to list the errors.
    """
    if (predicted is None) == (model is None):
        raise UsageError("Give either the predicted documents or `model=`.")
    refuse_overwriting(errors, files_read(gold, model) + files_read(several(predicted)))
    tagger = None if model is None else load_model(model)
    corpus = Corpus(each for each in read(gold, reading(options)) if not each.error)
    annotations = corpus.annotations()
    if not len(annotations):
        raise ClintermError("The gold documents have no annotated spans to score against.")
    if tagger:
        spans = found_when_clean(tagger.find, corpus)
    else:
        given: Any = getattr(predicted, "documents", predicted)  # what `tag` returns
        spans = predicted_spans(corpus, [d for d in read(given, reading(options)) if not d.error])
    evaluation = Evaluation(corpus, annotations, spans, options.get("seed", 0))
    if errors is not None:
        write_table(evaluation.errors(), errors, private=True)
    return evaluation
