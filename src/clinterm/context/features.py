"""What the model knows of a mention, a cue and the words between them."""

from typing import NamedTuple

import numpy as np

from clinterm.base.arrays import expand_ranges, steps
from clinterm.base.kernels import Array
from clinterm.context.cues import AFTER, KIND, KINDS, WITHIN, Cues
from clinterm.context.pairs import SAME_SENTENCE, CuePairs
from clinterm.context.templates import hashed, joined, templates_of
from clinterm.context.units import Units, first_at_or_after, last_at_or_before
from clinterm.text.tokens import NEWLINE, SPACE

BITS = 18  # features are hashed to this many
_DISTANCES = np.array([0, 1, 2, 3, 3, 4, 4, 4, *[5] * 5, *[6] * 8, 7], np.uint8)
# A path's skeleton leaves out its noun phrases, and its core even the words that join a list's
# items: so the last item of a long list reads like the first.
_IS_BONE = np.arange(len(KINDS)) >= KIND["comma"]
_IS_CORE = _IS_BONE & ~np.isin(KINDS, ("comma", "slash", "and", "or", "of", "in", "evidence"))

# Each template joins columns into one feature. A cue is known at four grains: `cue` is the phrase,
# `group` its list, `role` its assertion and side, and `side` that alone. What is learnt of scope at
# the coarse grains carries over to phrases that training never saw.
_JOINED_WITH = {
    "cue": ", label, adjacent, skeleton, core, cue_left, cue_right, cue_tail, cue_left_word, "
    "cue_right_word, cue_gaps adjacent",
    "group": ", label, section, distance, adjacent label, skeleton, skeleton label, core, "
    "core label, left, right, left right, cue_left, cue_right, cue_left cue_right, cue_gaps, "
    "cue_tail_word, cue_opener, cue_opener core, core opener label, "
    "cue_left cue_left2, cue_right cue_right2, cue_head, cue_head cue_tail, cue_head core, "
    "cue_opens, skeleton cue_left, skeleton cue_right, last_word",
    "role": "section label, distance, skeleton, skeleton right, core, left, left opener, "
    "left left2, left ending, left opener ending, right, right right2, first_word, last_word, "
    "left_word, right_word, brackets, line_break, length",
    "side": "distance, skeleton, core, left opener",
}
_TEMPLATES = templates_of(_JOINED_WITH)


class PairFeatures(NamedTuple):
    """The rows of weights for each pair of a mention and a cue."""

    fixed: Array  # one for each template and pair
    owners: Array  # the pair that has each of `varying`
    varying: Array  # those of the words between, which may be any number


def _surroundings(units: Units, cues: Cues, pairs: CuePairs) -> dict[str, Array]:
    """The columns that tell what stands around the mention and the cue."""
    kinds, hashes, gaps, cue = units.kinds, units.hashes, units.gaps, pairs.cues
    last, is_edge = len(kinds) - 1, kinds == KIND["edge"]
    # Look past the rest of the noun phrase, so that a bare head reads like the whole phrase.
    outside = is_edge | (kinds >= KIND["comma"])
    before, after = last_at_or_before(outside), first_at_or_after(outside)
    left, right = before[pairs.firsts - 1], after[pairs.stops]
    brackets = (kinds == KIND["opening"]).view(np.int8) - (kinds == KIND["closing"])
    depths, breaks = np.cumsum(brackets, dtype=np.int32), np.cumsum(gaps > SPACE, dtype=np.int32)
    sides, near = cues.sides[pairs.groups], pairs.origins == SAME_SENTENCE

    def beyond(positions: Array, further: Array) -> Array:
        return np.where(is_edge[positions], 0, kinds[further])

    return {
        "side": sides + 3 * pairs.origins,
        "role": (sides + 3 * pairs.origins) * 8 + cues.assertions[pairs.groups],
        "group": cues.group_hashes[pairs.groups] + pairs.origins,
        "cue": (hashes[cue] ^ cues.group_hashes[pairs.groups]) + pairs.origins,
        "distance": _DISTANCES.take(pairs.path_stops - pairs.path_firsts, mode="clip"),
        "length": np.minimum(pairs.stops - pairs.firsts, 6) * (sides == WITHIN),
        "adjacent": np.where(sides == AFTER, right == cue, left == cue),
        "left": np.where(left == cue, len(KINDS), kinds[left]),
        "left2": beyond(left, before[left - 1]),
        "opener": kinds[left + 1],
        "right": np.where(right == cue, len(KINDS), kinds[right]),
        "right2": beyond(right, after[np.minimum(right + 1, last)]),
        "ending": kinds[first_at_or_after(is_edge | (kinds > KIND["slash"]))[pairs.stops]],
        "first_word": hashes[pairs.firsts],
        "last_word": hashes[pairs.stops - 1],
        "left_word": hashes[pairs.firsts - 1],
        "right_word": hashes[pairs.stops],
        "cue_head": kinds[before[cue - 1]],
        "cue_tail": kinds[after[cue + 1]],
        "cue_tail_word": hashes[after[cue + 1]],
        "cue_opener": kinds[units.edges[units.sentences_of(cue)] + 1],
        "cue_opens": is_edge[before[cue - 1]],
        "cue_left": kinds[cue - 1],
        "cue_left2": beyond(cue - 1, cue - 2),
        "cue_right": kinds[cue + 1],
        "cue_right2": beyond(cue + 1, np.minimum(cue + 2, last)),
        "cue_left_word": hashes[cue - 1],
        "cue_right_word": hashes[cue + 1],
        "cue_gaps": np.minimum(gaps[cue], NEWLINE) * 4 + np.minimum(gaps[cue + 1], NEWLINE),
        "brackets": np.sign(depths[cue] - depths[pairs.firsts - 1]) * near + 1,
        "line_break": breaks[pairs.path_stops] > breaks[pairs.path_firsts - 1],
    }


