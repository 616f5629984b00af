"""`clinterm deid`."""

from pathlib import Path

from clinterm.cli import options


def declare(commands: options.Commands) -> None:
    summary = "hide names, places, dates and other identifiers"
    parser = options.command(commands, "deid", summary, options.verb("deidentify_to_file"))
    parser.epilog = (
        "Surrogates differ in each run, unless --seed is a secret number other than 0. "
        "With --patient-column, a patient's documents share their surrogates and date shift."
    )
    options.add_inputs(parser)
    options.add_output(parser, "OUT", "a folder, a file, or - for standard output", formats=True)
    parser.add_argument(
        "--style",
        choices=("label", "mask", "surrogate"),
        help="[NAME] (the default), asterisks, or invented identifiers with shifted dates",
    )
    parser.add_argument(
        "--key", type=Path, metavar="FILE", help="write the table that maps new ids to the old"
    )
    options.add_names(parser)
    options.add_execution(parser)
