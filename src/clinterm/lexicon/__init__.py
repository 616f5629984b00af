"""Vocabularies: reading them, normalising their names, and finding those names in text."""
