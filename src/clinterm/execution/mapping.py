"""The one execution path. Results come in order, and are the same wherever they are computed."""

import operator
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple, Protocol, TypeVar

from clinterm.base.errors import UsageError
from clinterm.base.messages import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

WORKER_SECONDS = 3.0  # the work that repays a worker's start, in which it loads the models anew


class Done(NamedTuple):
    """Among the items, one whose result is known. It takes its place in the order, at no cost."""

    result: Any


class Workers(Protocol):
    def room(self) -> int:
        """How many items may be under way."""

    def submit(self, item: Any) -> Any: ...

    def result(self, future: Any) -> Any: ...

    def close(self) -> None: ...


@dataclass
class Execution:
    """`workers` processes, or a Dask `scheduler`. With neither, a long job takes all the cores."""

    workers: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise UsageError("The number of workers must be 1 or more.")

    def map(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item | Done],
        task: str = "Working",
        expected: int = 0,
    ) -> Iterator[Result]:
        """Lazily, so that only a few items and results are in memory at once."""
        expected = expected or operator.length_hint(items)
        results = self._results(function, iter(items), expected)
        try:
            yield from (
                results if expected == 1 else progress(results, task, expected or None, "batches")
            )
        finally:
            results.close()

    def _results(
        self, function: Callable[[Item], Result], items: Iterator[Item | Done], expected: int
    ) -> Generator[Result, None, None]:
        if self.scheduler:
            from clinterm.execution.cluster import Cluster

            with self._serving(Cluster(function, self.scheduler)) as cluster:
                yield from _in_order(cluster, items)
            return
        workers = self.workers or (yield from _until_it_pays(function, items, expected))
        ahead = deque(islice(items, workers))
        workers = len(ahead)
        items = chain((ahead.popleft() for _ in range(workers)), items)
        if workers < 2:
            yield from (x.result if isinstance(x, Done) else function(x) for x in items)
            return
        from clinterm.execution.pool import Pool

        with self._serving(Pool(function, workers)) as pool:
            yield from _in_order(pool, items)

    def _serving(self, workers: Workers) -> AbstractContextManager[Workers]:
        return closing(workers)


class Crew(Execution):
    """Its workers stay when its one `map` has ended, for errands, until it is closed."""

    _staying: Workers | None = None

    def spread(self, function: Callable[[Item], Result], items: list[Item]) -> Iterator[Result]:
        """Workers, if there are any, start at once. The caller may do other things meanwhile."""
        if not (workers := self._staying):
            return map(function, items)
        from clinterm.execution.job import Errand

        return map(workers.result, [workers.submit(Errand(function, item)) for item in items])

    def close(self) -> None:
        if self._staying:
            self._staying.close()

    def _serving(self, workers: Workers) -> AbstractContextManager[Workers]:
        self._staying = workers
        return nullcontext(workers)


def _until_it_pays(
    function: Callable[[Item], Result], items: Iterator[Item | Done], expected: int
) -> Generator[Result, None, int]:
    """Work here until the pace shows that what is left would repay workers; return how many."""
    worked = 0
    for done, item in enumerate(items, 1):
        if isinstance(item, Done):
            yield item.result
            continue
        worked += 1
        start = time.perf_counter()
        result = function(item)
        seconds = time.perf_counter() - start - (WORKER_SECONDS if worked == 1 else 0)
        yield result
        # A job that outruns its estimate may well be as long again.
        left = (expected - done if done <= expected else done) * worked / done
        if (repaid := int(left * seconds / WORKER_SECONDS)) > 1:
            from loky import cpu_count

            return min(repaid, cpu_count())
    return 1


def _in_order(workers: Workers, items: Iterator[Any]) -> Iterator[Any]:
    from clinterm.execution.job import WorkerLost

    pending: deque[tuple[Any, str | None]] = deque()  # each future, and its largest document

    def first_result() -> Any:
        future = pending[0][0]
        result = future.result if isinstance(future, Done) else workers.result(future)
        pending.popleft()
        return result

    try:
        for item in items:
            future = item if isinstance(item, Done) else workers.submit(item)
            pending.append((future, getattr(item, "largest", None)))
            while len(pending) >= workers.room():
                yield first_result()
        while pending:
            yield first_result()
    except WorkerLost as error:
        if suspects := ", ".join(name for _, name in pending if name):
            error.args = (f"{error} The largest document of each batch under way: {suspects}.",)
        raise
