"""What happened: whether a mention is current, past, done, planned or an allergy."""
