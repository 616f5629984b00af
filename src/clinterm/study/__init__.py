"""Experiments on taggers, and ways to a tagger with less annotation."""
