"""A hash table from 64-bit hashes to row numbers, in flat arrays that kernels can probe."""

from typing import Any

import numpy as np

from clinterm.base.kernels import Array, inline, kernel


@inline
def find_slot(slots: Array, keys: Array, key: Any) -> Any:
    """The slot that holds the key's row, or the empty slot (-1) where it would go."""
    mask = np.uint64(len(slots) - 1)
    slot = key & mask
    # One branch, not two: whether a key is held cannot be predicted, but a collision is rare.
    while (slots[slot] >= 0) & (keys[max(slots[slot], 0)] != key):
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def _insert(slots: Array, keys: Array, size: int, new: Array, rows: Array) -> int:
    for item in range(len(new)):
        slot = find_slot(slots, keys, new[item])
        if slots[slot] < 0:
            slots[slot] = size
            keys[size] = new[item]
            size += 1
        rows[item] = slots[slot]
    return size


@kernel
def _find(slots: Array, keys: Array, wanted: Array) -> Array:
    # Passes without branches, so that many reads of memory are under way at once.
    rows, collided = np.empty(len(wanted), np.int32), np.empty(len(wanted) + 1, np.int32)
    for item in range(len(wanted)):
        rows[item] = slots[wanted[item] & np.uint64(len(slots) - 1)]
    count = 0
    for item in range(len(wanted)):
        collided[count] = item
        count += (rows[item] >= 0) & (keys[np.uint32(max(rows[item], 0))] != wanted[item])
    for item in collided[:count]:
        rows[item] = slots[find_slot(slots, keys, wanted[item])]
    return rows


def _flat(keys: Array) -> Array:
    """Writeable and contiguous, so that each kernel is compiled for one type of array."""
    flat = keys.astype(np.uint64, copy=False).ravel()
    return flat if flat.flags.writeable else flat.copy()


class Index:
    """Numbers hashes from 0, in the order that they are first added."""

    _STEP = 1 << 15  # keys added at a time, so that room is made for new keys and not for repeats

    def __init__(self, keys: Array | None = None) -> None:
        self.size = 0
        self._keys: Array = np.empty(1, np.uint64)
        self.slots: Array = np.array([-1] * 4, np.int32)
        if keys is not None:
            self._make_room(len(keys))
            self.add(keys)

    @property
    def keys(self) -> Array:
        return self._keys[: self.size]

    def add(self, keys: Array) -> Array:
        """Each key's row; unseen keys get new rows."""
        flat = _flat(keys)
        rows = np.empty(len(flat), np.int32)
        for start in range(0, len(flat), self._STEP):
            part = slice(start, start + self._STEP)
            self._make_room(len(flat[part]))
            self.size = _insert(self.slots, self._keys, self.size, flat[part], rows[part])
        return rows.reshape(keys.shape)

    def find(self, keys: Array) -> Array:
        """Each key's row, or -1."""
        flat = _flat(keys)
        return _find(self.slots, self._keys, flat).reshape(keys.shape)

    def _make_room(self, more: int) -> None:
        if self.size + more > len(self._keys):
            held, room = self.keys, 1 << (self.size + more).bit_length()
            self._keys = np.empty(room, np.uint64)
            self.slots = np.full(4 * room, -1, np.int32)
            _insert(self.slots, self._keys, 0, held, np.empty(len(held), np.int32))


def distinct(hashes: Array) -> tuple[Array, Array]:
    """Number the hashes, equal ones alike, and give for each number a position that has it."""
    index = Index()
    numbers = index.add(hashes)
    examples = np.empty(index.size, np.int32)
    examples[numbers] = np.arange(len(hashes), dtype=np.int32)
    return numbers, examples
