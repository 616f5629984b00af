import clinterm


def test_a_study_names_its_winner_and_warns_of_shared_documents(examples, tmp_path, page):
    names = [f"The Northern Infirmary's eye clinic, in {year}" for year in (2023, 2024)]
    sources = dict.fromkeys(names, examples.parent / "annotated" / "notes.jsonl")
    clinterm.study_portability(sources, tmp_path, epochs=1, workers=1)
    page.goto((tmp_path / "portability.html").as_uri())
    assert page.inner_text(".answer").startswith("Best overall: train on The Northern")
    assert "also in an earlier source" in page.inner_text(".notice")
    page.set_viewport_size({"width": 680, "height": 900})
    page.emulate_media(media="print")
    headings = page.locator(".heat >> nth=0").locator("thead th")
    assert headings.all_inner_texts() == names
    assert page.evaluate("document.documentElement.scrollWidth") <= 680
