import json
import os
import random
import sqlite3

import pytest

import clinterm
from clinterm.formats.tagged import Tagged
from clinterm.review.hiding import marks_for
from clinterm.store.folder import Store
from clinterm.store.marks import Marks
from clinterm.text.document import Document, Span


def marking(words):
    blank = Marks(b"salt")
    return Marks(b"salt", marks_for(blank, words, 0, len(words)))


def holding(results, word):
    files = (path for path in results.rglob("*") if path.is_file())
    return {path.name for path in files if word.encode() in path.read_bytes().lower()}


@pytest.mark.parametrize(
    ("marked", "text", "hidden"),
    [
        ("Treloar", "TRELOAR, treloar's, Treloars", "*******, *******'s, Treloars"),
        ("Treloar", "MrTreloar and Treloar2", "Mr******* and *******2"),
        ("Zoë Treloar", "Zoe\r\nTreloar; Ms Treloar", "***\r\n*******; Ms *******"),
        ("Renée", "😀 Rene\u0301e", "😀 ******"),
        ("Rose", "Rose, ROSE, but it rose", "****, ****, but it rose"),
        ("Mrs Hazel Tanner", "Mrs Tanner, a tanner", "Mrs ******, a tanner"),
        ("Ng", "Mr Ng, MRS NG, 4 ng/mL, Ngozi", "Mr **, MRS **, 4 ng/mL, Ngozi"),
        ("Dr Wu", "Dr Wu, Wu and Dr Amis", "** **, ** and Dr Amis"),
        ("Mill Lane", "a mill on Mill Lane", "a mill on **** ****"),
        ("0113 496 0999", "0113-496-0999, 496 mg", "****-***-****, 496 mg"),
        ("Bram ***** Lane", "Bram ***** Lane, a lane", "**** ***** ****, a lane"),
    ],
)
def test_a_mark_hides_its_words_however_they_are_written(marked, text, hidden):
    assert marking(marked).hide(text) == hidden


def test_a_mark_is_found_behind_markup():
    given = "<p>Seen by Ren&eacute;e, and by Re<b>n</b>ee.</p>"
    assert (
        marking("Renée").hide_letter(given) == "<p>Seen by ************, and by **<b>*</b>**.</p>"
    )


def test_hiding_keeps_the_length_and_leaves_no_whole_word():
    marks, draw = marking("Treloar"), random.Random(0)
    pieces = ["Treloar", " ", "\r\n", "é", "\u0301", "😀", "7", "*", "A", "a", "_", "\0"]
    for _ in range(500):
        text = "".join(draw.choices(pieces, k=12))
        assert len(marks.hide(text)) == len(text)
        assert "Treloar" not in marks.hide(text).split()


@pytest.mark.parametrize("words", ["J", "94", "****", "word " * 100])
def test_what_would_hide_too_much_or_nothing_is_refused(words):
    with pytest.raises(clinterm.UsageError):
        marking(words)


def test_a_marked_identifier_leaves_every_file_and_stays_out(desk, results):
    assert desk.vote("quillon ulcer", "yes").status_code == 200
    desk.save(desk.letter(2), finished=True)
    assert desk.post("learn/retrain").json["downloads"]["tagger.model"]
    everywhere = {"terms.csv", "report.html", "letters.html", "letters.sqlite", "terms.ranking"}
    assert holding(results, "quillon") >= everywhere | {"work.sqlite"}

    assert "The ******* ulcer" in desk.mark(1, "quillon").json["text"]
    assert not holding(results, "quillon")
    assert desk.vote("quillon ulcer", "yes").status_code == 409
    desk.post("sheet", data=b"term,vote\nquillon,yes\n", file="votes.csv", **{"for": "Bo"})
    (results.parent / "letters" / "new.txt").write_text("The QUILLON ulcer has healed.")
    clinterm.run(results.parent / "letters", results, workers=1)
    assert not holding(results, "quillon")


def test_hiding_that_was_cut_short_is_finished_at_the_next_start(results, reopen):
    work = Store(results).work()
    work.mark([work.marks().mark(["quillon"])])
    reopen()
    assert not holding(results, "quillon")


def test_an_edited_file_is_named_and_left_alone(desk, results):
    edited = (results / "terms.csv").read_bytes() + b"my note\n"
    (results / "terms.csv").write_bytes(edited)
    desk.mark(1, "quillon")
    assert desk.get("outline").json["hiding"]["edited"] == ["terms.csv"]
    assert (results / "terms.csv").read_bytes() == edited
    assert holding(results, "quillon") == {"terms.csv"}


def test_a_hidden_word_leaves_every_column():
    text = "Quillon denies a cough. Takes aspirin 496 mg, 0113 496 mg 0999. Pulse 44178 or 72."
    values = [
        {"start": text.index(x), "end": text.index(x) + len(x), "text": x, "value": float(x)}
        for x in ("44178", "72")
    ]
    spans = [
        Span(17, 22, "problem", cue="Quillon denies", name="Quillon's cough", concept="quillon"),
        Span(30, 37, "treatment", dose="0113 496", dose_value=496.0, route="oral"),
        Span(64, 69, "test", values=values, custom={"mine": ["a", "per QUILLON"], "size": 3}),
    ]
    marks = Marks(b"salt")
    marks.marks = [marks.mark(x.split()) for x in ("quillon", "44178", "0113 496 mg 0999")]
    [letter] = marks.hidden_in(Tagged.from_documents([Document("a", text, spans)])).to_documents()
    cough, aspirin, pulse = letter.spans
    assert (cough.cue, cough.name, cough.concept) == ("******* denies", "*******'s cough", "*" * 7)
    assert (aspirin.dose, aspirin.dose_value, aspirin.route) == ("**** ***", None, "oral")
    assert (pulse.values, pulse.mine, pulse.size) == (values[1:], ["a", "per *******"], 3)


