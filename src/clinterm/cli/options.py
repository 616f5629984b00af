"""Options that several commands share. Each is stored under the name that the API gives it.

An option that the user leaves out is not passed on, so defaults are written once, in the API.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

Commands = Any  # what `add_subparsers` returns has no public name
Parser = argparse.ArgumentParser


def command(commands: Commands, name: str, summary: str, call: Callable[..., Any]) -> Parser:
    """Declare a command, which calls `call` with its options as keywords."""
    parser: Parser = commands.add_parser(
        name, help=summary, description=summary, argument_default=argparse.SUPPRESS
    )
    parser.set_defaults(command=call, parser=parser)
    parser.add_argument("-q", "--quiet", action="store_true", help="print only warnings and errors")
    return parser


def verb(name: str) -> Callable[..., Any]:
    """One of the API's verbs, imported only when its command runs."""

    def call(**options: Any) -> Any:
        import clinterm

        return getattr(clinterm, name)(**options)

    return call


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def add_inputs(parser: Parser, metavar: str = "INPUT") -> None:
    parser.add_argument(
        "inputs", nargs="+", type=Path, metavar=metavar, help="a file, a folder, a zip, or -"
    )
    add_reading(parser)


def add_reading(parser: Parser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument("--text-column", metavar="NAME", help="a table's column of notes")
    group.add_argument("--id-column", metavar="NAME", help="a table's column of document ids")
    group.add_argument("--line-column", metavar="NAME", help="orders the rows of a split note")
    group.add_argument(
        "--keep-column",
        dest="keep_columns",
        action="append",
        metavar="NAME",
        help="carry a table's column into the output",
    )
    group.add_argument("--patient-column", metavar="NAME", help="a table's column of patient ids")
    group.add_argument("--date-column", metavar="NAME", help="a table's column of dates")
    group.add_argument("--date-order", choices=("dmy", "mdy"), help="how to read 04/03/2024")
    group.add_argument("--input-format", metavar="FORMAT", help="if the name does not tell it")
    group.add_argument(
        "--label",
        dest="labels",
        action="append",
        metavar="OLD=NEW",
        help="rename or merge labels (OLD may be A,B or *); an empty NEW drops them, ? masks them",
    )


def add_output(parser: Parser, metavar: str, what: str, *, formats: bool = False) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar=metavar, help=what)
    if formats:
        parser.add_argument("--format", help="the output's format, if not its extension's")


def add_export(parser: Parser) -> None:
    group = parser.add_argument_group("for --format omop")
    group.add_argument("--concepts", type=Path, metavar="PATH", help="Athena's vocabulary folder")
    group.add_argument("--first-id", type=positive, metavar="N", help="the first note_nlp_id")
    group.add_argument("--bigint", action="store_true", help="allow ids past 32 bits")


def add_execution(parser: Parser) -> None:
    group = parser.add_argument_group("execution")
    group.add_argument("--seed", type=int, help="for all that is random (default: 0)")
    group.add_argument(
        "--workers", type=positive, metavar="N", help="processes (default: all cores on large jobs)"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def add_privacy(parser: Parser) -> None:
    group = parser.add_argument_group("privacy")
    group.add_argument("--keep-identifiers", action="store_true", help="hide nothing")
    add_names(group)


def add_names(group: Any) -> None:
    group.add_argument("--names", type=Path, metavar="FILE", help="known names to hide, one a line")


def add_lexicons(parser: Parser) -> None:
    parser.add_argument(
        "--lexicon",
        dest="lexicons",
        action="append",
        metavar="L",
        help="a built lexicon, any source of one, or 'builtin'; may be repeated",
    )
