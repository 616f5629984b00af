from pathlib import Path

from clinterm.cli import options


def add_tagging(parser: options.Parser) -> None:
    """The options that `run` shares."""
    group = parser.add_argument_group("tagging")
    group.add_argument(
        "--model",
        dest="models",
        action="append",
        metavar="MODEL",
        help="a trained model, or 'builtin' (the default); may be repeated",
    )
    group.add_argument(
        "--always-find", action="store_true", help="find every use of your --lexicon's phrases"
    )
    group.add_argument("--keep-spans", action="store_true", help="use the input's own spans")
    group.add_argument(
        "--no-context",
        dest="context",
        action="store_false",
        help="no assertion, section, status, values or doses",
    )
    for name, columns in (("cues", "cue, assertion"), ("abbreviations", "short, long")):
        group.add_argument(
            f"--{name}", action="append", type=Path, metavar="FILE", help=f"a table of {columns}"
        )
    group.add_argument("--no-link", dest="link", action="store_false", help="no codes")
    group.add_argument(
        "--link-threshold", type=float, metavar="T", help="0 to 1; 0 always gives the nearest code"
    )
    group.add_argument(
        "--exclude",
        action="append",
        metavar="STAGE",
        help="leave out context, link, status or facts; may be repeated",
    )


def declare(commands: options.Commands) -> None:
    summary = "find mentions, with their assertion, section and code"
    parser = options.command(commands, "tag", summary, options.verb("tag_to_file"))
    options.add_inputs(parser)
    options.add_output(parser, "OUT", "a .csv, .jsonl, .parquet or .xlsx file, or -", formats=True)
    options.add_export(parser)
    options.add_lexicons(parser)
    add_tagging(parser)
    options.add_privacy(parser)
    options.add_execution(parser)
