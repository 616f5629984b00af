"""The settings of training. This module is light, so that `--help` can use it."""

from dataclasses import dataclass, replace

from clinterm.base.errors import UsageError
from clinterm.tagging.templates import GROUPS

# Each algorithm's chains: how the weights are learnt, and the order.
ALGORITHMS = {
    "crf": [("crf", 1)],
    "crf2": [("crf", 2)],
    "memm": [("memm", 1)],
    "memm2": [("memm", 2)],
    "hmm": [("hmm", 1)],
    "dictionary": [],
    "vote": [("crf", 1), ("crf", 2), ("memm", 2), ("hmm", 1)],
}
SCHEMES = ("bioes", "bio")
RULES = ("boundaries", "coordination", "abbreviations", "consistency", "vagueness")
WIDEST = 8  # tokens on either side


@dataclass(frozen=True)
class Settings:
    algorithm: str = "crf"
    scheme: str = "bioes"
    per_label: bool = False  # a chain for each label, as in the paper
    window: tuple[int, int] = (2, 2)  # tokens seen to the left and to the right
    without: tuple[str, ...] = ()  # groups of features to leave out
    rules: tuple[str, ...] | None = None  # None keeps those that help on held-out documents
    epochs: int | None = None  # None gives a small corpus more passes than a large one
    rate: float = 0.07
    dropout: float = 0.45
    margin: float = 1.0
    negligible: float = 0.02  # a feature whose weights are all smaller is not stored
    seed: int = 0

    def __post_init__(self) -> None:
        for what, given, known in (
            ("algorithm", [self.algorithm], ALGORITHMS),
            ("scheme", [self.scheme], SCHEMES),
            ("group of features", self.without, GROUPS),
            ("rule", self.rules or (), RULES),
        ):
            for name in set(given) - set(known):
                raise UsageError(f"There is no {what} {name!r}. Choose from: {', '.join(known)}.")
        if not all(0 <= reach <= WIDEST for reach in self.window):
            raise UsageError(f"A window reaches 0 to {WIDEST} tokens on each side.")
        if self.seed < 0 or not 0 <= self.dropout < 1 or self.rate <= 0:
            raise UsageError("The seed must be 0 or more, dropout below 1, and the rate above 0.")

    def gentler(self) -> "Settings":
        """For adapting a model, so that a few letters do not undo what many taught it."""
        return replace(self, rate=0.015, dropout=0.65, margin=0.5, epochs=self.epochs or 10)