def _links(owners: Array, kinds: Array) -> tuple[Array, Array]:
    """A hash of each kind in a path with the one before it, repeats left out."""
    fresh = steps(owners * len(KINDS) + kinds, -1) != 0
    owners, kinds = owners[fresh], kinds[fresh].astype(np.uint32)
    previous = np.where(steps(owners, -1) == 0, np.concatenate([kinds[-1:], kinds[:-1]]), 0)
    return owners, hashed(link=previous * len(KINDS) + kinds)[0]


def skeleton(owners: Array, kinds: Array, size: int, kept: Array = _IS_BONE) -> Array:
    """For each of `size` paths, a hash of the kinds of word in it that a mask keeps."""
    bones = kept[kinds]
    return np.bincount(*_links(owners[bones], kinds[bones]), size).astype(np.uint64)


def scores_of(found: PairFeatures, weights: Array) -> Array:
    scores: Array = weights.take(found.fixed).sum(axis=0, dtype=np.float64)
    return scores + np.bincount(found.owners, weights.take(found.varying), len(scores))


def features(
    units: Units, cues: Cues, pairs: CuePairs, labels: Array, sections: Array
) -> PairFeatures:
    """`labels` and `sections` are those of the mentions."""
    size = len(pairs.cues)
    owners, positions = expand_ranges(pairs.path_firsts, pairs.path_stops)
    kinds = units.kinds[positions]
    bones = _IS_BONE[kinds]
    linked, links = _links(owners[bones], kinds[bones])
    plain = _surroundings(units, cues, pairs) | {
        "label": labels[pairs.mentions],
        "section": sections[pairs.mentions],
        "skeleton": np.bincount(linked, links, size).astype(np.uint64),
        "core": skeleton(owners, kinds, size, _IS_CORE),
    }
    columns, fixed = joined(plain, _TEMPLATES)

    crossed = np.zeros(size * len(KINDS), bool)
    crossed[owners * len(KINDS) + kinds] = True
    crossers, crossed_kinds = np.divmod(np.flatnonzero(crossed), len(KINDS))
    crossings = hashed(crosses=crossed_kinds)[0]
    varying = [
        ("role", linked, links),
        ("role", owners[bones], hashed(word=units.hashes[positions[bones]])[0]),
        *((grain, crossers, crossings) for grain in ("side", "role", "group")),
    ]
    shift = np.uint32(32 - BITS)
    return PairFeatures(
        fixed >> shift,
        np.concatenate([whose for _, whose, _ in varying]),
        np.concatenate([columns[grain][whose] + more for grain, whose, more in varying]) >> shift,
    )
