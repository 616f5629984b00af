import json
from pathlib import Path
from typing import Any

from clinterm.cli import options


def _evaluate(as_json: bool = False, **given: Any) -> None:
    evaluation = options.verb("evaluate")(**given)
    print(json.dumps(evaluation.scores, indent=1) if as_json else evaluation)


def declare(commands: options.Commands) -> None:
    summary = "score predictions, or a model, against gold annotations"
    parser = options.command(commands, "evaluate", summary, _evaluate)
    parser.add_argument("gold", type=Path, metavar="GOLD")
    parser.add_argument("predicted", type=Path, nargs="?", default=None, metavar="PREDICTED")
    parser.add_argument("--model", help="tag GOLD's text with this model, or 'builtin'")
    parser.add_argument("--json", dest="as_json", action="store_true", help="print JSON")
    parser.add_argument("--errors", type=Path, metavar="FILE", help="list the errors in this table")
    options.add_reading(parser)
    options.add_execution(parser)
