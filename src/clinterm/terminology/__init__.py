"""The concepts that mentions are counted under, in a hierarchy."""
