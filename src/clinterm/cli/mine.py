from pathlib import Path

from clinterm.cli import options
from clinterm.mining.methods import METHODS


def declare(commands: options.Commands) -> None:
    parser = options.command(
        commands, "mine", "list the documents' terms, best first", options.verb("mine")
    )
    options.add_inputs(parser)
    options.add_output(parser, "terms.csv", "the table of terms to write", formats=True)
    add_mining(parser)
    options.add_lexicons(parser)
    options.add_privacy(parser)
    options.add_execution(parser)


def add_mining(parser: options.Parser) -> None:
    group = parser.add_argument_group("terms")
    group.add_argument("--method", choices=METHODS, help="default: ensemble")
    group.add_argument(
        "--all", action="store_true", help="list rejected candidates too, and rare unknown words"
    )
    group.add_argument("--weights", type=Path, metavar="weights.json", help="as `tune` writes")
    group.add_argument(
        "--votes", action="append", type=Path, metavar="votes.csv", help="re-rank from these votes"
    )
    add_candidates(group)


def add_candidates(group: options.Commands) -> None:
    group.add_argument(
        "--no-filter", dest="filter", action="store_false", help="for text outside medicine"
    )
    group.add_argument(
        "--pattern", help="closed, semi-closed, open, wide, or tags such as '<ADJ>*<NOUN>+'"
    )
    group.add_argument("--longest", type=options.positive, metavar="N", help="words in a term")
    group.add_argument(
        "--min-support",
        type=float,
        metavar="S",
        help="PrefixSpan's least share or count of documents (default: 0.001)",
    )
