"""One sequence engine, and the taggers built on it."""
