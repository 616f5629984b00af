"""In a browser: a reviewer's work is never lost, and none is made up for her."""

import shutil
import subprocess

import pytest

from clinterm import Table
from clinterm.formats.outputs import write_table
from clinterm.formats.tables import read_table
from tests.review.tab import Tab, expect


def votes(desk):
    return {each.term: (each.vote, each.label) for each in desk.session.work.ballots()}


def finished(desk):
    return sum(each.finished for each in desk.session.work.statuses().values())


def hold(tab, key):
    for _ in range(4):
        tab.page.keyboard.down(key)
        tab.settle()
    tab.page.keyboard.up(key)


def double_click_slowly(tab, button):
    """The server answers between the two clicks, as it does for a person."""
    button.hover()
    for count in (1, 2):
        tab.page.mouse.down(click_count=count)
        tab.page.mouse.up(click_count=count)
        tab.settle()


def test_any_mark_can_be_undone_and_finished_letters_come_back_whole(page, site, desk):
    desk.correct(2, [("quillon ulcer", "test"), ("glaucoma", "problem")], finished=True)
    tab = Tab(page, site.link)
    tab.open_letter(2)
    tab.drag_over("cornea")
    tab.press("i")  # a slip for U
    expect(tab.button("Cancel")).to_be_focused()
    tab.press("Enter")
    expect(tab.find("dialog")).to_have_count(0)
    tab.hide("quillon")
    tab.hide("dome")
    assert desk.mentions(2) == [("glaucoma", "problem")]

    tab.go("Learn")
    rows = tab.find("#identifiers tbody tr")
    expect(rows).to_contain_text(["Letter 2", "Ann"])
    rows.last.get_by_role("button").click()
    tab.find("dialog .primary").click()
    expect(rows).to_have_count(1)
    desk.rerun()
    rows.get_by_role("link").click()
    expect(tab.find(".letter mark.test")).to_have_text("quillon ulcer")
    expect(tab.find(".letter")).to_contain_text("to a ****.")


def test_a_double_click_or_a_held_key_acts_once(page, site, desk):
    tab = Tab(page, site.link)
    double_click_slowly(tab, tab.button("Yes"))
    assert len(votes(desk)) == 1
    hold(tab, "Enter")  # Yes has the focus
    assert len(votes(desk)) == 2

    for term in votes(desk):
        desk.vote(term, "no", reviewer="Bo")
    tab.go("Progress")
    double_click_slowly(tab, tab.find(".pair").first.get_by_text("No"))
    hold(tab, "Enter")
    assert [each.yes for each in desk.session.work.votes() if each.reviewer == "Ann"] == [1, 0]

    page.evaluate("window.time = 0; performance.now = () => time; null")
    tab.open_letter(2)
    page.evaluate("time += 5000")
    double_click_slowly(tab, tab.button("Finish letter"))
    tab.press("Enter")
    expect(tab.status).to_contain_text("only just opened")
    assert finished(desk) == 1
    tab.press("u")
    expect(tab.find("h1")).to_contain_text("Letter 2 In progress")
    page.evaluate("time += 5000")
    hold(tab, "Enter")
    assert finished(desk) == 1
    tab.open_letter(2)
    tab.button("Reopen").click()
    expect(tab.find(".lead")).to_contain_text("0 of 13")


def test_a_refusal_stays_and_keys_wait(page, site, desk):
    tab = Tab(page, site.link)
    tab.open_letter(2)
    theirs = [("ulcer", "test"), ("glaucoma", "test")]
    desk.correct(2, theirs)
    tab.press("j 1 j 3 Delete")
    expect(tab.fault).to_contain_text("changed in another tab")
    expect(tab.find(".letter mark.test")).to_have_count(2)
    tab.press("j 1 Enter")
    tab.settle()
    expect(tab.fault).to_contain_text("changed in another tab")
    assert (desk.mentions(2), finished(desk)) == (theirs, 0)
    tab.press("Escape j 3")
    expect(tab.status).to_have_text("Saved: treatment.")

    tab.open_letter(3)
    tab.drag_over("discussed")
    desk.mark(3, "discussed")
    tab.press("1")
    expect(tab.fault).to_contain_text("not saved")
    expect(tab.find(".letter")).to_contain_text("We *********")
    assert desk.letter(3)["revision"] == 0


def test_while_the_server_is_down_the_page_shows_only_what_is_stored(page, site, desk, reopen):
    tab = Tab(page, site.link)
    tab.go("All terms")
    tab.press("ArrowDown y n")
    tab.settle()
    first, _ = votes(desk)
    site.stop()
    tab.find("tbody select").nth(2).select_option("test")
    expect(tab.fault).to_contain_text("not saved")
    expect(tab.find("tbody select").nth(2)).to_have_value("")
    tab.press("u")
    tab.settle()
    page.click("#reviewer")
    page.get_by_label("Your name").fill("Bo")
    tab.press("Enter")
    expect(tab.find("dialog .fault")).to_contain_text("has stopped")
    tab.button("Cancel").click()

    old_link, other = site.link, page.context.new_page()
    site.start(reopen())
    assert other.goto(old_link).status == 401
    expect(other.get_by_role("heading")).to_have_text("This link is out of date")
    other.goto(site.link)
    expect(tab.status).to_contain_text("Connected again")
    tab.settle()
    tab.press("u")
    tab.settle()
    assert desk.session.work.votes() == [(first, "Ann", True)]
    expect(tab.find("#reviewer")).to_have_text("Ann")


