"""The files that queries read, in the folder `tables` of `run`'s output."""

TABLES = "tables"
FORMAT = 1
NAMES = ("documents", "mentions", "measurements", "concepts", "wordings")  # of the Parquet files
SETTINGS = "settings.json"
LEXICON = "lexicon"  # the user's own, if the run had any
FROM_MENTIONS = tuple(f"{name}.parquet" for name in NAMES[1:])
FILES = ("documents.parquet", *FROM_MENTIONS, SETTINGS)
