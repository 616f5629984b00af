"""The ways in which `select` can judge a document."""

STRATEGIES = ("combined", "length", "vocabulary", "uncertainty")
