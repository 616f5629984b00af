import pytest

TABLE = "Visual Acuity (Snellen)\nRight Left\n"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("IOP: OD 23, OS 11", "R 23, L 11"),
        ("IOP 26 OS, 12 OD.", "L 26, R 12"),
        ("Pressures 15 RE, 34 LE", "R 15, L 34"),
        ("IOP 19 R 22 L", "R 19, L 22"),
        ("IOP R17 L29", "R 17, L 29"),
        ("IOP 16 mmHg OU", "B 16 mmHg"),
        ("POAG. Tmax 35 29", "R 35, L 29"),
        ("POAG. Tmax: 20/30", "R 20, L 30"),
        ("IOP is down to 11 and 14 from 25 and 27.", "R 11, L 14, R 25, L 27"),
        ("IOP was 24 in the left eye and 18 in the right.", "L 24, R 18"),
        ("IOP is 13 and 21 in the left and right eyes.", "L 13, R 21"),
        ("Right eye: VA 6/5, IOP 12. Left eye: VA 6/36, IOP 38.", "R 6/5, R 12, L 6/36, L 38"),
        ("LEFT EYE\nBCVA 6/18\nIOP 27", "L 6/18, L 27"),
        ("IOP OD 15 ** 19", "R 15, L 19"),
        ("Tonometry\nLeft Right\nIOP 30 17", "L 30, R 17"),
        (TABLE + "Dist cc 20/50-2 CF at 2 ft", "R 20/50-2, L CF at 2 ft"),
        (TABLE + "Dist sc 20/80 20/70\nDist cc  20/30", "R 20/80, L 20/70, L 20/30"),
        (TABLE + "Dist cc *** 20/25", "L 20/25"),
        ("      VA     IOP\nRE    6/24   31\nLE           14", "R 6/24, R 31, L 14"),
        ("| | OD | OS |\n| CCT | | 498 |", "L 498"),
        ("IOP 20.", "- 20"),
        ("IOP 18 OD. Target IOP <14 OD.", "R 18"),
        ("Sodium 131, left basal crackles.", "- 131"),
        ("ABPI 0.6 on the left and 1.0 on the right.", "L 0.6, R 1.0"),
    ],
)
def test_sides(values, text, wanted):
    found = (f"{(x['laterality'] or '-')[0].upper()} {x['text']}" for x in values(text))
    assert ", ".join(found) == wanted


@pytest.mark.parametrize(
    ("acuity", "logmar"),
    [
        ("20/20", 0),
        ("6/60", 1),
        ("20/40-1", 0.3),
        ("0.48 logMAR", 0.48),
        ("70 letters", 0.3),
        ("counting fingers", 1.9),
        ("HM", 2.3),
        ("LP", 2.7),
        ("no light perception", 3),
    ],
)
def test_acuities_compare_as_logmar(measured, acuity, logmar):
    assert measured(f"Visual acuity is {acuity} in the left eye.") == [("visual acuity", logmar)]
