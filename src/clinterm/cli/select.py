from pathlib import Path

from clinterm.cli import options
from clinterm.study.strategies import STRATEGIES


def declare(commands: options.Commands) -> None:
    summary = "the documents most worth annotating next, with mentions to correct"
    parser = options.command(commands, "select", summary, options.verb("select"))
    options.add_inputs(parser)
    parser.add_argument("-n", type=options.positive, required=True, help="how many documents")
    options.add_output(parser, "OUT", "a .jsonl file, or a folder for brat", formats=True)
    parser.add_argument("--by", choices=STRATEGIES, help="default: combined")
    parser.add_argument(
        "--model",
        dest="models",
        action="append",
        metavar="MODEL",
        help="the tagger that is to be improved (default: builtin)",
    )
    parser.add_argument(
        "--annotated",
        action="append",
        type=Path,
        metavar="INPUT",
        help="documents that are done already; may be repeated",
    )
    options.add_privacy(parser)
    options.add_execution(parser)
