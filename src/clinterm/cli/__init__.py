"""The `clinterm` command. Each module here declares one command and calls the API."""

import argparse
import gc
import logging
import re
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from clinterm import __version__
from clinterm.base.errors import ClintermError, UsageError
from clinterm.base.messages import log
from clinterm.base.process import dedicate

FAILED, WRONG_USAGE, SOME_UNREADABLE, INTERRUPTED = 1, 2, 3, 130
COMMANDS = "run find mine tune review train tag evaluate study select lexicon deid convert".split()
_KEYWORD = re.compile(r"`(\w+)=\w*`")  # an option, as the API's messages name it


class _Stderr(logging.Handler):
    """Prints messages, and notices those that name an unreadable document."""

    unreadable = False

    def __init__(self, flags: dict[str, str]) -> None:
        super().__init__()
        self._flags = flags

    def emit(self, record: logging.LogRecord) -> None:
        self.unreadable |= hasattr(record, "unreadable")
        print(
            _KEYWORD.sub(lambda x: self._flags.get(x[1], x[0]), record.getMessage()),
            file=sys.stderr,
        )


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="clinterm",
        description="Terms, problems, tests and treatments from clinical letters.",
        epilog="Start with: clinterm run FOLDER -o results",
    )
    top.add_argument("--version", action="version", version=f"clinterm {__version__}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        import_module(f"{__name__}.{name}").declare(commands)
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(parser().parse_args(arguments))
    command = options.pop("parser")
    messages = _Stderr({x.dest: x.option_strings[-1] for x in command._actions if x.option_strings})
    log.addHandler(messages)
    log.setLevel(logging.WARNING if options.pop("quiet", False) else logging.INFO)
    try:
        options.pop("command")(**options)
    except (ClintermError, OSError) as error:
        log.error("clinterm: %s", error)
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED
    except MemoryError:
        log.error("clinterm: there is not enough memory. Free some, or give less at a time.")
        return FAILED
    except KeyboardInterrupt:
        log.error("clinterm: interrupted; earlier results are as they were.")
        return INTERRUPTED
    finally:
        log.removeHandler(messages)
        log.setLevel(logging.NOTSET)
    return SOME_UNREADABLE if messages.unreadable else 0


def program() -> None:
    """The command as a process."""
    dedicate()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a kill tidies up as Ctrl-C does
    status = main()
    gc.freeze()  # a last collection would only delay the exit
    sys.exit(status)
