"""`train` on documents that have no spans: the lexicons label them."""

from collections.abc import Sequence
from dataclasses import replace

from clinterm.base.errors import ClintermError, UsageError
from clinterm.base.messages import log
from clinterm.cleaning.steps import clean_documents
from clinterm.formats.inputs import read
from clinterm.lexicon.loading import load as load_lexicon
from clinterm.pipeline.options import Inputs, JobOptions, Pathlike, reading, several
from clinterm.study.bootstrap import SETTINGS, labelled
from clinterm.study.sources import sample
from clinterm.tagging.settings import Settings
from clinterm.text.document import Document

MOST_WORDS = 1_000_000  # more would teach little else, and all of it must fit in memory


def bootstrapped(
    documents: list[Document],
    unlabelled: Inputs | None,
    lexicons: Sequence[Pathlike],
    settings: Settings,
    options: JobOptions,
) -> tuple[list[Document], Settings]:
    """The documents with spans to train on, and the settings that suit such spans."""
    if unlabelled is not None:
        more = clean_documents(read(unlabelled, replace(reading(options), input_format=None)))
        documents = documents + [replace(each, spans=[]) for each in more if not each.error]
    if not documents:
        raise UsageError("There are no documents to train on.")
    if not lexicons:
        raise ClintermError(
            "The documents have no annotated spans to learn from. "
            "To train without annotation, give `lexicons=` of the terms to find."
        )
    chosen = sample(documents, MOST_WORDS, settings.seed)
    log.warning(
        "The documents have no annotated spans, so the lexicons will label them (%d of %d). "
        "Expect less than from annotation, and check the model on some annotated documents.",
        len(chosen),
        len(documents),
    )
    loaded = [load_lexicon([each]) for each in several(lexicons)]
    rules = SETTINGS.rules if settings.rules is None else settings.rules
    return (
        labelled(chosen, loaded, reading(options).renamed, settings.seed),
        replace(settings, rules=rules, dropout=SETTINGS.dropout, margin=SETTINGS.margin),
    )
