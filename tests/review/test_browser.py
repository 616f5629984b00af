"""The page from end to end, and getting about in it."""

import json

from clinterm.cli import main
from tests.review.tab import Tab, expect


def test_from_run_to_tagging_with_the_retrained_model(page, server, results, tmp_path):
    tab = Tab(page, server[1])
    seen = {}
    for name, keys in (("Ann", "y n 1 s"), ("Bo", "y y 1 n")):
        for count, key in enumerate(keys.split(), 1):
            seen.setdefault(name, []).append(page.inner_text(".term"))
            tab.press(key)
            expect(tab.find(".tally")).to_contain_text(f"{count} of")
        tab.press("u")
        expect(tab.find(".term")).to_have_text(seen[name][-1])
        if name == "Ann":
            page.click("#reviewer")
            tab.sign_in("Bo")
    assert seen["Ann"] == seen["Bo"] and "secret" not in page.url
    tab.go("Progress")
    expect(tab.find("tbody th")).to_contain_text([seen["Bo"][1]])

    tab.open_letter(1)
    assert "<svg onload=alert(1)>" in page.inner_text(".letter")
    for _ in range(tab.find(".letter mark").count()):
        tab.press("j Delete")
    expect(tab.find(".letter mark")).to_have_count(0)
    tab.drag_over("diplopia")
    page.get_by_role("button", name="Test").click()
    tab.press("1")
    expect(tab.find(".tools .chosen")).to_contain_text("problem, absent")
    tab.drag_over("ulcer is")
    tab.press("1 Shift+ArrowLeft , , . m 3 u")
    expect(tab.find("#status")).to_have_text("Undone.")
    tab.finish()
    expect(tab.find(".lead")).to_contain_text("1 of 13")
    tab.press("ArrowDown ArrowDown ArrowRight Enter")
    expect(tab.find(".lead")).to_contain_text("2 of 13")

    tab.go("Learn")
    page.get_by_role("button", name="Retrain the tagger").press("Enter")
    expect(tab.find("#retrain dt")).to_have_text(["Before", "After"])
    assert (
        len(tab.download("votes.csv", tmp_path / "votes.csv").read_text("utf-8").splitlines()) == 7
    )
    corrected = tab.download("corrected.jsonl", tmp_path / "corrected.jsonl")
    letters = {each["id"]: each for each in map(json.loads, corrected.read_bytes().splitlines())}
    original = (results.parent / "letters" / "extra-1.txt").read_bytes().decode()
    assert [
        (original[span["start"] : span["end"]], span["label"], span["assertion"])
        for span in letters["letter-1"]["spans"]
    ] == [("diplopia", "problem", "absent"), ("quillon ulcer", "problem", "possible")]

    model, tagged = tab.download("tagger.model", tmp_path / "tagger.model"), tmp_path / "tagged.csv"
    assert main(["tag", str(corrected), "--model", str(model), "-o", str(tagged)]) == 0
    assert "diplopia,problem" in tagged.read_text("utf-8")


def test_the_table_and_hiding_in_a_narrow_window(page, site, results):
    page.set_viewport_size({"width": 380, "height": 800})
    tab = Tab(page, site.link)
    tab.go("All terms")
    tab.press("/")
    page.keyboard.type("quillon ulcer")
    expect(tab.find("tbody tr").first).to_contain_text("quillon ulcer")
    expect(tab.find("tbody tr").last).to_contain_text("quillon ulcer")
    tab.press("Enter 1")
    expect(tab.find("tbody select").first).to_have_value("problem")

    tab.open_letter(3)
    tab.hide("quillon")
    assert "quillon" not in page.content() + (results / "terms.csv").read_text("utf-8")

    for view in ("Vote", "All terms", "Letters", "Progress", "Learn"):
        tab.go(view)
        assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_letter_can_be_found_and_is_kept_through_a_reload(page, site):
    page.set_viewport_size({"width": 1200, "height": 500})
    tab = Tab(page, site.link)
    tab.search_letters("quillon ulcers timolol")
    expect(tab.find(".found li")).to_have_count(1)
    tab.press("Enter")
    expect(tab.find("h1")).to_contain_text("Letter 3 ")
    tab.open_letter(5)
    page.reload()
    expect(tab.find("h1")).to_contain_text("Letter 5 ")
    page.evaluate("scrollTo(0, 300)")
    expect(tab.button("Finish letter")).to_be_in_viewport()

    page.get_by_label("Go to a letter").focus()
    page.get_by_label("Go to a letter").select_option(index=0)
    expect(tab.find(".letter")).to_be_focused()


def test_a_click_on_a_badge_selects_its_mention(page, site):
    tab = Tab(page, site.link)
    tab.open_letter(1)
    mention = tab.find("mark[data-assertion=absent]")
    for x in (3, mention.bounding_box()["width"] - 5):
        tab.drag_over("She")
        mention.click(position={"x": x, "y": 8})
        expect(tab.find(".chosen b")).to_have_text("diplopia")
