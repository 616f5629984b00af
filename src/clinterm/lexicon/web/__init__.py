"""The only code that reaches other machines for a lexicon: crawling and downloading."""
