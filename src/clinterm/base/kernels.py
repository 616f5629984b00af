"""The one way to compile a kernel, and the hashing that kernels share."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from clinterm.base.files import cache_folder
from clinterm.base.messages import log

Array = np.ndarray[Any, np.dtype[Any]]
F = TypeVar("F", bound=Callable[..., Any])


_SHORTCUT_TESTED_ON = ("0.62.", "0.68.")  # the versions of Numba


def _skip_the_compiler(cache: Any) -> None:
    """Numba's cache first imports its whole compiler, which stored machine code does not need."""
    from numba.core.runtime import rtsys

    def load_overload(signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    cache.load_overload = load_overload


def _compiled(function: F, **options: Any) -> Any:
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True}
    return numba.njit(**options)(function)


def kernel(function: F, **options: Any) -> F:
    """Compile on first call, and keep the machine code on disk."""
    compiled = _compiled(function, nogil=True, **options)
    try:
        compiled.enable_caching()
    except RuntimeError:  # neither the package's folder nor Numba's own can be written
        numba.config.CACHE_DIR = str(cache_folder() / "kernels")  # type: ignore[attr-defined]
        compiled.enable_caching()
    if numba.__version__.startswith(_SHORTCUT_TESTED_ON):
        _skip_the_compiler(compiled._cache)
    return cast(F, compiled)


def vector_kernel(function: F) -> F:
    """A kernel whose sums may be reordered to vectorise. Infinities keep their meaning."""
    return kernel(function, fastmath={"reassoc", "contract", "arcp", "nsz"})


def inline(function: F) -> F:
    """A small helper that is compiled into the kernels that call it. It cannot make arrays.

    It borrows its arrays: counting their references at each call would cost more than its work.
    """
    return cast(F, _compiled(function, forceinline=True, _nrt=False, no_cpython_wrapper=True))


class _CompileNotice(event.Listener):
    @functools.cache  # noqa: B019 (one listener lives as long as the process)
    def _announce(self) -> None:
        log.info("Compiling for this machine; later runs start at once.")

    def on_start(self, event: event.Event) -> None:
        self._announce()

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())


@numba.njit(inline="always")  # as source, or each kind of argument would compile it again
def mix(state: Any, value: Any) -> Any:
    """Fold a value into a 64-bit hash. Stored models and lexicons depend on these constants."""
    folded = (np.uint64(state) ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return folded ^ (folded >> np.uint64(29))


@inline
def hash_range(values: Array, start: int, end: int, seed: Any) -> Any:
    state = mix(seed, 0x51ED270B)
    for position in range(start, end):
        state = mix(state, values[position])
    return state


@kernel
def hash_ranges(values: Array, starts: Array, ends: Array) -> Array:
    """One hash for each `values[start:end]`."""
    hashes = np.empty(len(starts), np.uint64)
    for item in range(len(starts)):
        hashes[item] = hash_range(values, starts[item], ends[item], 0)
    return hashes


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def bounds_of(lengths: Any) -> Array:
    """From n lengths, the n + 1 offsets at which the pieces start and end."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    bounds[1:] = lengths
    np.add.accumulate(bounds, out=bounds)
    return bounds


def pack_strings(strings: Sequence[str]) -> tuple[Array, Array]:
    """Strings as kernels take them: all the code points, and each string's bounds."""
    lengths = np.fromiter(map(len, strings), np.int64, len(strings))
    return code_points("".join(strings)), bounds_of(lengths)


def hash_strings(strings: Sequence[str]) -> Array:
    """A 64-bit hash of each string, the same in every process and on every machine."""
    chars, bounds = pack_strings(strings)
    return hash_ranges(chars, bounds[:-1], bounds[1:])


@functools.lru_cache(64)
def hash_names(names: tuple[str, ...]) -> Array:
    """`hash_strings` of a fixed list, such as labels. The result is shared: do not write to it."""
    return hash_strings(names)
