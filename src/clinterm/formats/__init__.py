"""Documents, annotations and tables, in and out."""
