"""The ways in which `select` can judge a document."""

from clinterm.base.errors import UsageError

STRATEGIES = ("combined", "length", "vocabulary", "uncertainty")


def check_strategy(name: str) -> None:
    if name not in STRATEGIES:
        raise UsageError(f"There is no strategy {name!r}. Choose from: {', '.join(STRATEGIES)}.")
