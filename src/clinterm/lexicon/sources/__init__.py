"""Readers of vocabularies. Each gives a stream of entries."""
