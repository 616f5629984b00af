import pytest
from python_calamine import CalamineWorkbook

import clinterm


def test_a_folder_of_results_becomes_a_workbook(tmp_path):
    notes = ["She has asthma. She takes metformin 500 mg daily. HbA1c 8.1%.", "He has asthma."]
    folder = clinterm.run(notes, tmp_path / "results").folder
    clinterm.convert(folder, tmp_path / "results.xlsx")
    book = CalamineWorkbook.from_path(str(tmp_path / "results.xlsx"))

    def column(sheet, name):
        header, *rows = book.get_sheet_by_name(sheet).to_python()
        return [row[header.index(name)] for row in rows]

    counts = zip(column("concepts", "concept"), column("concepts", "documents"), strict=True)
    assert ("asthma", 2) in counts
    assert column("problems", "concept") == ["asthma", "asthma"]
    assert column("medications", "concept") == ["metformin"]
    assert column("values", "value") == [8.1]


def test_a_workbook_is_replaced_without_a_word_on_its_sheets(tmp_path, caplog):
    folder = clinterm.run(["He has gout, and takes aspirin."], tmp_path / "out").folder
    for _ in range(2):
        clinterm.convert(folder, tmp_path / "all.xlsx")
    assert "sheet" not in caplog.text


def test_converting_a_folder_replaces_nothing_that_it_needs(tmp_path):
    folder = clinterm.run(["He has gout."], tmp_path / "out").folder
    for name in ("tables/mentions.parquet", "review/letters.sqlite"):
        with pytest.raises(clinterm.UsageError, match="overwrite"):
            clinterm.convert(folder, folder / name, format="parquet")
    clinterm.convert(folder, folder / "mentions.parquet")
    assert clinterm.find(folder, "gout").count == 1
