"""`clinterm lexicon build`, `crawl`, `download` and `lookup`."""

import textwrap
from typing import Any

from clinterm.cli import options

_SHOWN = 20  # children of a concept


def declare(commands: options.Commands) -> None:
    summary = "build a vocabulary for tagging and linking, or look a term up"
    parser = commands.add_parser("lexicon", help=summary, description=summary)
    actions = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for add in (_build, _crawl, _download, _lookup):
        add(actions)


def _build(actions: options.Commands) -> None:
    summary = "compile vocabularies into one lexicon"
    parser = options.command(actions, "build", summary, options.verb("build_lexicon"))
    parser.epilog = (
        "Reads word lists, tables, terms.csv, annotated documents, OBO, MeSH, MEDIC, UMLS and "
        "RxNorm RRF, SNOMED CT RF2, OMOP's CONCEPT.csv, SPECIALIST's LRAGR and built lexicons."
    )
    parser.add_argument(
        "sources", nargs="+", metavar="SOURCE", help="a file, a folder or 'builtin'"
    )
    options.add_output(parser, "L", "the lexicon's file")
    for flag, name, metavar, what in (
        ("--language", "languages", "CODE", "keep names in this language (default: en)"),
        ("--source", "vocabularies", "NAME", "keep this vocabulary of the UMLS or OMOP, as MSH"),
        ("--type", "types", "TYPE", "keep this semantic type or label, as T047 or problem"),
        ("--label", "labels", "OLD=NEW", "give a type or label a new label; an empty NEW drops it"),
    ):
        parser.add_argument(flag, dest=name, action="append", metavar=metavar, help=what)


def _crawl(actions: options.Commands) -> None:
    summary = "gather the terms of web glossaries (uses the network)"
    parser = options.command(actions, "crawl", summary, options.verb("crawl_lexicon"))
    parser.add_argument("urls", nargs="+", metavar="URL", help="a glossary's first page")
    options.add_output(parser, "L", "the lexicon's file")
    parser.add_argument(
        "--max-pages", type=options.positive, metavar="N", help="for each URL (default: 500)"
    )
    parser.add_argument(
        "--delay", type=float, metavar="SECONDS", help="between requests (default: 1)"
    )


def _download(actions: options.Commands) -> None:
    summary = "fetch an open vocabulary from its publisher (uses the network)"
    parser = options.command(actions, "download", summary, options.verb("download_lexicon"))
    parser.add_argument("name", metavar="NAME", help="mesh, mondo, hpo, doid or rxnorm")
    options.add_output(parser, "L", "the lexicon's file")
    parser.add_argument("--url", help="fetch it from here, such as a mirror or an older release")


def _lookup(actions: options.Commands) -> None:
    parser = options.command(
        actions, "lookup", "show a phrase's concept, codes and hierarchy", _show
    )
    parser.add_argument("text", metavar="TEXT")
    options.add_lexicons(parser)
    parser.add_argument(
        "-n", dest="count", type=options.positive, metavar="N", help="how many (default: 10)"
    )


def _show(**given: Any) -> None:
    table = options.verb("lookup")(**given)
    if not len(table):
        print("Nothing in the lexicon is like it.")
        return
    for at, row in enumerate(zip(*(table[name] for name in table.columns), strict=True)):
        score, code, name, label, *lists = row
        print(f"{score:.3f}  {name}", *filter(None, [label and f"({label})", code]))
        # The nearest concept is shown in full, and the others only if they are as near.
        for heading, names in zip(list(table.columns)[4:], lists, strict=True):
            if names and (not at or score == table["score"][0]):
                print(_listed(heading, names.split("|")))


def _listed(heading: str, names: list[str]) -> str:
    more = [f"and {len(names) - _SHOWN} more"] * (len(names) > _SHOWN)
    text = f"{heading}: {'; '.join([*names[:_SHOWN], *more])}"
    return textwrap.fill(text, 100, initial_indent=" " * 7, subsequent_indent=" " * 9)
