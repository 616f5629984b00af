"""Workers on a Dask cluster. Its scheduler gives the batches of a lost worker to the others."""

import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from clinterm.base.errors import ClintermError
from clinterm.base.messages import log
from clinterm.execution.job import Job, WorkerLost

try:
    import distributed
except ImportError as error:
    raise ClintermError("`scheduler=` needs Dask: pip install 'clinterm[dask]'") from error

CONNECT_SECONDS = 15
RESTART_SECONDS = 20  # how long a cluster that has lost all its workers may take to get one


class _Carrier(distributed.WorkerPlugin):
    """Takes the job to each worker once, also to one that joins later."""

    def __init__(self, job: Job) -> None:
        self.job = job


def _run(name: str, item: bytes) -> bytes:
    carrier: Any = distributed.get_worker().plugins[name]
    return carrier.job.run(item)


class Cluster:
    def __init__(self, function: Callable[[Any], Any], address: str) -> None:
        self._job, self._name = Job(function), f"clinterm-{secrets.token_hex(8)}"
        self._address = address
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise ClintermError(f"No Dask scheduler answers at {address}.") from error
        try:
            self._client.register_plugin(_Carrier(self._job), self._name)
        except ImportError as error:
            self._client.close()
            raise ClintermError(f"Install clinterm on every machine of {address}.") from error
        self._had_workers = bool(self._client.nthreads())
        if not self._had_workers:
            log.warning("Waiting for a worker. Start one with: dask worker %s", address)

    def room(self) -> int:
        with self._explained():
            return 3 * max(1, len(self._client.nthreads()))

    def submit(self, item: Any) -> Any:
        with self._explained():
            return self._client.submit(_run, self._name, self._job.pack(item), pure=False)

    def result(self, future: Any) -> Any:
        with self._explained():
            self._wait_for(future)
            outcome = future.result()
        self._had_workers = True
        return self._job.unpack(outcome)

    def _wait_for(self, future: Any) -> None:
        """Dask itself would wait for ever for a new worker."""
        last_seen = time.monotonic()
        while not future.done():
            with suppress(TimeoutError):
                future.exception(timeout=1)
                return
            if self._client.nthreads():
                self._had_workers, last_seen = True, time.monotonic()
            elif self._had_workers and time.monotonic() - last_seen > RESTART_SECONDS:
                raise WorkerLost(
                    f"Every worker of {self._address} has died, and none has come back in "
                    f"{RESTART_SECONDS} seconds. Start them again, perhaps with more memory."
                )

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.unregister_worker_plugin(self._name)
        self._client.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker as error:
            raise WorkerLost(
                "A batch ended every worker that took it: give them more memory."
            ) from error
        except (OSError, CancelledError) as error:
            raise ClintermError(f"The scheduler at {self._address} was lost.") from error
