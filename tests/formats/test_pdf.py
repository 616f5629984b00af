"""PDFs are written out here, so that each test says exactly what is drawn, and in what order."""

import pytest

import clinterm
from clinterm.cli import main

FONTS = {"F": "Helvetica", "S": "Symbol", "W": "Symbol/ToUnicode 3 0 R"}
AS_LATIN = "1 beginbfchar <6D> <006D> endbfchar"  # what some writers say that Symbol's µ is
PICTURE = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q "


def at(x, y, text, font="F"):
    return f"BT /{font} 10 Tf {x} {y} Td ({text}) Tj ET "


def column(x, lines, top=700, step=12):
    return [at(x, top - step * n, line) for n, line in enumerate(lines)]


def row_by_row(*columns):
    return "".join(each for row in zip(*columns, strict=True) for each in row)


def pdf(*pages, annotations=(), page_keys=""):
    fonts = "".join(f"/{x}<</Type/Font/Subtype/Type1/BaseFont/{FONTS[x]}>>" for x in FONTS)
    notes = " ".join(f"{4 + n} 0 R" for n in range(len(annotations)))
    first = 4 + len(annotations)
    kids = " ".join(f"{first + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[{notes}]>>>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        f"<</Length {len(AS_LATIN)}>>stream\n{AS_LATIN}\nendstream",
        *(f"<</Type/Annot{each}>>" for each in annotations),
    ]
    for content in pages:
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<<{fonts}>>>>"
            f"/Annots[{notes}]{page_keys}/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>stream\n{content}\nendstream",
        ]
    body = "".join(f"{n} 0 obj {each} endobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("latin-1")


@pytest.fixture
def read(put):
    def text(*pages, **options):
        (document,) = clinterm.read(put("a.pdf", pdf(*pages, **options)))
        return document.error or document.text

    return text


@pytest.mark.parametrize("font", "SW")
def test_a_symbol_font_m_is_micro(read, font):
    drawn = f"BT /F 10 Tf 50 700 Td (Digoxin 125 ) Tj /{font} 10 Tf (m) Tj /F 10 Tf (g) Tj ET"
    assert read(drawn).replace("μ", "µ") == "Digoxin 125 µg"


@pytest.mark.parametrize(("rise", "shown"), [(4, "10¹²/L"), (0, "1012/L")])
def test_a_power_is_not_run_into_its_number(read, rise, shown):
    small = f"/F 6 Tf {rise} Ts (12) Tj /F 10 Tf 0 Ts"
    assert read(f"BT /F 10 Tf 50 700 Td (RBC 4.25 x 10) Tj {small} (/L) Tj ET").endswith(shown)


def test_pages_and_hyphens_are_left_for_cleaning(read):
    first = "".join(column(50, ["She takes ator-", "vastatin and has no"]))
    assert read(first, at(50, 700, "rash.")) == "She takes ator-\nvastatin and has no\n\frash."


def test_text_that_is_drawn_out_of_order(read):
    lines = column(50, ["There is no sign", "of any further", "bleeding."])
    drawn = at(124, 700, "at all") + lines[2] + lines[0] + lines[1]
    assert read(drawn) == "There is no sign at all\nof any further\nbleeding."


LEFT = ["On examination there was no", "swelling of the knee, and she", "has never had any"]
RIGHT = ["gout. Her father was treated for", "psoriasis when he was young", "and is now well."]


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize("order", ["rows", "left first", "right first"])
def test_two_columns_under_a_title(read, order, case):
    left, right = column(50, map(case, LEFT)), column(300, map(case, RIGHT))
    drawn = {"rows": [row_by_row(left, right)], "left first": left + right}.get(order, right + left)
    text = read(at(50, 60, "Signed") + "".join(drawn) + at(50, 760, "Joint clinic"))
    assert text == "\n".join(["Joint clinic", "", *map(case, LEFT + RIGHT), "", "Signed"])


@pytest.mark.parametrize("by_rows", [True, False])
def test_a_table_of_answers_is_read_by_rows(read, by_rows):
    left, right = (
        column(50, ["Wheeze", "Ankle swelling", "Pulse"]),
        column(200, ["No", "Yes", "72"]),
    )
    drawn = row_by_row(left, right) if by_rows else "".join(left + right)
    assert read(drawn) == "Wheeze\tNo\nAnkle swelling\tYes\nPulse\t72"


def test_cells_of_several_lines_stay_whole(read):
    cells = [["Ramipril 5 mg", "at night"], ["Stopped for a", "dry cough"]]
    cells += [["Aspirin 75 mg", "with food"], ["There has been no", "bleeding"]]
    drawn = (column(50 + 200 * (n % 2), x, 700 - 26 * (n // 2)) for n, x in enumerate(cells))
    assert read("".join(map("".join, drawn))).split("\n") == [x for cell in cells for x in cell]


def test_a_label_stays_with_its_paragraph(read):
    drawn = [
        at(50, 700, "Joints"),
        *column(150, LEFT),
        at(50, 664, "Skin"),
        *column(150, RIGHT, 664),
    ]
    assert read("".join(drawn)).split() == " ".join(["Joints", *LEFT, "Skin", *RIGHT]).split()


def test_a_list_of_staff_beside_the_letter(read):
    staff = column(30, ["Consultants", "Dr Vane", "Dr Roe", "Dr Pell"], 703, 10)
    drawn = [*staff[:2], *column(150, LEFT), *staff[2:]]
    assert "\n".join(LEFT) in read("".join(drawn))


def test_a_page_on_its_side_and_a_stamp_across_it(read):
    turned = "q 0 1 -1 0 800 0 cm " + "".join(column(50, LEFT)) + "Q "
    stamp = "q .7 .7 -.7 .7 100 20 cm " + at(50, 50, "COPY") + "Q"
    assert read(turned + stamp, page_keys="/Rotate 90") == "\n".join([*LEFT, "COPY"])


def test_struck_words_go_but_underlined_and_ruled_ones_stay(read):
    lines = "".join(column(50, ["Has angina gout", "Has eczema", "Has asthma", "Has no acne"]))
    rules = "70 703 m 100 703 l S 50 686.5 m 105 686.5 l S 20 679 m 500 679 l S"
    strike = "/Subtype/StrikeOut/Rect[70 662 82 673]/QuadPoints[70 673 82 673 70 662 82 662]"
    assert read(lines + rules, annotations=[strike]) == "Has gout\nHas eczema\nHas asthma\nHas acne"


def test_filled_fields_stand_where_they_show(read):
    def field(n, keys):
        return f"/Subtype/Widget/T(f{n})/Rect[150 {697 - 20 * n} 190 {709 - 20 * n}]{keys}"

    box = "/FT/Btn/AP<</N<</Yes 1 0 R>>>>/V/{0}/AS/{0}".format
    fields = ["/FT/Tx/V(iodine)", "/FT/Ch/Ff 131072/Opt[[(1)(Yes)][(2)(No)]]/V(2)"]
    fields += [box("Yes"), box("Off"), "/FT/Tx/F 2/V(unseen)"]
    labels = "".join(column(50, ["Allergies", "Epilepsy", "Migraine", "Stroke"], step=20))
    text = read(labels, annotations=[field(*each) for each in enumerate(fields)])
    assert text == "Allergies\tiodine\nEpilepsy\tNo\nMigraine\t☒\nStroke\t☐"


def test_check_boxes_that_are_drawn_as_lines(read):
    squares = "50 698 9 9 re S 50 686 9 9 re S " + "".join(column(64, ["Cough", "Fever"]))
    assert read(squares + "50 698 m 59 707 l S") == "☒ Cough\n☐ Fever"
    assert read(squares) == "Cough\nFever"


def test_a_scan_is_named_though_it_has_a_stamp(read, caplog):
    scan = PICTURE + at(50, 820, "Received by fax. Page 1 of 1")
    assert "scan" in read(scan)
    assert read(PICTURE + "3 Tr " + at(50, 700, "Dry eye.")) == "Dry eye."
    assert read(at(50, 700, "Dry eye."), scan).startswith("Dry eye.")
    assert "pictures, whose text was not read: 2" in caplog.text


def test_a_partly_scanned_file_gives_status_3(put, tmp_path):
    path = put("a.pdf", pdf(at(50, 700, "Dry eye."), PICTURE))
    assert main(["convert", str(path), "-o", str(tmp_path / "a.jsonl")]) == 3
    assert "Dry eye." in (tmp_path / "a.jsonl").read_text()
