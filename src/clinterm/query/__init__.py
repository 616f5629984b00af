"""Questions about a folder that `run` wrote, and the one meaning of a count."""
