"""Files outside the main pipeline that may hold patients' words."""

import os

import pytest

import clinterm
from clinterm.cli import main


def run(*arguments):
    assert not main([*map(str, arguments), "--quiet"])


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_lexicon_of_annotated_words_is_private_and_so_is_one_that_takes_it_in(tmp_path):
    notes, terms = tmp_path / "notes.jsonl", tmp_path / "terms.csv"
    notes.write_text('{"text": "Ida\'s gout", "spans": [{"start": 0, "end": 10, "label": "x"}]}')
    terms.write_text("term\ngout\n")
    sources = {"own": [notes], "merged": [tmp_path / "own", terms], "open": [terms]}
    mask = os.umask(0o022)
    try:
        for name, given in sources.items():
            run("lexicon", "build", *given, "-o", tmp_path / name)
    finally:
        os.umask(mask)
    assert [(tmp_path / name).stat().st_mode & 0o077 for name in sources] == [0, 0, 0o044]


@pytest.mark.parametrize("option", [{}, {"keep_identifiers": True}, {"all": True}])
def test_tune_s_report_says_when_it_is_not_for_sharing(tmp_path, examples, option):
    terms = clinterm.mine(examples)["term"][:80]
    votes, report = tmp_path / "votes.csv", tmp_path / "report.html"
    lines = (f'"{term}",{"yes" if at % 3 else "no"}' for at, term in enumerate(terms))
    votes.write_text("\n".join(["term,vote", *lines]), "utf-8")
    clinterm.tune(examples, votes=[votes], report=report, runs=1, **option)
    assert ("Do not share" in report.read_text("utf-8")) == bool(option)
