"""The file that holds a model or a lexicon: a JSON header, then arrays. Never a pickle.

Layout: `CLINTERM`, the header's length and CRC-32 (little-endian, 4 bytes each), the header,
then each array at a multiple of 64 bytes. Arrays are mapped into memory, or inflated if compressed.
"""

import json
import math
import mmap
import struct
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from clinterm.base.errors import ClintermError
from clinterm.base.files import atomic

MAGIC = b"CLINTERM"
_PREFIX = struct.Struct("<8sII")
_ALIGNMENT = 64

Arrays = dict[str, np.ndarray[Any, np.dtype[Any]]]


def _padded(block: bytes) -> bytes:
    return block + bytes(-len(block) % _ALIGNMENT)


def under(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays, named as one section of an archive."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def section(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays that were stored `under` the prefix."""
    start = f"{prefix}/"
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}


def checksum_of(blocks: Iterable[Any]) -> str:
    """A short fingerprint of arrays or bytes. It notices accidents, and is no defence."""
    state = 0
    for block in blocks:
        state = zlib.crc32(block if isinstance(block, bytes) else block.tobytes(), state)
    return f"{state:08x}"


def is_archive(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def save(
    path: Path,
    kind: str,
    version: int,
    meta: Mapping[str, Any],
    arrays: Arrays,
    *,
    compress: bool = False,
    private: bool = False,
) -> None:
    blocks, entries, offset = [], {}, 0
    for name, array in arrays.items():
        block: Any = np.ascontiguousarray(array).reshape(-1).view(np.uint8)  # mostly with no copy
        block = zlib.compress(block, 6) if compress else block
        entries[name] = [array.dtype.str, array.shape, offset, len(block), zlib.crc32(block)]
        blocks += [block, bytes(-len(block) % _ALIGNMENT)]
        offset += len(block) + len(blocks[-1])
    fields = {"kind": kind, "version": version, "compressed": compress}
    header = json.dumps({**fields, "meta": meta, "arrays": entries}).encode()
    with atomic(path, private=private) as partial, partial.open("wb") as file:
        file.write(_padded(_PREFIX.pack(MAGIC, len(header), zlib.crc32(header)) + header))
        file.writelines(blocks)


def load(
    path: Path, kind: str, version: int, *, oldest: int | None = None
) -> tuple[dict[str, Any], Arrays]:
    """The file's settings and arrays, checked against their sums. The arrays may be written to."""
    if not path.exists():
        raise ClintermError(f"{path}: there is no such {kind}.")
    if not is_archive(path):
        raise ClintermError(f"{path} is not a clinterm {kind}.")
    with path.open("rb") as file:
        # Copy on write: Numba compiles a kernel a second time for read-only arrays.
        data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    try:
        _, length, checksum = _PREFIX.unpack_from(data)
        header = json.loads(bytes(_checked(data, _PREFIX.size, length, checksum)))
        if header["kind"] != kind:
            raise ClintermError(f"{path} is not a {kind}: it is a {header['kind']}.")
        if header["version"] not in range(oldest or version, version + 1):
            raise ClintermError(
                f"{path} is a {kind} of format {header['version']}, and this clinterm reads "
                f"format {version}. Upgrade clinterm."
            )
        first = -(-(_PREFIX.size + length) // _ALIGNMENT) * _ALIGNMENT
        arrays = {}
        for name, (dtype, shape, offset, size, checksum) in header["arrays"].items():
            block = _checked(data, first + offset, size, checksum)
            if header["compressed"]:
                expected = math.prod(shape) * np.dtype(dtype).itemsize
                block = memoryview(bytearray(zlib.decompressobj().decompress(block, expected + 1)))
            arrays[name] = np.frombuffer(block, dtype).reshape(shape)
        return header["meta"], arrays
    except (ValueError, TypeError, KeyError, AttributeError, struct.error, zlib.error) as error:
        raise damaged(path, kind) from error


def damaged(path: Path, kind: str) -> ClintermError:
    return ClintermError(f"{path} is not a {kind} that can be used: it is cut off or damaged.")


def _checked(data: memoryview, start: int, size: int, checksum: int) -> memoryview:
    block = data[start : start + size]
    if len(block) != size or zlib.crc32(block) != checksum:
        raise ValueError("checksum")
    return block
