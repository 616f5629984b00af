"""`clinterm convert`."""

from clinterm.cli import options
from clinterm.formats.catalogue import READ, WRITTEN


def declare(commands: options.Commands) -> None:
    summary = "write documents and their annotations in another format"
    parser = options.command(commands, "convert", summary, options.verb("convert"))
    parser.epilog = f"Reads: {', '.join(READ)}. Writes: {', '.join(WRITTEN)}. Nothing is hidden."
    options.add_inputs(parser)
    options.add_output(parser, "OUT", "a file, a folder, or - for standard output", formats=True)
    options.add_export(parser)
    options.add_execution(parser)
