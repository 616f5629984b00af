"""Documents, and the columnar Corpus that every job works on."""
