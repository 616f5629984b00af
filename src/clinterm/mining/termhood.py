"""A small neural network that turns a candidate's evidence into the odds that it is a term."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clinterm.base import archive
from clinterm.base.archive import Arrays
from clinterm.base.files import DATA, listed
from clinterm.base.kernels import Array
from clinterm.mining.counting import Flag
from clinterm.mining.evidence import Evidence, term_evidence
from clinterm.mining.tally import BEST_CHANCE, Tally
from clinterm.mining.words import phrase_keys

KIND, VERSION = "termhood model", 1
_STEP = 1 << 14  # candidates at a time, which bounds memory and keeps them in the cache
_HOPELESS = 0.004  # a fragment of a phrase is not weighed if the tagger never gives it more
_GIVEN = 2.5  # what a name in the user's own lexicon gains, in log-odds


class Judgement(NamedTuple):
    chances: Array  # that each candidate is a term
    traits: Array  # the hidden layer, from which votes learn


@dataclass(frozen=True, eq=False)
class Termhood:
    """One hidden layer. The last row of each layer's weights is its bias."""

    inputs: list[str]
    weights: dict[str, float]  # the ensemble's, which were learnt with this model
    hidden: Array
    output: Array

    def _judge(self, evidence: Evidence, given: Array) -> Judgement:
        inputs = np.array([evidence[name] for name in self.inputs], np.float32)
        traits = np.tanh(inputs.T @ self.hidden[:-1] + self.hidden[-1])
        odds = traits @ self.output[:-1] + self.output[-1] + _GIVEN * given
        return Judgement(1 / (1 + np.exp(-odds)), traits)

    def judge(self, tally: Tally, words: Evidence, medical: bool) -> Judgement:
        size = tally.candidates.size
        whole = Judgement(
            np.zeros(size, np.float32), np.zeros((size, len(self.output) - 1), np.float16)
        )
        hopeful = worth_weighing(tally, medical)
        for start in range(0, len(hopeful), _STEP):
            rows = hopeful[start : start + _STEP]
            given = tally.evidence.values[rows, Flag.GIVEN] > 0
            part = self._judge(term_evidence(tally, rows, words, medical), given)
            whole.chances[rows], whole.traits[rows] = part
        return whole

    def stored(self) -> tuple[dict[str, object], Arrays]:
        meta: dict[str, object] = {"inputs": self.inputs, "weights": self.weights}
        return meta, {"hidden": self.hidden, "output": self.output}


def worth_weighing(tally: Tally, medical: bool) -> Array:
    evidence = tally.evidence.values
    vouched = evidence[:, [Flag.WHOLE, Flag.LISTED, Flag.LONG_FORM]].any(axis=1)
    hopeful = vouched | (evidence[:, BEST_CHANCE] > _HOPELESS) | (not medical)
    barred = tally.candidates.find(phrase_keys(" ".join(listed("not_terms.txt")).split()))
    hopeful[barred[barred >= 0]] = False
    return np.flatnonzero(hopeful)


def file_of(medical: bool) -> str:
    return "termhood_medical.weights" if medical else "termhood_general.weights"


@functools.cache
def builtin_termhood(medical: bool) -> Termhood:
    meta, arrays = archive.load(DATA / file_of(medical), KIND, VERSION)
    return Termhood(meta["inputs"], meta["weights"], arrays["hidden"], arrays["output"])
