"""Linking mentions and terms to the codes of a lexicon."""
