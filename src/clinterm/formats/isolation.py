"""A helper process for readers that can crash, hang or exhaust memory: only that file is lost.

It starts on first use, serves one call at a time, and ends when its input is closed.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from clinterm.formats import limits
from clinterm.formats.limits import Unreadable

T = TypeVar("T")

_TOO_LARGE = "it is damaged, or needs more than the limit of memory"
_lock = threading.Lock()
_helpers: dict[int, subprocess.Popen[bytes]] = {}  # by owner, as a forked process needs its own


def isolated(function: Callable[[bytes], T], data: bytes) -> T:
    """`function(data)`, computed in the helper. Any failure is `Unreadable`."""
    with _lock:
        helper = _helper()
        assert helper.stdin and helper.stdout
        start = time.monotonic()
        try:
            pickle.dump((function, data, limits.READER_SECONDS), helper.stdin)
            helper.stdin.flush()
            result, cause = pickle.load(helper.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            _stop()
            result, cause = None, _TOO_LARGE
            if time.monotonic() - start >= limits.READER_SECONDS:
                cause = f"reading it took more than the limit of {limits.READER_SECONDS} seconds"
        except BaseException:  # Ctrl-C: the answer still to come must not go to the next file
            _stop()
            raise
    if cause:
        raise Unreadable(cause)
    return result


def _helper() -> subprocess.Popen[bytes]:
    helper = _helpers.get(os.getpid())
    if helper is None or helper.poll() is not None:
        _stop()
        helper = _helpers[os.getpid()] = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a native library's last words may quote the file
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
    return helper


@atexit.register
def _stop() -> None:
    if helper := _helpers.pop(os.getpid(), None):
        with suppress(OSError), helper:
            helper.kill()


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a library that prints does not garble them
    with suppress(ImportError, ValueError, OSError):  # not every system has these caps
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold the letter
        resource.setrlimit(resource.RLIMIT_DATA, (limits.READER_BYTES, limits.READER_BYTES))
    answer: tuple[object, str | None]
    while True:  # until the EOFError
        function, data, seconds = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(seconds, exit=True)  # works while native code spins
        try:
            answer = function(data), None
        except Unreadable as error:
            answer = None, str(error)
        except MemoryError:
            answer = None, _TOO_LARGE
        except ImportError as error:
            answer = None, f"its reader, {error.name}, is not installed"
        except Exception:  # a library's own message may quote the file
            answer = None, limits.DAMAGED
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
