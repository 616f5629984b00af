"""The options that the verbs share."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, TypedDict

from clinterm.execution.mapping import Execution
from clinterm.formats.inputs import Reading

Inputs = Any  # one or many of: a path, a text, a Document, a data frame
Pathlike = str | Path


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


def reading(options: Options) -> Reading:
    """How to read the inputs. Every verb asks, so this is where a misspelt option is caught."""
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"there is no option {name!r}")
    given: dict[str, Any] = {field.name: options.get(field.name) for field in fields(Reading)}
    return Reading(**{name: value for name, value in given.items() if value is not None})


def execution(options: Options) -> Execution:
    return Execution(options.get("workers"), options.get("scheduler"))


def several(given: Any) -> list[Any]:
    """An option that may be repeated, given as one value or as many."""
    if given is None:
        return []
    many = isinstance(given, Iterable) and not isinstance(given, str)
    return list(given) if many else [given]
