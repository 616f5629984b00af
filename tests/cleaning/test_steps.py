import pytest

from clinterm.cleaning.steps import clean

RTF = r"{\rtf1\ansi{\fonttbl{\f0\fswiss Arial;}{\f1\fcharset2 Symbol;}}\f0 %s}"
SPACED = "She has had a dry cough since the\n\nspring, and denies any weight loss or\n\nsweats."


@pytest.mark.parametrize(
    ("given", "seen"),
    [
        ("<div>No&nbsp;rash.</div> <div>Gout</div>", "\nNo rash.\nGout\n"),
        ("Plan<ul><li>rest</li>\n<li><b>flu</b>ids</li></ul>", "Plan\n- rest\n- fluids\n"),
        ("Na</td><td>140</td></tr><tr><td>K</td><td>&lt;3", "Na\t140\nK\t<3"),
        ("She hasn&#39;t had gout &amp; is well", "She hasn't had gout & is well"),
        ("No rash&lt;br&gt;Gout&amp;nbsp;now", "No rash\nGout now"),
        ("WBC 4 x10<sup>9</sup>/L<BR><BR>Well", "WBC 4 x10^9/L\n\nWell"),
        ("On <s>warfarin</s> apixaban<style>p {margin: 0}</style>", "On apixaban"),
        (RTF % r"No {\b rash}\par Caf\'e9 \u8805? 5\tab x", "No rash\nCafé ≥ 5\tx"),
        (RTF % r"50 {\f1 m}g{\v  not} {\info{\author Ann}}daily", "50 µg daily"),
        (RTF % r'5 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 9}{\fldrslt}}g', "5 µg"),
        (r"No rash\nGout", "No rash\nGout"),
        (r"no rash\nasthma", "no rash\nasthma"),
        (r"S:\r\nwell\r\nP:\r\nrest", "S:\nwell\nP:\nrest"),
        (r"Saved in C:\notes\new.txt today\nWell", "Saved in C:\\notes\\new.txt today\nWell"),
        ("No rash\\.br\\Gout \\T\\ asthma", "No rash\nGout & asthma"),
        ("No rash_x000D_\nGout_x000D_Well", "No rash\nGout\nWell"),
        (
            "Allergies:   - latex   - egg      Plan: rest",
            "Allergies:\n- latex\n- egg\n\nPlan: rest",
        ),
        (
            "Acuity  Right Left  Pinhole  6/9  Lens clear",
            "Acuity\nRight Left\nPinhole  6/9\nLens clear",
        ),
        ("No rash   Sodium   140   mmol/L   Gout", "No rash\nSodium   140   mmol/L\nGout"),
        (SPACED, " ".join(SPACED.split())),
        ("No rash\r\r\nGout\r\r\n\r\r\nWell", "No rash\nGout\n\nWell"),
        ("HE DENIES \nCOUGH, \nNIGHT \nSWEATS OR\nRASH.", "HE DENIES COUGH, NIGHT SWEATS OR RASH."),
        ("I saw no sign of\n\f\nuveitis.", "I saw no sign of uveitis."),
        ("I saw no sign of\n\nuveitis.", "I saw no sign of\nuveitis."),
        ("I saw no sign of\n\nPage 1 of 3\n\nuveitis.", "I saw no sign of uveitis."),
        ("I saw no\n- 1 -\fAnn Roe, MRN 55012\nuveitis.", "I saw no uveitis."),
        ("Free of\fValley Eye Unit\nPage 2\n\nuveitis.", "Free of uveitis."),
        (
            "Eye letter\nWell.\fEye letter\nIOP 14\fEye letter\nIOP 16",
            "Eye letter\nWell.\n\nIOP 14\nIOP 16",
        ),
        ("on amlo-\ndipine and LISINO-\nPRIL", "on amlodipine and LISINOPRIL"),
        (
            "a non-\nhealing ulcer, follow-\nup by Dr Roe-\nTan",
            "a non-healing ulcer, follow-up by Dr Roe-Tan",
        ),
        ("ato\xad\nrvastatin, war\u200bfa\xadrin", "atorvastatin, warfarin"),
        (
            "No. 12–345\u201167, \u22122.5, \ufb01brosis, 5 \uf06dg",
            "No. 12-345-67, -2.5, fibrosis, 5 µg",
        ),
    ],
)
def test_what_the_author_saw(given, seen):
    assert clean(given).text == seen


def test_a_finding_that_recurs_at_a_pages_edge_is_kept():
    text = "Right eye\nNo cells are seen.\fLeft eye\nNo cells are seen.\fPlan: review."
    assert clean(text).text.split() == text.split()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "K <3.5 and Na >150; review in <a few days> at <jo@example.org>. D&C; A&E;",
        r"See C:\notes\new\report.txt, \\ward\results\today and scans\recent\a.pdf",
        r"Culture pos\neg, smoker y\n, L\R",
        "She is well.  Her gout has settled.  PLAN:  Rest.  Review in a year.",
        "She denies  cough.",
        "BEGIN these tablets from tomorrow\nramipril 5 mg each morning, with or without your food."
        "\nHOLD these tablets until Friday\nnaproxen 250 mg twice a day, which you took for gout.",
        "Test      Result   Range\nSodium    140      135-145\n",
        "Medication\nmetformin 500 mg twice daily with food\nramipril 5 mg\naspirin 75 mg\n",
        "PROBLEMS\nSMOKER: NO\nASTHMA\nGOUT.",
        "Plan-\nContinue drops – both eyes—nightly.\nPre-\nand post-operative care.",
        "Dear Dr Roe,\n\nShe is well.\n\nYours sincerely,\n\nA Tan",
        "I showed her Page 2 of 4 of the leaflet.\nPage 5512 if worse.\nWell.",
    ],
)
def test_clean_text_is_left_alone(text):
    assert clean(text) is None
