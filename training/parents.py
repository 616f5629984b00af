"""Rebuild the network that suggests parents, from tenths of the core that are held out in turn."""

import zlib
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clinterm.base import archive
from clinterm.base.files import DATA
from clinterm.base.kernels import Array
from clinterm.linking.builtin import BuiltinLinker
from clinterm.linking.parents import FILE, KIND, VERSION, Parents
from clinterm.terminology.compiling import compiled
from clinterm.terminology.core import core
from clinterm.terminology.files import written

DEVELOPMENT, TEST, *TRAINING = range(10)
_HIDDEN, _STEPS, _BATCH, _RATE, _DECAY = 48, 5000, 24, 0.01, 3e-4


class Question(NamedTuple):
    term: str
    broader: list[str]
    parents: set[str]


def held_out(tenth: int) -> tuple[Parents, list[Question]]:
    """What the other nine tenths say, with no long tail, and a question for each concept."""
    held = {x.name for x in core() if zlib.crc32(x.name.encode()) % 10 == tenth}

    def above(name: str) -> set[str]:
        """Its parents, or those of a parent that is itself held out."""
        parents = core().parents(name)
        return {x for each in parents for x in (above(each) if each in held else [each])}

    kept = [
        replace(x, parents=tuple(sorted(above(x.name)))) for x in written() if x.name not in held
    ]
    linker = BuiltinLinker(compiled(kept, []))
    return Parents(kept), [Question(x, linker.broader(x), above(x)) for x in sorted(held)]


def fitted(evidence: Array, right: Array) -> dict[str, Array]:
    """By Adam, so that a softmax over each term's candidates falls on its true parents."""
    random = np.random.default_rng(0)
    shapes = {"hidden": (evidence.shape[2], _HIDDEN), "bias": _HIDDEN, "output": _HIDDEN}
    weights = {x: random.normal(0, 0.1, shape).astype(np.float32) for x, shape in shapes.items()}
    moments = {name: np.zeros((2, *each.shape), np.float32) for name, each in weights.items()}
    for step in range(_STEPS):
        batch = random.integers(len(evidence), size=_BATCH)
        inputs = evidence[batch].reshape(-1, evidence.shape[2]).astype(np.float32)
        hidden = np.tanh(inputs @ weights["hidden"] + weights["bias"])
        odds = np.exp(hidden @ weights["output"]).reshape(_BATCH, -1)
        given, wanted = (x / x.sum(axis=1, keepdims=True) for x in (odds, odds * right[batch]))
        error = (given - wanted).ravel() / _BATCH
        back = np.outer(error, weights["output"]) * (1 - hidden**2)
        slopes = {"hidden": inputs.T @ back, "bias": back.sum(axis=0), "output": error @ hidden}
        for name, (mean, square) in moments.items():
            slope = slopes[name] + _DECAY * weights[name]
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weights[name] -= _RATE * (1 - step / _STEPS) * mean / (np.sqrt(square) + 1e-6)
    return weights


if __name__ == "__main__":
    examples = []
    for model, questions in map(held_out, TRAINING):
        for term, broader, parents in questions:
            rows, found = model.evidence(term, broader)
            if any(true := [model.names[row] in parents for row in rows]):
                examples.append((found.astype(np.float16), true))
    archive.save(
        DATA / FILE, KIND, VERSION, {}, fitted(*map(np.array, zip(*examples, strict=True)))
    )
    print(len(examples), "terms")
