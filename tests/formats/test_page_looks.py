"""Symbol fonts, struck words and form fields, which change what a page says.

samples/form.doc and form.odt are form.fodt as LibreOffice saves it: `soffice --convert-to doc`.
"""

from pathlib import Path

import pytest

import clinterm
from clinterm.cleaning.steps import clean
from clinterm.cli import main

SAMPLES = Path(__file__).parent / "samples"
SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'
RTF_FONTS = (
    r"{\fonttbl{\f0\fswiss Arial;}{\f1\ftech\fcharset2{\*\panose 0505}Symbol{\*\falt Arial};}"
    r"{\f2\fcharset77 Times;}{\f3\fcharset0 Segoe UI Symbol;}{\f4\fnil Wingdings 2;}}"
)


def only(path):
    (document,) = clinterm.read(path)
    return document.error or document.text


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def field(instruction, result=None, form=""):
    def mark(kind, inside=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'

    stored = "" if result is None else mark("separate") + run(result)
    instructed = f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return mark("begin", f"<w:ffData>{form}</w:ffData>") + instructed + stored + mark("end")


@pytest.mark.parametrize("name", ["form.doc", "form.odt"])
def test_a_form_as_libreoffice_saves_it(name):
    text = only(SAMPLES / name)
    assert text.startswith("Thyroid Unit\n\nThyroxine 50 µg daily, 25 µg at night and 75 µg on")
    assert "TSH ≥ 4.\nShe has gout. Tick ☒ underlined" in text
    assert "Anaemia: No\nSmoker: Never\nCough ☒Fever ☐\n" in text
    assert "\nEye\tRight\tLeft\nIOP\t\t21\nAfter the table." in text
    assert "café" in text and "A footnote." in text and text.endswith("End matter")
    assert "struck" not in text and "WCC 5 x10⁹/L" in text


def test_a_power_is_not_run_into_its_number(put, word):
    def letter(plain, up):
        parts = ["RBC 4 x10", "1", "", "2", "/L on the 1", "st", ", 24 kg/m", "2"]
        return "".join((up if n % 2 else plain)(x) for n, x in enumerate(parts))

    docx = letter(run, lambda x: run(x, '<w:vertAlign w:val="superscript"/>'))
    rtf = r"{\rtf1 " + letter(str, r"\super {}\nosupersub ".format) + "}"
    expected = "RBC 4 x10¹²/L on the 1st, 24 kg/m2"
    assert only(put("a.docx", word(f"<w:p>{docx}</w:p>"))) == expected
    assert only(put("a.html", letter(str, "<sup>{}</sup>".format))) == expected
    assert only(put("a.rtf", rtf)) == clean(rtf).text == expected


def test_controls_are_read_or_named(caplog):
    assert "☒ Asthma Other: latex allergy" in only(SAMPLES / "form.odt")
    assert not caplog.text
    only(SAMPLES / "form.doc")
    assert "ActiveX" in caplog.text


def test_a_form_whose_answers_are_lost_gives_status_3(tmp_path):
    assert main(["convert", str(SAMPLES / "form.doc"), "-o", str(tmp_path / "a.jsonl")]) == 3


def test_a_doc_that_is_cut_off_is_never_read_in_part(put):
    data = (SAMPLES / "form.doc").read_bytes()
    whole = only(SAMPLES / "form.doc")
    for size in range(600, len(data), 1500):
        text = only(put("a.doc", data[:size]))
        assert text == whole or "damaged" in text


def test_other_files_are_named_for_what_they_are(put):
    def named(stream):
        return stream.encode("utf-16le").ljust(64, b"\0") + bytes([2 * len(stream) + 2])

    doc = (SAMPLES / "form.doc").read_bytes()
    files = {
        "a.msg": (doc.replace(named("WordDocument"), named("__properties_version1.0")), "Outlook"),
        "b.doc": (doc.replace(named("WordDocument"), named("Workbook")), "Excel"),
        "c.doc": ('<?xml version="1.0"?>\n<w:wordDocument xmlns:w="w"/>', "Word's XML"),
        "c.xml": ('<?xml version="1.0"?>\n<w:wordDocument xmlns:w="w"/>', "Word's XML"),
        "d.doc": ("MIME-Version: 1.0\nContent-Type: multipart/related;", "web archive"),
        "e.pdf": (b"II*\0" + bytes(90), "OCR"),
    }
    for name, (content, cause) in files.items():
        assert cause in only(put(f"{name}-in/{name}", content).parent), name


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        (run("m", SYMBOL), "µ"),
        (run("\uf06d", SYMBOL) + run("\uf06d") + run("μ", SYMBOL), "µµμ"),
        (run("m", '<w:rFonts w:ascii="Segoe UI Symbol" w:cs="Symbol"/>'), "m"),
        (run("m", '<w:rStyle w:val="Micro"/>'), "µ"),
        (run("m", '<w:rStyle w:val="Micro"/><w:rFonts w:ascii="Arial"/>'), "m"),
        ('<w:r><w:sym w:font="MS Gothic" w:char="2612"/></w:r>', "☒"),
        (field(r'SYMBOL 109 \f "Symbol" \s 12'), "µ"),
        (field(r"SYMBOL 0xB3 \f Symbol", "³"), "≥"),
        (r'<w:fldSimple w:instr="SYMBOL 98 \f Symbol"/>', "β"),
        (field("MERGEFIELD dose", "5"), "5"),
        (field("FORMDROPDOWN", "No", '<w:ddList><w:listEntry w:val="No"/></w:ddList>'), "No"),
        (
            run("a", "<w:strike/>") + run("b", "<w:dstrike/>") + run("c", '<w:strike w:val="0"/>'),
            "c",
        ),
    ],
)
def test_docx(put, word, runs, shown):
    styles = (
        f'<w:styles xmlns:w="w"><w:style w:styleId="Greek"><w:rPr>{SYMBOL}</w:rPr></w:style>'
        '<w:style w:styleId="Micro"><w:basedOn w:val="Greek"/></w:style></w:styles>'
    )
    body = f"<w:p>{run('[')}{runs}{run(']')}</w:p>"
    assert only(put("a.docx", word(body, {"word/styles.xml": styles}))) == f"[{shown}]"


