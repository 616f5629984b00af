"""The objects in a JSON or JSON Lines file, and a data frame's rows."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

import orjson

from clinterm.formats.decoding import encodable
from clinterm.formats.files import File
from clinterm.formats.limits import Unreadable

Record = dict[str, Any]
Numbered = tuple[int, Record | None]  # None where something other than an object stands


def frame_records(frame: Any) -> Iterator[Numbered]:
    """From a pandas, Polars or Arrow table, a `Table` or a list of dictionaries."""
    if hasattr(frame, "iter_rows"):
        records = frame.iter_rows(named=True)
    elif hasattr(frame, "itertuples"):
        names = [str(name) for name in frame.columns]
        records = (dict(zip(names, row, strict=True)) for row in frame.itertuples(index=False))
    elif hasattr(frame, "to_batches"):
        records = chain.from_iterable(part.to_pylist() for part in frame.to_batches(1024))
    else:
        records = frame
    return enumerate(records, 1)


def _parse(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        # Python's own writer emits NaN and half characters, which strict JSON lacks.
        value = json.loads(text, strict=False, parse_constant=lambda _: None)
        return json.loads(encodable(json.dumps(value, ensure_ascii=False)))


def json_lines(file: File) -> Iterator[Numbered]:
    for number, line in enumerate(file.lines(), 1):
        if not line.isspace():
            try:
                value = _parse(line.lstrip("\ufeff"))
            except (ValueError, RecursionError):
                if number == 1 and line.strip() in ("[", "{", "[{"):
                    yield from json_records(file)  # one indented value, under the wrong name
                    return
                value = None
            wrapped = _wrapped(value) if isinstance(value, dict) else None
            for each in wrapped or (value if isinstance(value, list) else [value]):
                yield number, each if isinstance(each, dict) else None


def json_records(file: File) -> Iterator[Numbered]:
    """One object, a list of them, or an object that wraps such a list; numbered from 1."""
    try:
        value = _parse(file.text())
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and "\n" not in error.doc[: error.pos].strip():
            yield from json_lines(file)
            return
        raise Unreadable(f"line {error.lineno} is not valid JSON") from None
    except (ValueError, RecursionError):
        raise Unreadable("its JSON is nested too deeply, or holds too long a number") from None
    for number, item in enumerate(value if isinstance(value, list) else [value], 1):
        wrapped = _wrapped(item) if isinstance(item, dict) else None
        if wrapped and not isinstance(value, list):
            yield from enumerate(wrapped, 1)
        else:
            yield number, item if isinstance(item, dict) else None


def _wrapped(record: Record) -> list[Record] | None:
    names = ("documents", "notes", "letters", "data", "records", "rows", "items", "results")
    for name in names if "text" not in record else ():
        inner = record.get(name)
        if isinstance(inner, list) and inner and all(isinstance(each, dict) for each in inner):
            return inner
    return None
