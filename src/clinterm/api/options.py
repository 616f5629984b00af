"""The options that the verbs share."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from clinterm.execution.mapping import Execution
from clinterm.formats.inputs import Inputs as Inputs
from clinterm.formats.inputs import Reading, paths_among
from clinterm.formats.outputs import Pathlike as Pathlike

if TYPE_CHECKING:
    from clinterm.mining.votes import Vote
    from clinterm.tagging.model import Tagger


class Options(TypedDict, total=False):
    text_column: str
    id_column: str
    keep_columns: Sequence[str]
    patient_column: str
    input_format: str
    labels: Sequence[str]
    workers: int
    scheduler: str
    seed: int
    keep_identifiers: bool
    names: Pathlike


class TagOptions(Options, total=False):
    models: Sequence["Pathlike | Tagger"]
    lexicons: Sequence[Pathlike]
    keep_spans: bool
    context: bool
    cues: Sequence[Pathlike]
    abbreviations: Sequence[Pathlike]
    link: bool
    link_threshold: float


class MineOptions(Options, total=False):
    method: str
    lexicons: Sequence[Pathlike]
    filter: bool
    all: bool
    weights: Pathlike | Mapping[str, float]
    votes: Sequence["Pathlike | Vote"]
    pattern: str
    longest: int
    min_support: float
    abbreviations: Sequence[Pathlike]


def reading(options: Options) -> Reading:
    """How to read the inputs. Every verb asks, so this is where a misspelt option is caught."""
    for name in (
        options.keys() - TagOptions.__annotations__.keys() - MineOptions.__annotations__.keys()
    ):
        raise TypeError(f"there is no option {name!r}")
    given: dict[str, Any] = {field.name: options.get(field.name) for field in fields(Reading)}
    return Reading(**{name: value for name, value in given.items() if value is not None})


def execution(options: Options) -> Execution:
    return Execution(options.get("workers"), options.get("scheduler"))


def several(given: Any) -> list[Any]:
    """An option that may be repeated, given as one value or as many."""
    if given is None:
        return []
    many = isinstance(given, list | tuple | set)
    return list(given) if many else [given]


def files_read(inputs: Inputs, *others: Any) -> list[Path]:
    """The inputs' paths, and each file that the other arguments name: no output may replace one."""
    named = (each for other in others for each in several(other) if isinstance(each, str | Path))
    return [*paths_among(inputs), *(path for path in map(Path, named) if path.is_file())]
