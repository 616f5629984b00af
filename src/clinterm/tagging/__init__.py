"""Taggers on the sequence engine: their attributes, training, rules, files and scores."""
