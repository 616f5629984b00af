"""Questions put to real runs, where the other tests make up the mentions."""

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
