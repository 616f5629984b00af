import json

import pytest

from clinterm.cli import main
from clinterm.store.folder import Store

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect
expect.set_options(timeout=60_000)


def sign_in(page, name):
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#reviewer")).to_have_text(name)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def go(page, view):
    page.get_by_role("link", name=view, exact=True).press("Enter")
    expect(page.locator("nav [aria-current]")).to_have_text(view)


def open_letter(page, results, number):
    """Skip to it, by the keyboard."""
    go(page, "Letters")
    for _ in Store(results).letters.numbers():
        if (heading := page.inner_text("h1")).startswith(f"Letter {number} "):
            return
        press(page, "s")
        expect(page.locator("h1")).not_to_have_text(heading)
    raise AssertionError("the letter never came")


def drag_over(page, words):
    box = page.evaluate(
        """(words) => {
            const parts = [...document.querySelectorAll("[data-start]")];
            const node = parts.find((part) => part.textContent.includes(words)).firstChild;
            const range = new Range(), start = node.data.indexOf(words);
            range.setStart(node, start);
            range.setEnd(node, start + words.length);
            return range.getBoundingClientRect().toJSON();
        }""",
        words,
    )
    middle = box["top"] + box["height"] / 2
    page.mouse.move(box["left"] + 1, middle)
    page.mouse.down()
    page.mouse.move(box["right"] - 1, middle)
    page.mouse.up()
    expect(page.locator(".tools .chosen b")).to_have_text(words)


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    started.value.save_as(folder / name)
    return folder / name


def test_from_run_to_tagging_with_the_retrained_model(page, server, results, tmp_path):
    page.goto(server[1])
    seen = {}
    for name, keys in (("Ann", "y n 1 s"), ("Bo", "y y 1 n")):
        sign_in(page, name)
        for count, key in enumerate(keys.split(), 1):
            seen.setdefault(name, []).append(page.inner_text(".term"))
            press(page, key)
            expect(page.locator(".tally")).to_contain_text(f"{count} of")
        press(page, "u")
        expect(page.locator(".term")).to_have_text(seen[name][-1])
        if name == "Ann":
            page.click("#reviewer")
    assert seen["Ann"] == seen["Bo"] and "secret" not in page.url
    go(page, "Progress")
    expect(page.locator("tbody th")).to_contain_text([seen["Bo"][1]])

    open_letter(page, results, 1)
    assert "<b onclick=alert(1)>" in page.inner_text(".letter")
    for _ in range(page.locator(".letter mark").count()):
        press(page, "j Delete")
    expect(page.locator(".letter mark")).to_have_count(0)
    drag_over(page, "diplopia")
    page.get_by_role("button", name="Test").click()
    press(page, "1")
    expect(page.locator(".tools .chosen")).to_contain_text("problem, absent")
    drag_over(page, "ulcer is")
    press(page, "1 Shift+ArrowLeft , , . m 3 u")
    expect(page.locator("#status")).to_have_text("Undone.")
    press(page, "Enter")
    expect(page.locator(".lead")).to_contain_text("1 of 13")
    press(page, "ArrowDown ArrowDown ArrowRight Enter")
    expect(page.locator(".lead")).to_contain_text("2 of 13")

    go(page, "Learn")
    page.get_by_role("button", name="Retrain the tagger").press("Enter")
    expect(page.locator("#retrain dt")).to_have_text(["Before", "After"])
    assert len(download(page, "votes.csv", tmp_path).read_text("utf-8").splitlines()) == 7
    corrected = download(page, "corrected.jsonl", tmp_path)
    letters = {each["id"]: each for each in map(json.loads, corrected.read_bytes().splitlines())}
    original = (results.parent / "letters" / "extra-1.txt").read_bytes().decode()
    assert [
        (original[span["start"] : span["end"]], span["label"], span["assertion"])
        for span in letters["letter-1"]["spans"]
    ] == [("diplopia", "problem", "absent"), ("quillon ulcer", "problem", "possible")]

    model, tagged = download(page, "tagger.model", tmp_path), tmp_path / "tagged.csv"
    assert main(["tag", str(corrected), "--model", str(model), "-o", str(tagged)]) == 0
    assert "diplopia,problem" in tagged.read_text("utf-8")


def test_the_table_and_hiding_in_a_narrow_window(page, server, results):
    page.set_viewport_size({"width": 380, "height": 800})
    page.goto(server[1])
    sign_in(page, "Ann")
    go(page, "All terms")
    press(page, "/")
    page.keyboard.type("quillon ulcer")
    expect(page.locator("tbody tr").first).to_contain_text("quillon ulcer")
    expect(page.locator("tbody tr").last).to_contain_text("quillon ulcer")
    press(page, "Enter 1")
    expect(page.locator("tbody select").first).to_have_value("problem")

    open_letter(page, results, 3)
    drag_over(page, "quillon")
    press(page, "i")
    page.get_by_role("button", name="Hide everywhere").press("Enter")
    expect(page.locator("#status")).to_have_text("Hidden everywhere.")
    assert "quillon" not in page.content() + (results / "terms.csv").read_text("utf-8")

    for view in ("Vote", "All terms", "Letters", "Progress", "Learn"):
        go(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_vote_that_was_not_saved_is_not_confirmed(page, server):
    process, link = server
    page.goto(link)
    sign_in(page, "Ann")
    term = page.inner_text(".term")
    process.kill()
    process.wait()
    press(page, "y")
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    assert page.inner_text(".term") == term
