"""What the benchmarks share: timing a whole process on one core, and printing a figure."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from clinterm.base.process import ONE_THREAD


class Cost(NamedTuple):
    seconds: float  # by the clock
    cpu_seconds: float
    megabytes: float  # the largest process's peak


@dataclass
class Bench:
    data: Path  # the folder of public data
    scratch: Path  # emptied afterwards
    peer_python: str  # an interpreter that has benchmarks/peers/requirements.txt
    other_clinterm: Path | None = None  # a checkout of another version, or a Python that has one

    def clinterm(self, *arguments: object, cores: int = 1) -> Cost:
        return timed(sys.executable, "-m", "clinterm", *arguments, "--quiet", cores=cores)

    def peer(self, script: str, *arguments: object) -> Cost:
        return timed(self.peer_python, Path(__file__).parent / "peers" / script, *arguments)


def timed(*command: object, cores: int = 1) -> Cost:
    """Run a command to its end, pinned to that many cores where the system allows it."""
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), env=os.environ | ONE_THREAD, stdout=subprocess.DEVNULL
    )
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(process.pid, sorted(os.sched_getaffinity(0))[-cores:])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    peak = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak)


def show(what: str, *figures: object) -> None:
    cells = (f"{each:,.3f}" if isinstance(each, float) else str(each) for each in figures)
    print(f"  {what:<58}", *(f"{cell:>12}" for cell in cells), flush=True)
