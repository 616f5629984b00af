"""Questions put to real runs, where the other tests make up the mentions."""

import clinterm


def test_both_sides_count_for_each_side(tmp_path):
    notes = ["She has bilateral cataracts.", "He has a left cataract."]
    folder = clinterm.run(notes, tmp_path / "out").folder
    assert [clinterm.find(folder, f"{side}: cataract").count for side in ("left", "right")] == [
        2,
        1,
    ]
