import io
import json
import os
import time

import docx
import pytest

import clinterm
from clinterm.formats import limits
from clinterm.formats.isolation import isolated
from clinterm.formats.limits import Unreadable
from clinterm.text.corpus import Corpus


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*runs):
    return f"<w:p>{''.join(runs)}</w:p>"


def only(path):
    (document,) = clinterm.read(path)
    return document.error or document.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_keeps_its_line_ends(put, encoding):
    text = "No pain.\r\nHas gout – 50 µg, she’s better.\r"
    assert only(put("a.TXT", text.encode(encoding))) == text


def test_word_as_python_docx_saves_it(put):
    document, saved = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "Eye Unit"
    document.sections[0].footer.paragraphs[0].text = "Page one"
    document.add_paragraph("Dear Dr Ash,\nShe is\twell.")
    for row, cells in zip(document.add_table(2, 2).rows, ["Cough No", "Wheeze Yes"], strict=True):
        row.cells[0].text, row.cells[1].text = cells.split()
    document.save(saved)
    expected = "Eye Unit\n\nDear Dr Ash,\nShe is\twell.\nCough\tNo\nWheeze\tYes\n\nPage one"
    assert only(put("a.docx", saved.getvalue())) == only(put("b.doc", saved.getvalue())) == expected


BOX = f"<w:txbxContent>{paragraph(run('Boxed'))}</w:txbxContent>"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (paragraph(f"<w:del>{run('No ')}</w:del><w:ins>{run('gout')}</w:ins>"), "gout"),
        (paragraph(f"<w:moveFrom>{run('a')}</w:moveFrom><w:moveTo>{run('b')}</w:moveTo>"), "b"),
        (paragraph(run("a", "<w:vanish/>"), run("b", '<w:vanish w:val="0"/>')), "b"),
        (
            paragraph("<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>", run("dry "))
            + paragraph(run("eye")),
            "dry eye",
        ),
        (
            paragraph(
                run("dry "),
                f"<w:r><w:Choice>{BOX}</w:Choice><w:Fallback>{BOX}</w:Fallback></w:r>",
                run("eye"),
            ),
            "Boxed\ndry eye",
        ),
        (
            paragraph(run("5 "), '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', run("g")),
            "5 µg",
        ),
        (paragraph("<w:r><w:instrText>MERGEFIELD x</w:instrText></w:r>", run("Ann")), "Ann"),
        (paragraph('<w:checkBox><w:default w:val="0"/></w:checkBox>', run("gout")), "☐gout"),
        (
            paragraph(
                '<w:ddList><w:result w:val="1"/>',
                '<w:listEntry w:val="Yes"/><w:listEntry w:val="No"/></w:ddList>',
            ),
            "No",
        ),
        (f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{paragraph(run('Click'))}</w:sdt>", ""),
        (
            f"<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc>{paragraph(run('x'))}</w:tc></w:tr></w:tbl>",
            "",
        ),
    ],
)
def test_word_as_it_prints(put, word, body, text):
    assert only(put("a.docx", word(body))) == text


def test_word_with_html_put_in_whole(put, word):
    links = '<Relationships><Relationship Id="r1" Target="../part.html"/></Relationships>'
    others = {"word/_rels/document.xml.rels": links, "part.html": "<p>Dry eye</p>"}
    assert only(put("a.docx", word('<w:altChunk w:id="r1"/>', others))) == "Dry eye"


@pytest.mark.parametrize(
    ("lines", "sentences"),
    [
        (["No retinopathy was seen in either eye at the last visit", "Cataract is worse."], 2),
        (["No glaucoma", "cataract in both eyes."], 2),
        (["The scan that we arranged last month showed a number of gall", "stones."], 1),
    ],
)
def test_a_paragraph_is_not_a_hard_wrap(put, word, lines, sentences):
    text = only(put("a.docx", word("".join(paragraph(run(line)) for line in lines))))
    assert len(Corpus([text]).sentences) - 1 == sentences


