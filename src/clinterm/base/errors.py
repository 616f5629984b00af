"""The errors that users see. Each gives the reason and what to do; none quotes a document.

A message names an option as the API does, in backticks: `text_column=`, `link=False`. The command
rewrites these as its flags.
"""


class ClintermError(Exception):
    """The job cannot be done. The command prints the message and exits with status 1."""


class UsageError(ClintermError, ValueError):
    """The options or arguments are wrong. The command exits with status 2."""


class UnknownOption(UsageError, TypeError):
    """A keyword that the verb does not take."""
