"""Print clinterm's figures beside its peers': python -m benchmarks DATA [NAME...]

A benchmark is a function whose name starts with `measure_`, in any module of this folder.
"""

import argparse
import multiprocessing
import pkgutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench


def main() -> None:
    modules = [each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)])]
    benchmarks = {
        f"{module}.{name.removeprefix('measure_')}": function
        for module in modules
        if module != "__main__"
        for name, function in vars(import_module(f"benchmarks.{module}")).items()
        if name.startswith("measure_")
    }
    parser = argparse.ArgumentParser(description=__doc__, epilog=" ".join(benchmarks))
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("names", nargs="*", help="run those that start so (default: all)")
    parser.add_argument("--peer-python", default=sys.executable, help="where the peers are")
    parser.add_argument(
        "--other-clinterm",
        type=Path,
        help="a checkout of another version, or a Python that has one",
    )
    options = parser.parse_args()
    # A child's peak memory counts its parent's, so each benchmark starts from a new process.
    spawn = multiprocessing.get_context("spawn")
    for name, measure in benchmarks.items():
        if name.startswith(tuple(options.names) or ""):
            print(f"{name}: {measure.__doc__}", flush=True)
            with tempfile.TemporaryDirectory() as scratch:
                bench = Bench(
                    options.data, Path(scratch), options.peer_python, options.other_clinterm
                )
                process = spawn.Process(target=measure, args=(bench,))
                process.start()
                process.join()
            if process.exitcode:
                sys.exit(f"{name} failed.")


if __name__ == "__main__":
    main()
