"""Questions put to real runs, where the other tests make up the mentions."""

import pytest

import clinterm
from clinterm.cli import main


def test_both_sides_count_for_each_side(tmp_path):
    notes = ["She has bilateral cataracts.", "He has a left cataract."]
    folder = clinterm.run(notes, tmp_path / "out").folder
    assert [clinterm.find(folder, f"{side}: cataract").count for side in ("left", "right")] == [
        2,
        1,
    ]


def test_a_patient_counts_though_their_first_letter_is_unreadable(tmp_path):
    (letters := tmp_path / "letters" / "Moss").mkdir(parents=True)
    (letters / "a.pdf").write_text("%PDF-1.4 cut off")
    (letters / "b.txt").write_text("He has asthma.")
    folder = clinterm.run(letters.parent, tmp_path / "out", patient_from="folder").folder
    answer = clinterm.find(folder, "asthma", patients=True)
    assert (answer.count, answer.total) == (1, 1)


def test_the_query_may_follow_an_option(tmp_path, capsys):
    folder = str(clinterm.run(["He has asthma.", "She has gout."], tmp_path / "out").folder)
    assert main(["find", folder, "--limit", "1", "asthma"]) == 0
    assert capsys.readouterr().out.startswith("1 of 2 documents")
    assert main(["find", folder]) == 2


def test_a_run_that_left_out_a_stage_gives_no_answer_that_needs_it(tmp_path):
    notes = ["He has no gout. His weight is 95 kg."]
    run = clinterm.run(notes, tmp_path / "out", context=False)
    assert "denials" in clinterm.find(run.folder, "gout").reading[0]
    assert "did not read the context" in run.report.read_text("utf-8")
    for query in ("weight > 90", "absent: gout", "left: gout"):
        with pytest.raises(clinterm.ClintermError, match="left out"):
            clinterm.find(run.folder, query)
    clinterm.run(notes, run.folder, link=False)
    assert "Did you mean" not in clinterm.find(run.folder, "absent: gout").reading[0]
    with pytest.raises(clinterm.ClintermError, match="left out"):
        clinterm.find(run.folder, "ICD10CM:M10")
