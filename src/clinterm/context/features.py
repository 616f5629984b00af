"""What the model knows of a mention, a cue and the words between them."""

from collections.abc import Iterator

import numpy as np

from clinterm.base.kernels import Array
from clinterm.context.candidates import Candidates
from clinterm.context.cues import KIND, KINDS, Cues, stable_hash
from clinterm.context.wording import Wording, first_at_or_after, last_at_or_before, spread

BITS = 18  # features are hashed to this many
_PRIME = np.uint32(0x9E3779B1)
_JOINTS = [KIND[kind] for kind in ("comma", "slash", "and", "or", "of", "in", "evidence")]
_DISTANCES = np.array([1, 2, 3, 5, 8, 13, 21])

# Each template joins these columns into one feature. `role` is a cue's assertion and side, and
# `side` its side alone: what is learnt of scope with them carries over to rare cues.
_TEMPLATES = [
    template.split()
    for template in (
        "group", "cue", "group label", "cue label", "group section", "role section label",
        "side distance", "group distance", "role distance", "cue adjacent", "group adjacent label",
        "side skeleton", "role skeleton", "group skeleton", "group skeleton label", "cue skeleton",
        "role left", "group left", "role left opener", "role left left2", "side left opener",
        "role right", "group right", "role right right2", "group left right", "role left ending",
        "role left opener ending", "group cue_left", "group cue_right", "cue cue_left",
        "cue cue_right", "group cue_left cue_right", "group cue_right cue_right2",
        "group cue_left cue_left2", "cue cue_left_word", "cue cue_right_word", "group cue_gaps",
        "cue cue_gaps adjacent", "role first_word", "role last_word", "group last_word",
        "role left_word", "role right_word", "role brackets", "group skeleton cue_right",
        "group skeleton cue_left", "role skeleton right", "role line_break",
        "side core", "role core", "group core", "group core label", "cue core", "group cue_head",
        "group cue_head cue_tail", "cue cue_tail", "group cue_head core", "group cue_start", "role length",
    )
]  # fmt: skip


def _columns(wording: Wording, cues: Cues, pairs: Candidates) -> dict[str, Array]:
    kinds, hashes, gaps, cue = wording.kinds, wording.hashes, wording.gaps, pairs.cues
    last = len(kinds) - 1
    # Look past the rest of the noun phrase, so that a bare head reads like the whole phrase.
    outside = (kinds == KIND["edge"]) | (kinds >= KIND["comma"])
    before, after = last_at_or_before(outside), first_at_or_after(outside)
    left, right = before[pairs.firsts - 1], after[pairs.stops]
    ending = first_at_or_after((kinds == KIND["edge"]) | (kinds > KIND["slash"]))[pairs.stops]
    depths = np.cumsum(
        (kinds == KIND["opening"]).view(np.int8) - (kinds == KIND["closing"]), dtype=np.int32
    )
    breaks = np.cumsum(gaps > 1, dtype=np.int32)
    side = cues.sides[pairs.groups] + 3 * pairs.origins
    opening = wording.edges[np.searchsorted(wording.edges, pairs.firsts) - 1]
    distance = pairs.path_stops - pairs.path_firsts

    def beyond(units: Array, further: Array) -> Array:
        return np.where(kinds[units] == KIND["edge"], 0, kinds[further])

    return {
        "side": side,
        "role": side * 8 + cues.assertions[pairs.groups],
        "group": cues.group_hashes[pairs.groups] + pairs.origins,
        "cue": (hashes[cue] ^ cues.group_hashes[pairs.groups]) + pairs.origins,
        "distance": np.searchsorted(_DISTANCES, distance, "right"),
        "adjacent": np.where(side == 2, right == cue, left == cue),
        "left": np.where(left == cue, len(KINDS), kinds[left]),
        "left2": beyond(left, before[left - 1]),
        "opener": kinds[left + 1],
        "right": np.where(right == cue, len(KINDS), kinds[right]),
        "right2": beyond(right, after[np.minimum(right + 1, last)]),
        "ending": kinds[ending],
        "cue_head": kinds[before[cue - 1]],
        "cue_tail": kinds[after[cue + 1]],
        "cue_start": before[cue - 1] == opening,
        "length": np.minimum(pairs.stops - pairs.firsts, 6) * (side == 1),
        "cue_left": kinds[cue - 1],
        "cue_left2": beyond(cue - 1, cue - 2),
        "cue_right": kinds[cue + 1],
        "cue_right2": beyond(cue + 1, np.minimum(cue + 2, last)),
        "cue_left_word": hashes[cue - 1],
        "cue_right_word": hashes[cue + 1],
        "cue_gaps": np.minimum(gaps[cue], 3) * 4 + np.minimum(gaps[cue + 1], 3),
        "first_word": hashes[pairs.firsts],
        "last_word": hashes[pairs.stops - 1],
        "left_word": hashes[pairs.firsts - 1],
        "right_word": hashes[pairs.stops],
        "brackets": np.sign(depths[cue] - depths[pairs.firsts - 1]) * (pairs.origins == 0) + 1,
        "line_break": breaks[pairs.path_stops] > breaks[pairs.path_firsts - 1],
    }


