from pathlib import Path

from clinterm.cli import options
from clinterm.tagging.settings import ALGORITHMS, RULES, SCHEMES
from clinterm.tagging.templates import GROUPS


def declare(commands: options.Commands) -> None:
    summary = "train a tagger on annotated documents, or on plain ones and a lexicon"
    parser = options.command(commands, "train", summary, options.verb("train"))
    parser.add_argument(
        "inputs",
        nargs="*",
        type=Path,
        metavar="ANNOTATED",
        help="a file, a folder, a zip, or -; if they have no spans, each --lexicon labels them",
    )
    options.add_reading(parser)
    options.add_output(parser, "MODEL", "the model file to write")
    parser.add_argument("--algorithm", choices=ALGORITHMS, help="default: crf")
    options.add_lexicons(parser)
    parser.add_argument(
        "--unlabelled",
        action="append",
        type=Path,
        metavar="INPUT",
        help="text to learn word classes from or, with no annotation, to label; may be repeated",
    )
    parser.add_argument("--start", metavar="MODEL", help="adapt this model, or 'builtin'")
    group = parser.add_argument_group("for experiments")
    group.add_argument("--scheme", choices=SCHEMES, help="default: bioes")
    group.add_argument("--per-label", action="store_true", help="one chain for each label")
    group.add_argument(
        "--window", type=int, nargs=2, metavar=("LEFT", "RIGHT"), help="tokens seen (default: 2 2)"
    )
    group.add_argument("--without", action="append", choices=GROUPS, help="leave out features")
    group.add_argument(
        "--rules", nargs="*", choices=RULES, help="default: those that help on held-out documents"
    )
    group.add_argument("--epochs", type=options.positive, metavar="N", help="passes over the data")
    options.add_execution(parser)
