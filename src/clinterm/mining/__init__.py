"""Finding and ranking the terms of a corpus."""