def test_a_name_that_is_also_a_word_leaves_only_the_columns_that_took_it_as_a_name():
    letters = [
        Document(
            "a", "The Finch test (FT) was done.", [Span(16, 18, "test", concept="finch test")]
        ),
        Document("b", "Finch has finch lung.", [Span(10, 20, "problem", concept="finch lung")]),
    ]
    hidden = marking("Finch").hidden_in(Tagged.from_documents(letters))
    assert hidden.mentions["concept"] == ["***** test", "finch lung"]


def test_a_word_that_only_a_column_holds_is_hidden_and_other_batches_are_untouched():
    tagged = Tagged.from_documents([Document("a", "HTN", [Span(0, 3, "x", name="Treloar's")])])
    assert marking("Treloar").hidden_in(tagged).mentions["name"] == ["*******'s"]
    assert marking("Halloran").hidden_in(tagged) is tagged


def test_the_page_hides_a_word_before_the_files_are_rewritten(desk, results):
    with desk.session.store.locked():  # as by another server
        desk.session.hide("Ann", desk.letter(2)["key"], 2, 9)
        assert desk.get("outline").json["hiding"]["busy"] and holding(results, "quillon")
        assert "quillon" not in json.dumps(desk.letter(3)) + desk.get("terms", words="ulcer").text
        assert desk.get("letters/search", words="quillon").json["found"] == 0
    desk.session.sweeper.state(patience=None)
    assert not holding(results, "quillon")


def test_unmarking_restores_what_was_judged_and_suggests_only_what_was_not(desk, results):
    letters = results.parent / "letters"
    for name in ("a", "b", "c"):
        (letters / f"{name}.txt").write_text(f"Note {name}. She has glaucoma and a cough.")
    desk.rerun()
    desk.vote("glaucoma", "yes", "problem")
    desk.correct(1, [("glaucoma", "test")], finished=True)
    desk.correct(2, [("cough", "problem")], finished=True)  # she removed its mention
    desk.mark(3, "glaucoma")
    desk.correct(3, [], finished=True)  # she never saw it
    desk.rerun()
    assert not holding(results, "glaucoma") & {"work.sqlite", "letters.sqlite", "terms.ranking"}
    assert (desk.mentions(1), desk.session.work.ballots()) == ([], [])

    assert desk.post("identifiers/1/unmark").json["identifiers"] == []
    desk.rerun()
    assert [desk.mentions(number) for number in (1, 2, 3)] == [
        [("glaucoma", "test")],
        [("cough", "problem")],
        [("glaucoma", "problem")],
    ]
    assert desk.session.work.votes() == [("glaucoma", "Ann", True)]


def test_work_outlasts_new_renamed_and_changed_letters(desk, results):
    desk.vote("glaucoma", "yes", "problem")
    kept, changed = (desk.save(desk.letter(n), finished=True).json for n in (1, 2))
    letters = results.parent / "letters"
    (letters / "extra-1.txt").rename(letters / "z.txt")
    (letters / "extra-2.txt").write_text("Now there is a cataract.")
    clinterm.run(letters, results, workers=1)

    assert desk.get("terms", voted="yes").json["rows"][0]["label"] == "problem"
    assert desk.letter(13) == kept | {"number": 13}
    assert not desk.letter(1)["finished"]
    assert desk.get(f"letters/{changed['key']}").json == changed | {"number": None}


def test_a_later_run_hides_identifiers_in_earlier_corrections(results, reopen):
    letters = results.parent / "letters"
    (letters / "a.txt").write_text("Mrs Edith Treloar has glaucoma.")
    clinterm.run(letters, results, workers=1, keep_identifiers=True)
    desk = reopen()
    assert "Treloar" in desk.save(desk.letter(1), finished=True).json["text"]
    clinterm.run(letters, results, workers=1)
    assert not holding(results, "treloar")


def test_a_default_run_masks_the_correction_of_a_letter_that_has_gone(results, reopen):
    clinterm.run(["<p>Mrs Wenna Treloar has gout.</p>"], results, keep_identifiers=True)
    desk = reopen()
    desk.save(desk.letter(1), finished=True)
    clinterm.run(["Another patient has eczema."], results)
    assert not holding(results, "treloar")
    [kept] = reopen().session.work.finished()
    assert [kept.text[x.start : x.end] for x in kept.spans] == ["gout"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_the_owner_can_read_the_store(desk, results):
    desk.mark(1, "quillon")
    paths = [results / "review", *(results / "review").iterdir()]
    assert [path.name for path in paths if path.stat().st_mode & 0o077] == []


def test_damaged_letters_are_refused_with_the_remedy(results, reopen):
    (results / "review" / "letters.sqlite").write_bytes(b"")
    with pytest.raises(clinterm.ClintermError, match="Repeat `clinterm run`"):
        reopen()


def test_work_of_another_format_or_damaged_is_refused_and_kept(desk, results, reopen):
    path = results / "review" / "work.sqlite"
    sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(clinterm.ClintermError, match="format 99"):
        reopen()
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(clinterm.ClintermError, match=r"is damaged.* backup.* move it out"):
        clinterm.run(results.parent / "letters", results, workers=1)
    assert path.read_bytes() == b"not a database" * 100
