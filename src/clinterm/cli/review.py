import argparse
from pathlib import Path

from clinterm.cli import options


def declare(commands: options.Commands) -> None:
    summary = "vote on terms and correct mentions in the browser"
    parser = options.command(commands, "review", summary, options.verb("serve_review"))
    parser.add_argument("results", type=Path, metavar="DIR", help="a folder that `run` wrote")
    parser.add_argument("--port", type=_port, metavar="N", help="default: any that is free")
    parser.add_argument(
        "--no-browser", dest="browser", action="store_false", help="only print the link"
    )


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port, from 0 to 65535")
    return int(text)
