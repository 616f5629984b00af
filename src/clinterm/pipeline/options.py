"""The options that the verbs share. Each is declared once, with its type and its meaning."""

import functools
import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ParamSpec, TypedDict, TypeVar, get_args

from clinterm.base.errors import UnknownOption
from clinterm.execution.mapping import Execution
from clinterm.formats.exports.settings import ExportSettings
from clinterm.formats.inputs import Inputs as Inputs
from clinterm.formats.inputs import Reading, paths_among
from clinterm.formats.outputs import Pathlike as Pathlike
from clinterm.formats.reading import several as several

if TYPE_CHECKING:
    from clinterm.base.table import Table
    from clinterm.lexicon.lexicon import Lexicon
    from clinterm.mining.votes import Vote
    from clinterm.tagging.model import Tagger
    from clinterm.text.stage import Stage, TextTagger

P = ParamSpec("P")
T = TypeVar("T")

Lexicons = Annotated[
    Sequence["Pathlike | Lexicon | Table"], 'Lexicons or their sources, in place of "builtin".'
]
Abbreviations = Annotated[Sequence[Pathlike], "Tables of abbreviations: `short`, `long`."]


class ReadOptions(TypedDict, total=False):
    text_column: Annotated[str, "A table's column of notes. By default it is recognised."]
    id_column: Annotated[str, "A table's column of document ids."]
    line_column: Annotated[str, "The column that orders the rows of a note split over several."]
    keep_columns: Annotated[Sequence[str], "A table's columns to carry into the output."]
    patient_column: Annotated[str, "A table's column of patient ids."]
    date_column: Annotated[str, "A table's column of the documents' dates."]
    date_order: Annotated[str, '"dmy" or "mdy": how to read 04/03/2024, if no other date shows it.']
    input_format: Annotated[str, "The inputs' format, if their names do not tell it."]
    labels: Annotated[
        Sequence[str] | Mapping[str, str | None], 'Labels to rename, as "OLD=NEW" or {OLD: NEW}.'
    ]


class JobOptions(ReadOptions, total=False):
    workers: Annotated[int, "How many processes. By default a long job takes all the cores."]
    scheduler: Annotated[str, "The address of a Dask cluster to run on."]
    seed: Annotated[int, "The seed of all that is random. The default is 0."]


class Options(JobOptions, total=False):
    keep_identifiers: Annotated[bool, "Hide nothing. By default identifiers are masked."]
    names: Annotated[Pathlike, "A file of names that are known to occur, and must be hidden."]


class TagOptions(Options, total=False):
    models: Annotated[
        Sequence["Pathlike | Tagger | TextTagger"],
        'Taggers: stored models, "builtin" (the default), or any object with `tag(text)`.',
    ]
    lexicons: Lexicons
    always_find: Annotated[bool, "Make a mention of every use of a phrase in your `lexicons`."]
    keep_spans: Annotated[bool, "Take the input's own spans as the mentions."]
    context: Annotated[bool, "False leaves out the stages `context`, `status` and `facts`."]
    cues: Annotated[Sequence[Pathlike], "Tables of further assertion cues: `cue`, `assertion`."]
    abbreviations: Abbreviations
    link: Annotated[bool, "False leaves out the stage `link`: concepts and codes."]
    link_threshold: Annotated[float, "How alike a name must be, 0 to 1. 0 gives the nearest code."]
    stages: Annotated[
        Sequence["Stage"], "Your own stages. One with a built-in stage's name replaces it."
    ]
    exclude: Annotated[Sequence[str], "The names of stages to leave out."]


class MineOptions(Options, total=False):
    method: Annotated[str, '"ensemble" (the default), "paper", or the name of one ranker.']
    lexicons: Lexicons
    filter: Annotated[bool, "False turns off all that is specific to medicine."]
    all: Annotated[bool, "List rejected candidates too. The result is then not for sharing."]
    weights: Annotated[Pathlike | Mapping[str, float], "The rankers' weights, as `tune` gives."]
    votes: Annotated[Sequence["Pathlike | Vote"], "Tables of votes, from which the ranking learns."]
    pattern: Annotated[str, 'What may be a term: "closed", "open", or tags as in "<ADJ>*<NOUN>+".']
    longest: Annotated[int, "The most words in a term."]
    min_support: Annotated[float, "PrefixSpan's least share, or count, of documents."]
    abbreviations: Abbreviations


class ExportOptions(TypedDict, total=False):
    concepts: Annotated[Pathlike, "For OMOP's concept ids: Athena's folder, or its CONCEPT.csv."]
    first_id: Annotated[int, "OMOP's first note_nlp_id, to continue an earlier export."]
    bigint: Annotated[bool, "Allow ids past 32 bits, if your OMOP tables use bigint."]


class ConvertOptions(JobOptions, ExportOptions, total=False):
    """All that `convert` accepts."""


class TagFileOptions(TagOptions, ExportOptions, total=False):
    """All that `tag_to_file` accepts."""


class RunOptions(MineOptions, TagOptions, total=False):
    """All that `mine` and `tag` accept, and more."""

    patient_from: Annotated[str, '"letter", for the record number in its head, or "folder".']
    date_from: Annotated[str, '"letter", for the date in its head.']
    min_count: Annotated[int, "Withhold smaller counts from the shared files, and round the rest."]


def verb(function: Callable[P, T]) -> Callable[P, T]:
    """For a function that ends in `**options: Unpack[...]`: it refuses other options, and its
    docstring, which must end in its `Args`, goes on to describe those that it takes."""
    *own, shared = inspect.signature(function).parameters.values()
    declared = get_args(shared.annotation)[0].__annotations__
    known = {*declared, *(each.name for each in own)}

    @functools.wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        for name in kwargs.keys() - known:
            hint = "".join(f" Did you mean {x}?" for x in get_close_matches(name, known, 1))
            called = function.__qualname__.removesuffix(".__init__")
            raise UnknownOption(f"{called}() has no option {name!r}.{hint}")
        return function(*args, **kwargs)

    lines = "\n".join(f"{name}: {get_args(hint)[1]}" for name, hint in declared.items())
    checked.__doc__ = f"{inspect.getdoc(function)}\n{textwrap.indent(lines, '    ')}"
    return checked


def only(options: Mapping[str, Any], kind: Any) -> Any:
    """Those of the options that are of a narrower kind, such as `TagOptions`."""
    return {name: value for name, value in options.items() if name in kind.__annotations__}


def reading(options: ReadOptions) -> Reading:
    given: dict[str, Any] = {field.name: options.get(field.name) for field in fields(Reading)}
    return Reading(**{name: value for name, value in given.items() if value is not None})


def export_settings(options: Mapping[str, Any]) -> ExportSettings:
    return ExportSettings(**only(options, ExportSettings))


def execution(options: JobOptions) -> Execution:
    return Execution(options.get("workers"), options.get("scheduler"))


def files_read(inputs: Inputs, *others: object) -> list[Path]:
    """The inputs' paths, and each file that the other arguments name: no output may replace one."""
    named: Iterable[Any] = (each for other in others for each in several(other))
    paths = (Path(each) for each in named if isinstance(each, str | Path))
    return [*paths_among(inputs), *(path for path in paths if path.is_file())]