def _hashed(name: str, *columns: Array) -> Array:
    state = np.uint32(stable_hash(name))
    for column in columns:
        state = (state ^ column.astype(np.uint32, copy=False)) * _PRIME
        state ^= state >> np.uint32(15)
    return (state * _PRIME) >> np.uint32(32 - BITS)


def _links(owners: Array, kinds: Array) -> tuple[Array, Array]:
    """A hash of each kind in a path with the one before it, repeats left out."""
    fresh = np.diff(owners * len(KINDS) + kinds, prepend=-1) != 0
    owners, kinds = owners[fresh], kinds[fresh]
    previous = np.where(np.diff(owners, prepend=-1) == 0, np.roll(kinds, 1), 0)
    return owners, _hashed("link", previous, kinds)


def _sums(owners: Array, links: Array, size: int) -> Array:
    return np.bincount(owners, links, size)


def features(
    wording: Wording, cues: Cues, pairs: Candidates, labels: Array, sections: Array
) -> Iterator[tuple[Array, Array]]:
    """Batches of (pair, feature). `labels` and `sections` are those of the mentions."""
    columns = _columns(wording, cues, pairs)
    columns |= {"label": labels[pairs.mentions], "section": sections[pairs.mentions]}
    everyone = np.arange(len(pairs.cues))
    owners, units = spread(pairs.path_firsts, pairs.path_stops)
    kinds = wording.kinds[units]

    # The skeleton is the path less its noun phrases and repeats: a list of any length has one.
    # The core drops even the words that join a list's items.
    bones, joints = kinds >= KIND["comma"], np.isin(kinds, _JOINTS)
    bone_owners, links = _links(owners[bones], kinds[bones])
    columns["skeleton"] = _sums(bone_owners, links, len(everyone))
    columns["core"] = _sums(*_links(owners[bones & ~joints], kinds[bones & ~joints]), len(everyone))
    columns = {name: column.astype(np.uint32) for name, column in columns.items()}
    for template in _TEMPLATES:
        yield everyone, _hashed(" ".join(template), *(columns[name] for name in template))

    yield bone_owners, _hashed("role link", columns["role"][bone_owners], links)
    crossed = np.zeros((len(everyone), len(KINDS)), bool)
    crossed[owners, kinds] = True
    crossers, crossed_kinds = np.nonzero(crossed)
    for name in ("side", "role", "group"):
        yield crossers, _hashed(f"{name} crosses", columns[name][crossers], crossed_kinds)
    yield (
        owners[bones],
        _hashed("word", columns["role"][owners[bones]], wording.hashes[units[bones]]),
    )
