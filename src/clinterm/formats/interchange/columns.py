"""The columns that a job uses by default, where its inputs know their patients and dates."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from clinterm.base.errors import ClintermError
from clinterm.formats import discovery
from clinterm.formats.catalogue import LETTER, Format
from clinterm.formats.files import File
from clinterm.formats.inputs import Inputs, paths_among
from clinterm.formats.reading import Reading
from clinterm.formats.recognition import is_zip, recognise

_FORMATS = ("hl7", "fhir", "cda")
_STRAYS = 10  # with more letters than this at its start, the rest of a folder is not looked at


def default_columns(inputs: Inputs, options: Any) -> None:
    """Fill in `patient_column` and `date_column`, unless they were given."""
    paths = paths_among(inputs)
    if paths and all(is_exchanged(path, options.get("input_format")) for path in paths):
        for name in ("patient", "date"):
            if not (options.get(f"{name}_column") or options.get(f"{name}_from")):
                options[f"{name}_column"] = name


def is_exchanged(path: Path, input_format: str | None = None) -> bool:
    """Whether a file, or a folder or a zip but for some stray letters, is HL7 v2, FHIR or CDA."""
    lead = 0  # of those files over the letters
    with suppress(ClintermError):  # reading will name it
        for each in _formats(_files(path), Reading(input_format=input_format)):
            lead += 1 if each.name in _FORMATS else -1
            if lead < -_STRAYS or not (each.name in _FORMATS or each.kind == LETTER):
                return False
    return lead > 0


def _files(path: Path) -> Iterator[File]:
    if path.is_dir():
        yield from discovery.folder_listing(path)
    elif path.is_file():  # a pipe can be read only once
        yield discovery.named_file(path)


def _formats(files: Iterator[File], reading: Reading) -> Iterator[Format]:
    for file in files:
        with suppress(ClintermError):  # reading will name it
            if is_zip(file):
                with discovery.zip_listing(file) as members:
                    yield from (recognise(each, reading) for each in members)
            else:
                yield recognise(file, reading)
