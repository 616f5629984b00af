"""Files that hold one letter each."""
