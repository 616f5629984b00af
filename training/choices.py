"""Fit a linear model that chooses one of a mention's cues, or none, as assertion and side do."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse

from clinterm.base import archive


class Choices(NamedTuple):
    """A row for each option of each mention. The option of no cue has no features."""

    matrix: Any
    mentions: np.ndarray
    right: np.ndarray
    weights: np.ndarray  # of the mentions; 0 if no option is right


def feature_matrix(found: tuple[np.ndarray, ...], rows: int, bits: int) -> Any:
    """From a row of features for each template, and any number of further ones with their rows."""
    fixed, owners, varying = found
    cells = np.r_[np.indices(fixed.shape)[1].ravel(), owners], np.r_[fixed.ravel(), varying]
    return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), (rows, 1 << bits))


def choices(
    found: tuple[np.ndarray, ...],
    bits: int,
    mentions: np.ndarray,
    values: np.ndarray,
    gold: np.ndarray,
    weight: float,
) -> Choices:
    """Each pair of a mention and a cue gives one of `values`. No cue gives the value 0."""
    asked = np.unique(mentions)
    mentions, values = np.r_[mentions, asked], np.r_[values, np.zeros_like(asked)]
    right, numbers = values == gold[mentions], np.searchsorted(asked, mentions)
    weights = weight * (np.bincount(numbers, right) > 0)
    return Choices(feature_matrix(found, len(values), bits), numbers, right, weights)


def fit(parts: list[Choices], penalty: float) -> np.ndarray:
    """Maximise the probability of the options that give the right value, whichever they are."""
    matrices, mentions, right, weights = zip(*parts, strict=True)
    offsets = np.cumsum([0, *map(len, weights)])
    mentions = np.concatenate([each + at for each, at in zip(mentions, offsets, strict=False)])
    whole, right, weights = sparse.vstack(matrices), np.concatenate(right), np.concatenate(weights)
    used = np.flatnonzero(np.bincount(whole.indices) > 2)
    matrix = whole[:, used].astype(float)

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.clip(matrix @ theta, -60, 60))
        total, good = np.bincount(mentions, odds), np.bincount(mentions, odds * right) + 1e-300
        slopes = weights[mentions] * (odds / total[mentions] - odds * right / good[mentions])
        cost = weights @ np.log(total / good) + penalty * theta @ theta / 2
        return cost, slopes @ matrix + penalty * theta

    start, limits = np.zeros(len(used)), {"maxiter": 100, "maxcor": 6}
    found = np.zeros(whole.shape[1])
    found[used] = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=limits).x
    return found


def save(model: tuple[Path, str, int], weights: np.ndarray) -> None:
    rounded = (np.round(weights * 128) / 128).astype(np.float16)  # so that the file is small
    archive.save(*model, {}, {"weights": rounded}, compress=True)