def rtf_form(kind, state):
    return rf"{{\field{{\*\fldinst {{FORM{kind} {{\*\formfield{{{state}}}}}}}}}{{\fldrslt}}}}"


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (r"100 \f1 m\plain g daily", "100 µg daily"),
        (r"100 {\f1\u-3987\'6d}g {\f3 m} {\f4 R}", "100 µg m ☒"),
        (r'100 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 11}{\fldrslt\f1\fs22}}g', "100 µg"),
        (r'100 {\field{\*\fldinst{SYMBOL 109 \\f "Symbol"}}{\fldrslt\f1 m}}g', "100 µg"),
        (r"{\f2 M\'8eni\'8fre}", "Ménière"),
        (r"{\*\cs7\b Dry} {\b\*\cs7 eye}{\*\unknown x} and\*\odd  more", "Dry eye and more"),
        (r"{\strike no }pain\striked1 less\striked0 .", "pain."),
        (rtf_form("DROPDOWN", r"\ffres1{\*\ffname x}{\*\ffl Yes}{\*\ffl No}"), "No"),
        (rtf_form("DROPDOWN", r"\ffres25\ffdefres1{\*\ffl Yes}{\*\ffl No}"), "No"),
        (rtf_form("CHECKBOX", r"\ffres25\ffdefres1") + rtf_form("CHECKBOX", r"\ffres0"), "☒☐"),
        (r"One}{\rtf1 Two", "One\nTwo"),
    ],
)
@pytest.mark.parametrize("after", [b"", b"\r\n\0\x9a}\xff{", b" END"])
def test_rtf(put, body, shown, after):
    data = (r"{\rtf1\ansi\deff0" + RTF_FONTS + body + "}").encode()
    assert only(put("a.rtf", data + after)) == shown


def test_html(put):
    page = """<p>80 <span style='font-family:Symbol'><span>m</span></span>g <s>not </s>taken
        <font face=symbol>b</font>-blocker<p>Gout<input type=checkbox>Acne<input type=checkbox
        checked><p>Fits:<select><option>Yes<option selected>No</select><input value=lately>"""
    assert only(put("a.html", page)) == "80 µg taken β-blocker\nGout ☐ Acne ☒\nFits: No lately"
