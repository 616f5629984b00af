"""The tables of work.sqlite. Once a format is released its step never changes: add another."""

from clinterm.store.database import Schema

_FORMAT_1 = """
CREATE TABLE ballots (
    term TEXT, reviewer TEXT, vote TEXT, label TEXT, PRIMARY KEY (reviewer, term));
CREATE TABLE corrections (
    key TEXT PRIMARY KEY, reviewer TEXT, finished INTEGER, revision INTEGER, text TEXT, spans BLOB);
CREATE TABLE marks (edition INTEGER, first BLOB, length INTEGER, whole BLOB, capital INTEGER);
CREATE TABLE settings (name TEXT PRIMARY KEY, value);
INSERT INTO settings VALUES ('salt', '"' || hex(randomblob(16)) || '"')
"""

_FORMAT_2 = """
ALTER TABLE corrections ADD covered BLOB DEFAULT '[]';
ALTER TABLE corrections ADD suggested BLOB DEFAULT 'null';
-- A yes may say that the term is another name for a concept, or a new one beneath a parent.
ALTER TABLE ballots ADD concept;
ALTER TABLE ballots ADD parent;
-- Who marked each identifier, when, and where in which letter.
CREATE TABLE identifiers (
    edition INTEGER PRIMARY KEY, reviewer TEXT, time TEXT, key TEXT, start INTEGER, end INTEGER);
INSERT INTO identifiers (edition) SELECT DISTINCT edition FROM marks;
-- Ballots on terms that hold a marked identifier. The term is a salted hash.
CREATE TABLE covered_ballots (
    hash BLOB, reviewer TEXT, vote TEXT, label TEXT, concept, parent, PRIMARY KEY (reviewer, hash));
-- The ballots as they were when a re-ranking was last adopted.
CREATE TABLE ranked_ballots (term TEXT, reviewer TEXT, vote TEXT, label TEXT, concept, parent);
INSERT INTO ranked_ballots SELECT * FROM ballots
    WHERE EXISTS (SELECT * FROM settings WHERE name = 'outcome of rerank');
-- What each voting sheet changed, so that it can be undone.
CREATE TABLE sheet_ballots (
    term TEXT, reviewer TEXT, vote TEXT, label TEXT, concept, parent,
    earlier_vote TEXT, earlier_label TEXT, earlier_concept, earlier_parent, sheet INTEGER);
-- Checks of counts. The term is the query, and a verdict's key is its letter's or its patient's.
CREATE TABLE checks (id TEXT PRIMARY KEY, term TEXT, patients INTEGER, dealt TEXT);
CREATE TABLE verdicts (
    id TEXT, key TEXT, verdict TEXT, reviewer TEXT, time TEXT, PRIMARY KEY (id, key))
"""

WORK = Schema(
    (_FORMAT_1, _FORMAT_2),
    "It holds the reviewers' votes and corrections, and the identifiers that they marked. Put a "
    "backup in its place. Or move it out of the folder and try again: the review then starts "
    "afresh, and the marked identifiers are no longer hidden in later runs.",
)
# A term that holds a marked identifier is deleted from each of these, which have a column `term`.
WITH_TERMS = ("ballots", "ranked_ballots", "sheet_ballots", "checks")
# These columns may name a new concept, which is a term. While it is hidden they hold its hash.
WITH_PLACES = [
    *(
        (table, column)
        for table in ("ballots", "covered_ballots", "ranked_ballots", "sheet_ballots")
        for column in ("concept", "parent")
    ),
    ("sheet_ballots", "earlier_concept"),
    ("sheet_ballots", "earlier_parent"),
]
