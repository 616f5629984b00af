"""A function as it travels to a worker, and its results and messages as they travel back."""

import logging
import pickle
import threading
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

import cloudpickle

from clinterm import __version__
from clinterm.base.errors import ClintermError
from clinterm.base.messages import log

_ONE_AT_A_TIME = threading.Lock()  # a cluster's worker may have threads, which share the caches


class WorkerLost(ClintermError):
    """The system ended a worker, as it does when memory runs out."""


class Errand(NamedTuple):
    """An item that brings its own function."""

    function: Callable[[Any], Any]
    item: Any


class Job:
    """Items and results cross as bytes, so that no scheduler looks into them or logs them."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._packed = cloudpickle.dumps(function)
        self._function: Callable[[Any], Any] | None = None
        self._version, self._level = __version__, log.getEffectiveLevel()
        self._told: set[str] = set()

    def pack(self, item: Any) -> bytes:
        return cloudpickle.dumps(item)

    def run(self, item: bytes) -> bytes:
        """In the worker: the result or the error, with whatever was logged on the way."""
        records: list[logging.LogRecord] = []
        result, failure = None, None

        def hold(record: logging.LogRecord) -> bool:
            records.append(record)
            return False

        with _ONE_AT_A_TIME:
            log.setLevel(self._level)
            log.addFilter(hold)
            try:
                if self._version != __version__:
                    raise ClintermError(
                        f"A worker has clinterm {__version__}, not {self._version}."
                    )
                self._function = self._function or pickle.loads(self._packed)
                given = pickle.loads(item)
                function, given = given if isinstance(given, Errand) else (self._function, given)
                result = function(given)
            except Exception as error:
                error.add_note("In a worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
                failure = error
            finally:
                log.removeFilter(hold)
        return cloudpickle.dumps((result, failure, records))

    def unpack(self, outcome: bytes) -> Any:
        """Back in the main process: log and return, or raise, as if the function had run here."""
        result, failure, records = pickle.loads(outcome)
        for record in records:
            if record.levelno < logging.WARNING:  # each worker would say that it is compiling
                if record.getMessage() in self._told:
                    continue
                self._told.add(record.getMessage())
            log.handle(record)
        if failure:
            raise failure
        return result
