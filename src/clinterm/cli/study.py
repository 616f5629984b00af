from clinterm.cli import options

_STUDIES = {
    "portability": "train on each combination of the sources, and test on each",
    "curve": "whether more annotation would pay",
    "corpus": "the sources' sizes, phrases, overlap and context clues",
}


def declare(commands: options.Commands) -> None:
    summary = "how well taggers carry over between sources, and what more annotation would bring"
    parent = commands.add_parser("study", help=summary, description=summary)
    studies = parent.add_subparsers(title="studies", metavar="STUDY", required=True)
    for name, question in _STUDIES.items():
        parser = options.command(studies, name, question, options.verb(f"study_{name}"))
        parser.add_argument(
            "sources",
            nargs="+",
            metavar="SOURCE",
            help="annotated documents: PATH or NAME=PATH; paths under one NAME are one source",
        )
        options.add_output(parser, "DIR", "the folder for the tables and the report")
        parser.add_argument(
            "--most-words", type=options.positive, metavar="N", help="sample each source down to N"
        )
        if name == "portability":
            parser.add_argument(
                "--equal-sizes", action="store_true", help="train every tagger on as many words"
            )
        if name == "corpus":
            options.add_privacy(parser)
        else:
            parser.add_argument(
                "--epochs", type=options.positive, metavar="N", help="passes in a run (default: 4)"
            )
        options.add_reading(parser)
        options.add_execution(parser)
