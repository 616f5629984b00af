from pathlib import Path

from clinterm.cli import options
from clinterm.cli.mine import add_candidates
from clinterm.mining.methods import ENSEMBLES


def declare(commands: options.Commands) -> None:
    summary = "learn the rankers' weights from votes, with the genetic algorithm"
    parser = options.command(commands, "tune", summary, options.verb("tune"))
    options.add_inputs(parser)
    options.add_output(parser, "weights.json", "the weights to write, for `mine --weights`")
    group = parser.add_argument_group("tuning")
    group.add_argument(
        "--votes",
        action="append",
        required=True,
        type=Path,
        metavar="votes.csv",
        help="may be repeated",
    )
    group.add_argument("--method", choices=ENSEMBLES, help="default: ensemble")
    group.add_argument("--report", type=Path, metavar="report.html", help="tables and figures")
    group.add_argument(
        "--no-unigrams", dest="unigrams", action="store_false", help="fit on terms of several words"
    )
    group.add_argument("--runs", type=options.positive, metavar="N", help="default: 100")
    add_candidates(group)
    options.add_lexicons(parser)
    options.add_privacy(parser)
    options.add_execution(parser)