def test_a_letter_reads_the_same_in_each_format(put, word, zipped):
    lines = ["Dear Dr Ash,", "Allergies:", "Penicillin", "She has no pain. Café spots.", "Yours"]
    space = "urn:oasis:names:tc:opendocument:xmlns"
    content = (
        f'<o:document-content xmlns:o="{space}:office:1.0" xmlns:t="{space}:text:1.0"><o:body>'
        f"<o:text><t:p>{'</t:p><t:p>'.join(lines)}</t:p></o:text></o:body></o:document-content>"
    )
    rtf = "\\par ".join(lines).replace("é", "\\'e9").replace("no ", "no {\\deleted eye }")
    files = {
        "a.docx": word("".join(paragraph(run(line)) for line in lines)),
        "a.odt": zipped(
            {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content}
        ),
        "a.html": "<p>" + "\n<p>".join(lines),
        "rtf.doc": "{\\rtf1\\ansi " + rtf + "}",
    }
    assert {name: only(put(name, x)) for name, x in files.items()} == dict.fromkeys(
        files, "\n".join(lines)
    )


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"a \deleted no \deleted0 b{\v hidden}\par\par c{\*\annotation x}", "a b\n\nc"),
        (r"{\footer F}{\header H\par}a{\footnote note} b", "H\n\na b\n\nnote\n\nF"),
        (r"\intbl Cough\cell No\cell\row\intbl Wheeze\cell\row\pard End", "Cough\tNo\nWheeze\nEnd"),
        (r"caf\u233\'e9 \u-10179?\u-8704? \{x\}\bin3 }}}", "café 😀 {x}"),
        (r"{\fonttbl{\f1\fcharset2 Symbol;}{\f2\fcharset238 X;}}5 {\f1 m}g {\f2\'b3}", "5 µg ł"),
        (r"{\field{\*\fldinst DATE}{\fldrslt May}}{\pict 00ff}} too", "May too"),
    ],
)
def test_rtf_as_it_prints(put, body, text):
    assert only(put("a.rtf", r"{\rtf1\ansi " + body + "}")) == text


def test_odt_keeps_notes_apart_and_drops_deletions(put, zipped):
    content = """<d><body><tracked-changes><p>gone</p></tracked-changes>
        <p>Dry<annotation><p>why?</p></annotation><s/><span>eye</span><note><p>Note</p></note>.</p>
        <table-row><cell><p>Cough</p></cell><cell><p>No</p></cell></table-row></body></d>"""
    parts = {"content.xml": content, "styles.xml": "<d><header><p>Eye Unit</p></header></d>"}
    assert only(put("a.odt", zipped(parts))) == "Eye Unit\n\nDry eye.\nwhy?\nNote\nCough\tNo"


def test_html_as_a_browser_shows_it(put):
    page = """<html><title>T</title><style>p {}</style><h1>Eye
        clinic</h1>Dry <b>e</b>ye &amp; <del>no</del> pain<br>Well<div hidden><div>x</div>y</div>
        <table><tr><td>Cough<td>No<tr><td>Wheeze</td> <td><p>Yes</p></td></table><pre>a  b</pre>"""
    assert (
        only(put("a.doc", page)) == "Eye clinic\nDry eye & pain\nWell\nCough\tNo\nWheeze\tYes\na  b"
    )


def test_refusals_give_the_cause(put, word):
    letter = word(paragraph(run("Dry eye")))
    files = {
        "cut.docx": (letter[:-30], "cut off"),
        "empty.docx": (b"", "empty"),
        "scan.docx": (word("<w:p/>", {"word/media/image1.png": "x"}), "scan"),
        "deep.docx": (word("<w:sdt>" * 5000 + "</w:sdt>" * 5000), "nested"),
        "cut.rtf": (b"{\\rtf1 She has no", "cut off"),
        "junk.pdf": (b"%PDF-1.4 junk", "damaged"),
        "junk.doc": (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        "binary.txt": (bytes(range(32)) * 9, "not text"),
    }
    for name, (content, cause) in files.items():
        assert cause in clinterm.read(put(name, content))[0].error, name


def test_a_reader_that_crashes_or_hangs_costs_only_that_file(monkeypatch):
    monkeypatch.setattr(limits, "READER_SECONDS", 0.3)
    with pytest.raises(Unreadable, match=r"damaged|limit"):
        isolated(os._exit, 1)
    with pytest.raises(Unreadable, match=r"limit of 0\.3 seconds"):
        isolated(time.sleep, 30)
    assert isolated(len, b"next") == 4


def test_public_documents(data):
    expected = json.loads((data / "documents" / "expected.json").read_text("utf-8"))
    for document in clinterm.read([data / "documents" / name for name in expected]):
        facts, text = expected[document.id], " ".join(document.text.split())
        if cause := "encrypted" * ("protected" in document.id) or "scan" * ("OCR" in document.id):
            assert cause in document.error
        else:
            assert text
            assert all(phrase in text for phrase in facts["contains"]), document.id
            assert not any(phrase in text for phrase in facts.get("tracked_deleted_runs", ()))
