"""Settings for a process that is clinterm's own: the command, or a worker."""

import ctypes
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's names for the settings of mallopt


@contextmanager
def collector_paused() -> Iterator[None]:
    """For a batch in any process: most of its objects are gone before they need be walked."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def dedicate() -> None:
    # Jobs use the cores through processes; idle BLAS threads only slow the start.
    for name, value in ONE_THREAD.items():
        os.environ.setdefault(name, value)
    # Batches make many objects and few cycles, and each collection walks all of Numba's.
    gc.set_threshold(1_000_000)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows' code pages have no β
        sys.stdout.reconfigure(errors="backslashreplace")
    # Each batch frees what the next will ask for, and fresh pages cost a tenth of the time.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_MMAP_THRESHOLD, 32 << 20)
        mallopt(_TRIM_THRESHOLD, 1 << 30)
