import random

import pytest

import clinterm
from clinterm.report.page import write_page
from clinterm.report.summary import report_page, summary_in

HOSTILE = "</script><!--<script><img src=x onerror=alert(1)>{{7*7}}"
GLAUCOMAS = [
    "She has [[primary open-angle glaucoma]]. [[Her glaucoma]] is stable on [[timolol|treatment]].",
    "He has [[pseudoexfoliation glaucoma]] and [[macular oedema]].",
    "[[Glaucoma]] was found last year.",
    "There is no [[glaucoma]]. She has [[glaucomatous cupping]].",
    "She uses [[glaucoma drops|treatment]].",
]


def table(page, part):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.eval_on_selector_all(f"{part} tr", script)


def test_a_search_counts_distinct_documents_and_patients(page, run_on):
    page.goto(run_on(*GLAUCOMAS, patients=["a", "b", "a", "c", "d"]).report.as_uri())
    page.fill("#concepts input", "Glaucoma")
    assert "present in 3 documents, of 2 patients" in page.inner_text(".answer")
    assert table(page, "#concepts .totals")[0][1:] == ["3", "1", "0", "0", "0", "4"]
    assert "not in the total" in table(page, "#concepts .rows")[-1][0]
    page.select_option("[name=unit]", "patients")
    assert table(page, "#concepts .totals")[0][1:] == ["2", "1", "0", "0", "0", "3"]
    page.select_option("[name=label]", "treatment")
    assert "present in 1 document," in page.inner_text(".answer")
    page.select_option("[name=label]", "")
    for query in ("edema", "macular oedemas", "open angle"):
        page.fill("#concepts input", query)
        assert "present in 1 document," in page.inner_text(".answer")
    page.fill("#concepts input", "glauc")
    assert "whole words" in page.inner_text(".answer")
    assert len(table(page, "#concepts .rows")) == 5


def test_totals_equal_a_count_of_the_documents(page, run_on):
    chance = random.Random(0)
    firsts, lasts = ["chest", "knee", "café", "Crohn's"], ["pain", "oedema", "ulcers", "b12"]
    phrases = [f"{first} {last}" for first in firsts for last in lasts]
    chosen = [chance.sample(phrases, 3) for _ in range(30)]
    texts = [f"Visit {n}. " + "".join(f"Has [[{x}]]. " for x in xs) for n, xs in enumerate(chosen)]
    page.goto(run_on(*texts, link=False, keep_identifiers=True).report.as_uri())
    for word in firsts + lasts:
        page.fill("#concepts input", word)
        expected = sum(any(word in phrase for phrase in each) for each in chosen)
        assert f"present in {expected} documents" in page.inner_text(".answer")


def test_examples_open_by_keyboard_and_are_marked_past_an_emoji(page, run_on):
    page.goto(run_on("Today 😀 she has no [[gout]] at all. " + "She is well. " * 9).report.as_uri())
    page.press("#concepts .opener", "Enter")
    assert page.inner_text(".details dt >> nth=0").lower() == "absent"
    assert page.inner_text(".details mark") == "gout"
    page.press("#concepts .opener", "Enter")
    assert not page.query_selector(".details")


def test_many_terms_are_sorted_searched_and_drawn_a_page_at_a_time(page, run_on):
    report = run_on("She has [[gout]].").report
    summary, numbers = summary_in(report.read_text("utf-8")), range(100_000)
    summary["terms"] = {
        "term": [f"term {n}" for n in numbers],
        "variants": [[]] * len(numbers),
        "examples": [[f"a term {n} here"] for n in numbers],
        "long_form": ["the long way" if n == 777 else None for n in numbers],
        "code": [None] * len(numbers),
        "rank": [n + 1 for n in numbers],
        "frequency": list(numbers),
        "documents": [n % 1000 for n in numbers],
    }
    write_page(report, report_page(summary))
    page.goto(report.as_uri())
    page.click("#terms [data-turn='1']")
    assert page.inner_text("#terms .pager span") == "16–30 of 100,000"
    page.click("#terms [data-sort=documents]")
    assert table(page, "#terms .rows")[0][:3] == ["1,000", "term 999", "999"]
    page.fill("#terms input", "LONG way")
    assert [row[0] for row in table(page, "#terms .rows")] == ["778"]
    assert page.inner_text("#terms mark") == "term 777"
    assert page.locator("*").count() < 1000


def test_hostile_text_stays_text_and_nothing_is_fetched(page, tmp_path):
    text = f"She has gout {HOSTILE} today."
    spans = [
        clinterm.Span(8, 13 + len(HOSTILE), HOSTILE, code=HOSTILE, name=HOSTILE),
        clinterm.Span(0, 3, "__proto__", assertion=HOSTILE),
    ]
    done = clinterm.run(
        clinterm.Document(HOSTILE, text, spans),
        tmp_path,
        keep_spans=True,
        keep_identifiers=True,
        link=False,
        context=False,
    )
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(done.report.as_uri())
    page.fill("#concepts input", HOSTILE)
    page.click("#concepts .opener")
    assert HOSTILE in page.inner_text("#concepts .details")
    assert "is mentioned in 1 document" in page.inner_text(".answer")
    assert not page.query_selector("img")
    page.goto((tmp_path / "letters.html").as_uri())
    assert page.text_content(".letter") == text
    assert page.inner_text("article h2") == HOSTILE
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


@pytest.mark.parametrize("texts", [GLAUCOMAS, [""]])
def test_pages_fit_a_phone(page, run_on, texts):
    done = run_on(*texts)
    page.set_viewport_size({"width": 360, "height": 700})
    for name in ("letters.html", "report.html"):
        page.goto((done.folder / name).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    boxes = [each.bounding_box() for each in page.locator("#concepts th").all()]
    assert all(box["width"] > 30 and box["x"] + box["width"] <= 360 for box in boxes)
