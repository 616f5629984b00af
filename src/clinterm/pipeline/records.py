"""Records of known classes as JSON and arrays. Unlike a pickle's, reading them runs no code."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import orjson

from clinterm.base.archive import Arrays

_KIND = "\0"  # the key that marks what JSON has no word for
_OURS = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_PASSTHROUGH_SUBCLASS


class Records:
    """All strings go into the JSON, and arrays and bytes beside it. Plain tuples become lists."""

    def __init__(self, classes: Iterable[type]) -> None:
        self._classes = {each.__name__: each for each in classes}

    def encode(self, value: Any) -> tuple[bytes, Arrays]:
        arrays: Arrays = {}

        def marked(each: Any) -> Any:
            kind = type(each).__name__
            if isinstance(each, np.generic) or (kind == "ndarray" and each.dtype == object):
                return each.tolist()
            if isinstance(each, np.ndarray | bytes):
                name = str(len(arrays))
                arrays[name] = np.frombuffer(each, np.uint8) if isinstance(each, bytes) else each
                return {_KIND: [kind, name]}
            return {_KIND: [kind, self._parts(each)]}

        return orjson.dumps(value, marked, _OURS), arrays

    def _parts(self, value: Any) -> Any:
        if isinstance(value, Counter):
            return [[*value], [*value.values()]]
        if isinstance(value, set):
            return sorted(value)
        if self._classes.get(type(value).__name__) is not type(value):
            raise TypeError(f"{type(value)} is not among the classes of these records.")
        if isinstance(value, tuple):
            return [*value]
        if is_dataclass(value):
            return [getattr(value, field.name) for field in fields(value)]
        return vars(value)

    def decode(self, text: bytes, arrays: Arrays) -> Any:
        def built(held: dict[str, Any]) -> Any:
            if _KIND not in held:
                return held
            kind, parts = held[_KIND]
            if record := self._classes.get(kind):
                if isinstance(parts, list):
                    return record(*parts)
                made: Any = object.__new__(record)
                vars(made).update(parts)
                return made
            if kind == "Counter":
                return Counter(dict(zip(*parts, strict=True)))
            if kind == "set":
                return {tuple(each) if isinstance(each, list) else each for each in parts}
            return arrays[parts].tobytes() if kind == "bytes" else arrays[parts]

        return json.loads(text, object_hook=built)
