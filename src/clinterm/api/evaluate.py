"""`evaluate`: how well predictions, or a model, agree with gold annotations."""

from pathlib import Path
from typing import Unpack

from clinterm.api.options import Inputs, Options, Pathlike, reading, several
from clinterm.api.train import load_model
from clinterm.base.errors import ClintermError, UsageError
from clinterm.formats.inputs import read
from clinterm.formats.outputs import refuse_overwriting, write_table
from clinterm.formats.tagged import Tagged
from clinterm.tagging.evaluation import Evaluation, predicted_spans
from clinterm.tagging.model import Tagger
from clinterm.text.corpus import Corpus


def evaluate(
    gold: Inputs,
    predicted: Inputs = None,
    *,
    model: Pathlike | Tagger | None = None,
    errors: Pathlike | None = None,
    **options: Unpack[Options],
) -> Evaluation:
    """Score `predicted` documents, or what `model` finds. `errors` is a table to list them in."""
    if (predicted is None) == (model is None):
        raise UsageError("Give either the predicted documents or --model.")
    if errors is not None:
        refuse_overwriting(Path(errors), [*several(gold), *several(predicted)])
    corpus = Corpus(each for each in read(gold, reading(options)) if not each.error)
    annotations = corpus.annotations()
    if not len(annotations):
        raise ClintermError("The gold documents have no annotated spans to score against.")
    if model is not None:
        spans = load_model(model).tag(corpus)
    else:
        given = predicted.to_documents() if isinstance(predicted, Tagged) else predicted
        spans = predicted_spans(corpus, [d for d in read(given, reading(options)) if not d.error])
    evaluation = Evaluation(corpus, annotations, spans, options.get("seed", 0))
    if errors is not None:
        write_table(evaluation.errors(), Path(errors), private=True)
    return evaluation
