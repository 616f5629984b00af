import os
import shutil

import pytest
from lxml import html

import clinterm


def parsed(path):
    return html.fromstring(path.read_text("utf-8"))


def hits_of(done, query, path, **options):
    answer = clinterm.find(done.folder, query, output=path, **options)
    articles = parsed(path).xpath("//article")
    marked = "descendant::mark[contains(@class, 'hit')]/text()"
    return answer, {x.xpath("h2/text()")[0]: x.xpath(marked) for x in articles}


def test_letters_are_searched_by_concept_and_read_by_keyboard(page, run_on):
    done = run_on(
        "She denies [[angina]]. Her [[HbA1c|test]] is 7.1%.",
        "He has [[gout]].",
        "He has had [[a heart attack]].",
    )
    page.goto((done.folder / "letters.html").as_uri())
    assert page.inner_text("h1") == "All the letters"
    page.fill(".seeking input", "heart diseases")
    assert page.locator(".index a:visible").all_inner_texts() == ["file-0", "file-2"]
    assert page.locator("article:visible").count() == 2
    page.keyboard.press("Enter")
    assert "cue\ndenies" in page.inner_text("#about")
    page.keyboard.press("Tab")
    assert "status\ndone\nvalues\n7.1%" in page.inner_text("#about")
    page.keyboard.press("ArrowRight")
    assert "myocardial infarction" in page.inner_text("#about")


@pytest.mark.parametrize("gap", ["\t", None])
def test_tables_line_up(page, run_on, gap):
    lines = [f"No [[rash]]{gap or ' ' * 7}left", f"[[Ankle pain]]{gap or ' ' * 4}right"]
    page.goto((run_on("Findings:\n" + "\n".join(lines)).folder / "letters.html").as_uri())
    lefts = page.evaluate("""() => ["left", "right"].map(word => {
        const texts = document.createTreeWalker(document.querySelector(".letter"), 4);
        while (!texts.nextNode().data.includes(word));
        const range = new Range();
        range.setStart(texts.currentNode, texts.currentNode.data.indexOf(word));
        range.setEnd(texts.currentNode, range.startOffset + 1);
        return range.getBoundingClientRect().left;
    })""")
    assert lefts[0] == pytest.approx(lefts[1], abs=1)


def test_a_sample_says_that_it_is_one(run_on):
    done = run_on(*(f"Visit {n}: [[gout]]." for n in range(60)))
    assert parsed(done.folder / "letters.html").xpath("//h1/text()") == [
        "A sample: 50 of 60 documents"
    ]


def test_every_hit_is_shown_and_marked(letters, tmp_path, monkeypatch):
    answer, whole = hits_of(letters, "glaucoma", tmp_path / "hits.html")
    assert list(whole) == answer["document"]
    assert all(marks and all("glaucoma" in x.lower() for x in marks) for marks in whole.values())
    assert "Karabulut" not in (tmp_path / "hits.html").read_text("utf-8")
    assert os.name != "posix" or not (tmp_path / "hits.html").stat().st_mode & 0o77
    monkeypatch.setattr("clinterm.pipeline.hits.WHOLE", 2)
    assert hits_of(letters, "glaucoma", tmp_path / "hits.html")[1] == whole
    assert len(parsed(tmp_path / "hits.html").xpath("//small[. = 'evidence only']")) == 3


def test_hits_in_markup_and_without_the_store(run_on, tmp_path):
    done = run_on("<p><b>Problem:</b> she has [[gout]].</p><p>Her father had [[Gout]].</p>")
    assert hits_of(done, "gout", tmp_path / "a.html")[1] == {"file-0": ["gout"]}
    shutil.rmtree(done.folder / "review")
    assert hits_of(done, "gout", tmp_path / "a.html")[1] == {"file-0": ["gout"]}


def test_a_patient_with_no_evidence_is_listed_once(notes, tmp_path):
    answer, shown = hits_of(notes, "not insulin", tmp_path / "a.html", patients=True)
    assert list(shown.values()) == [[]] * answer.count != []
    assert not hits_of(notes, "leprosy", tmp_path / "a.html")[1]
    with pytest.raises(clinterm.ClintermError, match="one query"):
        clinterm.find(notes.folder, "insulin", by="year", output=tmp_path / "a.html")
    with pytest.raises(clinterm.ClintermError, match="files of a run"):
        clinterm.find(notes.folder, "insulin", output=notes.folder / "letters.html")
