from clinterm.cli import options
from clinterm.cli.mine import add_mining
from clinterm.cli.tag import add_tagging


def declare(commands: options.Commands) -> None:
    summary = "the whole job: terms, mentions and a report"
    parser = options.command(commands, "run", summary, options.verb("run"))
    options.add_inputs(parser)
    options.add_output(parser, "DIR", "the folder for report.html and the tables")
    group = parser.add_argument_group("patients and dates, for folders of letters")
    group.add_argument(
        "--patient-from",
        choices=("letter", "folder"),
        help="the record number in each letter's head, or its subfolder",
    )
    group.add_argument("--date-from", choices=("letter",), help="the date in each letter's head")
    parser.add_argument(
        "--min-count",
        type=options.positive,
        metavar="N",
        help="to publish: withhold smaller counts and all examples, and round the other counts",
    )
    options.add_lexicons(parser)
    add_mining(parser)
    add_tagging(parser)
    options.add_privacy(parser)
    options.add_execution(parser)