def test_the_page_says_when_it_is_waiting(page, site, desk):
    tab = Tab(page, site.link)
    with desk.session.voting.casting():
        tab.press("y")
        expect(tab.find("#waiting")).to_be_visible()
    expect(tab.status).to_contain_text("Saved")
    expect(tab.find("#waiting")).to_be_hidden()


@pytest.mark.parametrize("saved_as", [None, "xlsx", "ods"])
def test_a_sheet_is_previewed_and_can_be_undone(page, site, desk, tmp_path, saved_as):
    if saved_as and not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    tab = Tab(page, site.link)
    tab.go("Learn")
    page.get_by_label("Clinician’s name").fill("Far")
    path = tab.download("Download sheet", tmp_path / "sheet.xlsx")
    rows = [row for _, row in read_table(path)]
    terms = [row["term"] for row in rows]
    filled = [{"vote": "No"}, {"label": "Test"}, {"vote": "skip"}, {"vote": "perhaps"}]
    for row, cells in zip(rows, [*filled, {"term": "my own words", "vote": "yes"}], strict=False):
        row |= cells
    write_table(Table.from_rows(rows[0], (row.values() for row in rows)), path)
    if saved_as:
        profile = f"-env:UserInstallation={(tmp_path.parent / 'office').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", saved_as, "--outdir", "saved"]
        subprocess.run([*command, path], cwd=tmp_path, check=True, capture_output=True)
        path = tmp_path / "saved" / f"sheet.{saved_as}"
    desk.vote(terms[0], "yes", "problem", reviewer="Near")
    newer = votes(desk)
    added = {terms[1]: ("yes", "test"), terms[2]: ("skip", None)}

    page.get_by_label("Clinician’s name").fill("Near")
    for replaced in ({}, {terms[0]: ("no", None)}):
        page.get_by_label("Read a filled sheet").set_input_files(path)
        expect(tab.find("summary")).to_contain_text(["2 new votes", "1 vote in the", "2 rows"])
        expect(tab.find("dialog")).to_contain_text("under Near, as you typed")
        assert votes(desk) == newer
        page.get_by_label("Use the sheet’s votes").set_checked(bool(replaced))
        tab.button("Save the votes").click()
        expect(tab.find("dialog")).to_have_count(0)
        assert votes(desk) == newer | added | replaced
        assert desk.get("outline").json["reviewers"] == ["Near"]
        tab.button("Undo that sheet").click()
        expect(tab.status).to_contain_text("Undone")
        assert votes(desk) == newer


def test_one_action_does_not_undo_another(page, site, desk, reopen):
    desk.correct(2, [("quillon", "test"), ("ulcer", "problem")])
    tab, second = Tab(page, site.link), reopen()
    tab.open_letter(2)
    tab.press("j Shift+ArrowRight")
    expect(tab.status).to_contain_text("“ulcer” is in the way")
    assert len(desk.mentions(2)) == 2

    terms = [
        row["term"] for start in (1, 51) for row in desk.get("terms", start=start).json["rows"]
    ]
    tab.go("All terms")
    page.get_by_label("Show").select_option("none")
    with page.expect_response("**/api/terms*"):
        page.get_by_label("Search terms").fill(" ")
    tab.find("tbody tr").first.focus()
    tab.press("2 ArrowUp y n n")
    tab.button("Next").click()
    expect(tab.find(".terms + .controls")).to_contain_text("48–97 of")
    expect(tab.find("tbody th").first).to_contain_text(terms[50])
    assert votes(desk)[terms[0]] == ("yes", "test")

    second.vote(terms[60], "yes", reviewer="Bo")
    lexicons = {each.get("downloads/lexicon.csv").text for each in (desk, second)}
    assert len(lexicons) == 1 and len(lexicons.pop().splitlines()) == 3


def test_counts_follow_a_changed_letter_and_a_smaller_run(page, site, desk, results):
    for row in desk.get("terms").json["rows"]:
        desk.vote(row["term"], "no")
    desk.save(desk.letter(2), finished=True)
    changed = results.parent / "letters" / "extra-2.txt"
    for path in set(changed.parent.iterdir()) - {changed}:
        path.unlink()
    changed.write_text(changed.read_text() + " Review in a month.")
    desk.rerun()

    tab = Tab(page, site.link)
    seen, listed = (desk.get("terms", voted=voted).json["found"] for voted in ("no", ""))
    expect(tab.find(".tally span").first).to_have_text(f"{seen} of {listed} seen")
    tab.go("Letters")
    tab.finish()
    expect(tab.find(".lead")).to_contain_text("1 of 1 letter finished")
    [letter] = desk.get("downloads/corrected.jsonl").text.splitlines()
    assert "Review in a month" in letter
