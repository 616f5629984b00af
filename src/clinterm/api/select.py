"""`select`: the documents most worth annotating next, with the model's mentions to correct."""

from functools import partial
from pathlib import Path
from typing import Unpack

from clinterm.base.errors import UsageError
from clinterm.base.messages import log
from clinterm.formats.outputs import Output, refuse_overwriting
from clinterm.formats.tagged import Tagged
from clinterm.pipeline.options import Inputs, Pathlike, TagOptions, files_read, several, verb
from clinterm.pipeline.process import Prepared, process
from clinterm.pipeline.tagging import Pipeline
from clinterm.study.selection import Selector, WordUsage, word_usage
from clinterm.study.strategies import STRATEGIES, check_strategy
from clinterm.text.document import Document


def _survey(pipeline: Pipeline, prepared: Prepared) -> tuple[Tagged, WordUsage]:
    cleaned = pipeline.annotate_cleaned(prepared)
    return prepared.as_given(cleaned), word_usage(cleaned)


@verb
def select(
    inputs: Inputs,
    output: Pathlike | None = None,
    *,
    n: int,
    by: str = STRATEGIES[0],
    annotated: Inputs | None = None,
    format: str | None = None,
    **options: Unpack[TagOptions],
) -> list[Document]:
    """Up to `n` documents, best first, that add most to those `annotated` already.

    Args:
        inputs: Paths, texts, `Document`s or a data frame. A string that names a file is a path.
        output: A file or a folder to write them to.
        n: How many documents to choose.
        by: The strategy by which they are chosen.
        annotated: Documents that are annotated already.
        format: The output's format, if its extension does not tell it.
    """
    check_strategy(by)
    if n < 1:
        raise UsageError("The number of documents to select must be 1 or more.")
    target = None if output is None else _target(output, format)
    refuse_overwriting(
        output, files_read(inputs, *options.values()) + files_read(several(annotated))
    )
    options.setdefault("link", False)
    job = partial(_survey, Pipeline(**options))
    earlier = []
    if annotated is not None:
        as_recognised = options.copy()
        as_recognised.pop("input_format", None)
        earlier = list(process(annotated, job, "Reading the annotated", as_recognised))
    batches = earlier + list(process(inputs, job, "Tagging", options))
    pool = Selector(each for _, each in batches)
    # Masking twice may hide more, so an annotated document is also known by its id and length.
    names = [(each.id, len(each.text)) for tagged, _ in batches for each in tagged.documents]
    known = sum(len(tagged.documents) for tagged, _ in earlier)
    done = set(names[:known])
    positions = pool.choose(n, [at for at, name in enumerate(names) if name in done], by)
    chosen = _documents_at(positions, [tagged for tagged, _ in batches])
    if len(chosen) < n:
        log.warning("Only %d documents are neither empty, copies nor annotated.", len(chosen))
    if target:
        target.write([target.encode(Tagged.from_documents(chosen))])
        words, size = pool.lengths[positions].sum(), len(names) - known
        log.info("Selected %d of %d documents, %d words: %s", len(chosen), size, words, output)
    return chosen


def _target(output: Pathlike, format: str | None) -> Output:
    if format is None and not Path(output).suffix and str(output) != "-":
        format = "brat"
    return Output(output, format, private=True, documents=True)


def _documents_at(positions: list[int], batches: list[Tagged]) -> list[Document]:
    wanted, found, first = set(positions), dict[int, Document](), 0
    for batch in batches:
        here = range(first, first := first + len(batch.documents))
        if not wanted.isdisjoint(here):
            found |= {
                at: d for at, d in zip(here, batch.to_documents(), strict=True) if at in wanted
            }
    return [found[at] for at in positions]
