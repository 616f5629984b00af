"""What reviewers take away. Each file is written by the code that writes it for the commands."""

import shutil
from collections.abc import Callable
from pathlib import Path

from clinterm.base.table import Table
from clinterm.formats.outputs import Output, write_table
from clinterm.formats.tagged import Tagged
from clinterm.review.session import Session
from clinterm.review.terms import verdict
from clinterm.store.accepted import accepted
from clinterm.store.work import SKIP, YES, Ballot
from clinterm.terminology.hierarchy import with_hierarchy

_LEXICONS = ("lexicon.csv", "lexicon.ttl", "lexicon.tbx")


def _votes(session: Session, path: Path) -> None:
    ballots = [each for each in session.work.ballots() if each.vote != SKIP]
    write_table(Table.from_rows(Ballot._fields[:4], (each[:4] for each in ballots)), path)


def _lexicon(session: Session, path: Path) -> None:
    listed = session.voting.terms().listed
    terms = accepted(session.work.ballots(), listed.ranking)
    if path.suffix != ".csv":
        terms = with_hierarchy(terms, listed.placing.linker.terminology)
    write_table(terms, path)


def _terms(session: Session, path: Path) -> None:
    listed = session.voting.terms().listed
    write_table(listed.ranking.table(listed.order), path)


def _letters(session: Session, path: Path) -> None:
    output = Output(path, private=True)
    letters = map(session.letters.as_document, session.letters.finished())
    output.write([output.encode(Tagged.from_documents(letters))])


WRITERS: dict[str, Callable[[Session, Path], object]] = {
    "votes.csv": _votes,
    **dict.fromkeys(_LEXICONS, _lexicon),
    "terms.csv": _terms,
    "weights.json": lambda session, path: shutil.copyfile(session.store.weights, path),
    "corrected.jsonl": _letters,
    "tagger.model": lambda session, path: shutil.copyfile(session.store.model, path),
}


def available(session: Session) -> dict[str, bool]:
    """For each download, whether there is anything to put in it yet."""
    polls = session.voting.terms().polls.values()
    return {
        "votes.csv": any(each.vote != SKIP for poll in polls for each in poll.values()),
        **dict.fromkeys(_LEXICONS, YES in map(verdict, polls)),
        "terms.csv": True,
        "weights.json": session.store.weights.exists(),
        "corrected.jsonl": any(each.finished for each in session.work.statuses().values()),
        "tagger.model": session.store.model.exists(),
    }
