"""The columns that a job uses by default, where its inputs all know their patients and dates."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clinterm.base.errors import ClintermError
from clinterm.formats import discovery
from clinterm.formats.files import File
from clinterm.formats.inputs import Inputs, paths_among
from clinterm.formats.reading import Reading
from clinterm.formats.recognition import is_zip, recognise

_FORMATS = ("hl7", "fhir", "cda")


def default_columns(inputs: Inputs, options: Any) -> None:
    """Fill in `patient_column` and `date_column`, unless they were given."""
    paths = paths_among(inputs)
    if paths and all(is_exchanged(path, options.get("input_format")) for path in paths):
        for name in ("patient", "date"):
            if not (options.get(f"{name}_column") or options.get(f"{name}_from")):
                options[f"{name}_column"] = name


def is_exchanged(path: Path, input_format: str | None = None) -> bool:
    """Whether a file, or every file of a folder or a zip, is HL7 v2, FHIR or CDA."""
    try:
        return _all_are_exchanged(_files(path), Reading(input_format=input_format))
    except ClintermError:  # reading will name it
        return False


def _files(path: Path) -> Iterator[File]:
    if path.is_dir():
        yield from discovery.folder_listing(path)
    elif path.is_file():  # a pipe can be read only once
        yield discovery.named_file(path)


def _all_are_exchanged(files: Iterator[File], reading: Reading) -> bool:
    found = False
    for file in files:
        if is_zip(file):
            with discovery.zip_listing(file) as members:
                found = all(recognise(each, reading).name in _FORMATS for each in members)
        else:
            found = recognise(file, reading).name in _FORMATS
        if not found:
            break
    return found
