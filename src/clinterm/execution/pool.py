"""Worker processes on this machine.

loky starts them afresh on every system and, unlike `multiprocessing`, without running the user's
script again, so the script needs no `if __name__ == "__main__"`.
"""

import os
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor

from clinterm.base.process import ONE_THREAD, dedicate
from clinterm.execution.job import Job, WorkerLost

_DIED = "A worker process was stopped, perhaps for want of memory. Try fewer `workers=`."
# By default loky takes 300 MB of growth for a leak, and restarts a worker whose caches are warm.
_ENVIRONMENT = ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}

_job: Job  # in a worker


class Pool:
    def __init__(self, function: Callable[[Any], Any], workers: int) -> None:
        self._job, self._workers = Job(function), workers
        self._executor = ProcessPoolExecutor(
            workers, initializer=_start, initargs=(self._job, os.getpid()), env=_ENVIRONMENT
        )

    def room(self) -> int:
        return 2 * self._workers + 1

    def submit(self, item: Any) -> Any:
        try:
            return self._executor.submit(_run, self._job.pack(item))
        except BrokenProcessPool as error:
            raise WorkerLost(_DIED) from error

    def result(self, future: Any) -> Any:
        try:
            return self._job.unpack(future.result())
        except BrokenProcessPool as error:
            raise WorkerLost(_DIED) from error

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _start(job: Job, parent: int) -> None:
    global _job
    _job = job
    dedicate()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process, which ends us
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A main process that is killed outright cannot end its workers."""
    while os.name == "nt" or os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _run(item: bytes) -> bytes:
    return _job.run(item)
