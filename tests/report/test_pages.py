import csv
import shlex

import pytest

import clinterm

HOSTILE = "</script><!--<script><img src=x onerror=alert(1)>{{7+7}}$(id)'"


def table(page, part):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    return page.eval_on_selector_all(f"{part} .rows tr", script)


def test_a_search_gives_the_count_of_find_for_every_synonym(page, letters):
    page.goto(letters.report.as_uri())
    counts = {
        1: ["proliferative diabetic retinopathy"],
        3: ["AMD", "age related macular degeneration"],
        5: ["Glaucoma", "glaucomas"],
        0: ["dexamethasone implant"],
    }
    for count, phrases in counts.items():
        for phrase in phrases:
            page.fill("#concepts input", phrase)
            assert f": {count} of 40 documents" in page.inner_text(".answer")
            assert clinterm.find(letters.folder, phrase).count == count
    page.fill("#concepts input", "glauc")
    assert "No concept in this report" in page.inner_text(".answer")
    assert "glaucoma" in table(page, "#concepts")[0][0]


@pytest.mark.parametrize("typed", ["current: Lantus", "habit or exposure"])
def test_the_command_beside_a_count_gives_that_count(page, notes, typed):
    page.goto(notes.report.as_uri())
    page.select_option("[name=unit]", "patient")
    page.fill("#concepts input", typed)
    _, _, _, query, *flags = shlex.split(page.inner_text(".answer .command"))
    assert flags == ["--patients", "-o", "hits.html"]
    count = clinterm.find(notes.folder, query, patients=True).count
    assert count > 0
    assert f"and {count} of 6 patients" in page.inner_text(".answer")


def test_everyday_qualifiers_are_read_as_find_reads_them(page, run_on):
    done = run_on(
        "She is an [[ex-smoker]]. Her mother has [[gout]].",
        "He is a [[smoker]], and is allergic to [[penicillin|treatment]].",
        "He is a [[smoker]] with [[gout]]. He has a [[penicillin allergy]]. His son has [[gout]].",
    )
    page.goto(done.report.as_uri())
    counts = {"smoker": 3, "ex-smoker": 1, "family history of gout": 2, "penicillin allergy": 2}
    for phrase, count in counts.items():
        page.fill("#concepts input", phrase)
        assert f": {count} of 3 documents" in page.inner_text(".answer")
        assert clinterm.find(done.folder, phrase).count == count


def test_the_tree_and_the_examples_open_by_keyboard(page, letters):
    page.goto(letters.report.as_uri())
    for name in ("disease", "eye disease"):
        page.press(f"[aria-label='Narrower than {name}'] >> nth=0", "Enter")
    assert page.evaluate("document.activeElement.ariaLabel") == "Narrower than eye disease"
    assert ["glaucoma", "5"] in [row[:2] for row in table(page, "#concepts")]
    page.press("#concepts .opener:text-is('glaucoma') >> nth=0", "Enter")
    assert page.inner_text(".details mark >> nth=0").lower() == "glaucoma"


def test_a_table_is_saved_whole(page, notes):
    page.goto(notes.report.as_uri())
    page.select_option("[name=unit]", "patient")
    with page.expect_download() as saving:
        page.click("#concepts .download")
    columns = []
    for path in (saving.value.path(), notes.folder / "concepts.csv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            columns.append({row["concept"]: row["patients"] for row in csv.DictReader(file)})
    assert columns[0] == columns[1]
    assert page.evaluate("csvCell('=1+\"a\"')") == '"\'=1+""a"""'


def test_terms_are_found_in_any_spelling_and_exact_matches_come_first(page, letters):
    page.goto(letters.report.as_uri())
    for typed, first in [
        ("hemorrhage", "haemorrhage"),
        ("cataracts", "cataract"),
        ("slit-lamp examination", "slit lamp examination"),
        ("slit-lamp", "slit lamp"),
    ]:
        page.fill("#terms input", typed)
        assert first in page.inner_text("#terms .opener >> nth=0").lower()
    page.fill("#terms input", "cataract")
    assert page.inner_text("#terms .opener >> nth=0").lower() == "cataract"


def test_after_back_the_table_follows_the_menus(page, notes):
    page.goto(notes.report.as_uri())
    page.select_option("[name=unit]", "patient")
    page.goto((notes.folder / "letters.html").as_uri())
    page.go_back()
    assert page.input_value("[name=unit]") == "patient"
    page.wait_for_selector(".unit:text-is('Counts of patients')", timeout=3000)
    assert table(page, "#concepts")[0][1] == "6"


def test_print_has_every_row_under_headings_that_name_the_unit(page, notes):
    page.goto(notes.report.as_uri())
    page.select_option("[name=unit]", "patient")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert len(table(page, "#terms")) == notes.terms > 15
    assert "Counts of patients" in page.inner_text("#concepts thead")
    heading = "getComputedStyle(document.querySelector('[data-sort=past]'), '::after').content"
    assert page.evaluate(heading) == '"Past"'


def test_hostile_text_stays_text_and_nothing_is_fetched(page, tmp_path):
    text = f"She has gout {HOSTILE} today."
    spans = [
        clinterm.Span(8, 13 + len(HOSTILE), HOSTILE, code=HOSTILE, name=HOSTILE),
        clinterm.Span(0, 3, "__proto__", assertion=HOSTILE),
    ]
    options = {"keep_spans": True, "keep_identifiers": True, "link": False, "context": False}
    done = clinterm.run(clinterm.Document(HOSTILE, text, spans), tmp_path, **options)
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(done.report.as_uri())
    page.fill("#concepts input", HOSTILE)
    assert shlex.split(page.inner_text(".answer .command"))[3] == HOSTILE
    assert page.inner_text(".answer .command").startswith("clinterm find RESULTS '")
    page.fill("#concepts input", "gout")
    page.click("#concepts .opener")
    assert HOSTILE in page.inner_text("#concepts .rows")
    assert not page.query_selector("img")
    page.goto((tmp_path / "letters.html").as_uri())
    page.click(".letter mark >> nth=1")
    assert "<!--{{7+7}}" in page.text_content(".letter")  # cleaning takes out the tags
    assert page.inner_text("article h2") == HOSTILE
    assert HOSTILE in page.inner_text("#about")
    assert not page.query_selector("img")
    assert fetched == [done.report.as_uri(), (tmp_path / "letters.html").as_uri()]


def test_letters_tell_labels_and_assertions_apart_without_colour(page, run_on):
    done = run_on("No [[rash]]. [[An ECG|test]] was done. Takes [[aspirin|treatment]].")
    page.goto((done.folder / "letters.html").as_uri())
    looks = page.eval_on_selector_all(
        ".letter mark",
        """marks => marks.map(mark => [
            getComputedStyle(mark).borderBottomStyle,
            getComputedStyle(mark, "::after").content,
        ])""",
    )
    assert looks == [["solid", '"absent"'], ["dotted", "none"], ["double", "none"]]


def test_pages_fit_a_phone(page, letters, run_on):
    page.set_viewport_size({"width": 360, "height": 700})
    for done in (letters, run_on("")):
        for name in ("letters.html", "report.html"):
            page.goto((done.folder / name).as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
