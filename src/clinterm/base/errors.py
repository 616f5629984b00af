"""The errors that users see. Each gives the reason and what to do; none quotes a document."""


class ClintermError(Exception):
    """The job cannot be done. The command prints the message and exits with status 1."""


class UsageError(ClintermError, ValueError):
    """The options or arguments are wrong. The command exits with status 2."""
