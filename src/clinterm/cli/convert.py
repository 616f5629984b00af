"""`clinterm convert`."""

from pathlib import Path

from clinterm.cli import options
from clinterm.formats.catalogue import READ, WRITTEN


def declare(commands: options.Commands) -> None:
    summary = "write documents and their annotations in another format"
    parser = options.command(commands, "convert", summary, options.verb("convert"))
    parser.epilog = f"Reads: {', '.join(READ)}. Writes: {', '.join(WRITTEN)}. Nothing is hidden."
    options.add_inputs(parser)
    options.add_output(parser, "OUT", "a file, a folder, or - for standard output", formats=True)
    parser.add_argument(
        "--concepts", type=Path, metavar="FILE", help="OMOP's CONCEPT.csv, for --format omop"
    )
    options.add_execution(parser)
