"""The rankers' weights, and the file that holds them."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from clinterm.base.errors import ClintermError
from clinterm.base.files import atomic
from clinterm.formats.decoding import decode


def checked_weights(weights: Mapping[str, float], rankers: Sequence[str]) -> list[float]:
    """Each ranker's share of the sum. A ranker that is left out has none."""
    if unknown := sorted(set(weights) - set(rankers)):
        raise ClintermError(
            f"The weights name {', '.join(unknown)}, and this method's rankers are "
            f"{', '.join(rankers)}. Use the `method=` and `filter=` that they were tuned with."
        )
    shares = [weights.get(name, 0) for name in rankers]
    numbers = all(isinstance(share, int | float) and 0 <= share < 1e300 for share in shares)
    if not numbers or not any(shares):
        raise ClintermError("Weights are numbers that are 0 or more, and not all 0.")
    return [share / math.fsum(shares) for share in shares]


def read_weights(path: Path) -> tuple[str | None, dict[str, float]]:
    """The method that a file names, if it does, and its weights."""
    try:
        held = json.loads(decode(path.read_bytes()))
    except (ValueError, RecursionError):
        held = None
    weights = held.get("weights", held) if isinstance(held, dict) else None
    if not isinstance(weights, dict) or not isinstance(held.get("method", ""), str):
        raise ClintermError(f"{path} is not a file of weights, such as `clinterm tune` writes.")
    return held.get("method"), weights


def write_weights(path: Path, method: str, weights: Mapping[str, float], **more: Any) -> None:
    with atomic(path) as partial:
        held = {"method": method, "weights": weights, **more}
        partial.write_text(json.dumps(held, indent=2) + "\n", "utf-8")
