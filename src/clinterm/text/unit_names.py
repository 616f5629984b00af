"""Units as clinicians spell them, and the same in UCUM."""

import functools
import re
from collections.abc import Iterable


def _by_spelling(table: dict[str, str]) -> dict[str, str]:
    return {spelling: unit for unit, listed in table.items() for spelling in listed.split("|")}


def _metric(name: str) -> str:
    """Both spellings of a metre, a litre or a gram, singular and plural."""
    other = re.sub("er$", "re", name) if name.endswith("er") else f"{name}me"
    return f"{name}|{name}s|{other}|{other}s"


TIMES = _by_spelling(
    {
        "s": "s|sec|secs|second|seconds",
        "min": "min|mins|minute|minutes",
        "h": "h|hr|hrs|hour|hours",
        "d": "d|day|days|night|nights",
        "wk": "w|wk|wks|week|weeks",
        "mo": "mo|mos|mth|mths|month|months",
        "a": "y|yr|yrs|year|years",
    }
)
# What may also stand below the line.
_AMOUNTS = TIMES | _by_spelling(
    {
        "kg": f"kg|kgs|kilo|kilos|{_metric('kilogram')}",
        "g": f"g|gm|gms|{_metric('gram')}",
        "mg": f"mg|mgs|{_metric('milligram')}",
        "L": f"l|ltr|{_metric('liter')}",
        "dL": f"dl|{_metric('deciliter')}",
        "mL": f"ml|mls|cc|ccs|cm3|cm³|{_metric('milliliter')}",
        "uL": f"ul|µl|mcl|mm3|mm³|mm^3|cmm|cumm|cu mm|cubic millimeter|{_metric('microliter')}",
        "mol": "mol",
        "mmol": "mmol|mmols|millimole|millimoles",
        "m2": "m2|m²|m^2|sq m|square meter|square metre|meter squared|meters squared",
        "cm2": "cm2|cm²|sq cm",
        "mm2": "mm2|mm²",
    }
)
COUNTS = _by_spelling(
    {
        "{tablet}": "tablet|tablets|tab|tabs|pill|pills|caplet|caplets",
        "{capsule}": "capsule|capsules|cap|caps",
        "{puff}": "puff|puffs|inhalation|inhalations|actuation|actuations",
        "{spray}": "spray|sprays|pump|pumps",
        "[drp]": "drop|drops|gtt|gtts",
        "{sachet}": "sachet|sachets|packet|packets|scoop|scoops",
        "{vial}": "vial|vials|amp|amps|ampoule|ampoules|ampule|ampules|carpule|carpules",
        "{patch}": "patch|patches",
        "{suppository}": "suppository|suppositories|pessary|pessaries",
        "[tsp_us]": "tsp|teaspoon|teaspoons|teaspoonful|teaspoonfuls",
        "[tbs_us]": "tbsp|tablespoon|tablespoons",
    }
)
HABITS = _by_spelling(
    {
        "{pack}.a": "pack-year|pack-years|pack year|pack years|pack/years|pack/year|packyears"
        "|pk yr|pk yrs|pk/yr|pk/yrs|pk-yr|pack-yr|pack yrs|pack yr|py",
        "{pack}/d": "ppd",
        "{pack}": "pack|packs|pk|pks",
        "{cigarette}": "cigarette|cigarettes|cig|cigs|roll-ups|rollups|cigar|cigars",
        "{drink}": "drink|drinks|standard drinks|std drinks|alcoholic drinks|alcoholic beverages"
        "|beer|beers|glass|glasses|wines|can|cans|shot|shots|cocktails|stubbies",
        "{pint}": "pint|pints",
        "{bottle}": "bottle|bottles",
    }
)
_ABOVE = _by_spelling(
    {
        "ug": f"ug|µg|mcg|mcgs|microg|mics|{_metric('microgram')}",
        "ng": f"ng|{_metric('nanogram')}",
        "pg": "pg",
        "fL": "fl",
        "umol": "umol|µmol|micromol|mcmol",
        "nmol": "nmol",
        "pmol": "pmol",
        "meq": "meq|milliequivalent|milliequivalents",
        "mosm": "mosm|mosmol",
        "U": "u|unit|units",
        "mU": "mu",
        "uU": "uu|µu",
        "kU": "ku",
        "10*6.U": "million units|million iu|megaunits",
        "[IU]": "iu|international units",
        "m[IU]": "miu",
        "u[IU]": "uiu|µiu",
        "k[IU]": "kiu",
        "ukat": "ukat|µkat",
        "m": f"m|{_metric('meter')}",
        "cm": f"cm|cms|{_metric('centimeter')}",
        "mm": f"mm|{_metric('millimeter')}",
        "um": f"um|µm|µ|micron|microns|{_metric('micrometer')}",
        "[in_i]": "in|inch|inches",
        "[ft_i]": "ft|feet|foot",
        "[lb_av]": "lb|lbs|pound|pounds|#",
        "[oz_av]": "oz|ozs|ounce|ounces",
        "[stone_av]": "st|stone",
        "ms": "ms|msec|millisecond|milliseconds",
        "%": "%|percent|per cent",
        "mm[Hg]": "mmhg|mm hg|mm/hg|mm of hg|mm of mercury|millimeters of mercury|torr",
        "cm[H2O]": "cmh2o|cm h2o|cm of water|cm of h2o|cm water|cmcsf",
        "kPa": "kpa",
        "Cel": "c|°c|° c|℃|celsius|centigrade|deg c|degrees c|degrees celsius|degrees centigrade",
        "[degF]": "f|°f|° f|℉|fahrenheit|deg f|degrees f|degrees fahrenheit",
        "deg": "°|deg|degree|degrees",
        "/min": "bpm",
        "L/min": "lpm",
        "dB": "db",
        "V": "volt|volts",
        "mV": "mv|millivolt|millivolts",
        "mA": "milliamp|milliamps",
        "Ohm": "ohm|ohms",
        "J": "joule|joules",
        "mCi": "mci|millicuries",
        "Gy": "gy|gray",
        "cGy": "cgy",
        "[diop]": "diopter|diopters|dioptre|dioptres|ds",
        "[ppb]": "ppb",
        "[ppm]": "ppm",
        "{copies}": "copies",
        "{logMAR}": "logmar",
        "{letters}": "letters|etdrs letters",
        "{score}": "points",
        "{dose}": "doses",
        "{cycle}": "cycle|cycles",
        "10*3": "k|thou|thousand",
        "10*6": "million",
        "": "beats|breaths|cells",
    }
)
_ABOVE |= _AMOUNTS | COUNTS | HABITS
_BELOW = _AMOUNTS | _by_spelling(
    {
        "[HPF]": "hpf|high-power field|high power field",
        "{1.73_m2}": "1.73m2|1.73 m2|1.73m²|1.73 m²|1.73m^2|1.73",
        "(24.h)": "24h|24 h|24hr|24 hr|24hrs|24 hrs|24 hours",
        "{dose}": "dose|actuation|puff|spray|inh",
    }
)


def any_of(spellings: Iterable[str]) -> str:
    """A pattern for the longest of these. It branches on the first letter, which is quicker."""
    tails: dict[str, list[str]] = {}
    for spelling in sorted(spellings, key=lambda each: (-len(each), each)):
        tails.setdefault(spelling[0], []).append(re.escape(spelling[1:]))
    return "(?:" + "|".join(f"{re.escape(x)}(?:{'|'.join(tails[x])})" for x in tails) + ")"


_ENDS = r"(?:(?<=[%°#])|(?![^\W\d]|\d(?<![%°]\d)))"
_POWER = r"(?:[x×*] ?)?10 ?(?:\^|\*\*?|e)?(?:12|[369³⁶⁹]|¹²)(?: ?cells)?(?= ?/| per )"
_PER = r"(?: ?/ ?| per (?!day|week|month|year|night)| an (?=hour)| a (?=min))"
_DENOMINATOR = rf"{_PER}{any_of(_BELOW)}{_ENDS}"
# Spellings that are something else where they stand.
_NOT_UNITS = (
    # the next test, as in "BP 120/80 HR 72" and "K 4.1 Mg 2.0"
    r"(?<= )(?:[cdfhklmsuwy]|hr|min|ms|fl|st|ppd|cap|dl)"
    r"(?: ?[:=+]| -?\d|-[a-z]|/[dfo]\b|[.&][a-z])",
    r"(?<= )mg:? [0-3]\.\d\b(?! ?(?:ml|tab|mg))",
    # a laboratory's flag for high
    r"(?:(?<=[\d.]\d )(?<!12 |24 |36 |48 |72 )|(?<=\.\d)|(?<=\d{3}))h\b",
    r"(?<= )h(?:\t|  | ?[|(])",
    # ordinary words, and "L arm"
    r"in[ -][^\W_]|can [a-z]|cap ref|l (?:arm|leg|eye|ear)|(?<= )#|#\w",
)
_NO_UNIT = f"(?!{'|'.join(_NOT_UNITS)})"
_NUMERATOR = rf"(?:{_POWER}|{_NO_UNIT}{any_of(_ABOVE)}{_ENDS})"
UNIT = rf"(?:(?:{_NUMERATOR}|{_DENOMINATOR})(?:{_DENOMINATOR}){{0,3}})"


@functools.lru_cache(1 << 10)
def ucum(written: str) -> str | None:
    """The UCUM code of a unit in lower case, such as `mg/dl` or `beats per minute`."""
    if written in _ABOVE:
        return _ABOVE[written] or None
    above, *below = re.split(_PER.removeprefix("(?:").removesuffix(")"), f" {written}")
    above = above.strip()
    if power := re.fullmatch(r"[x×* ]*10 ?[\^*e]*([\d³⁶⁹¹²]+)(?: ?cells)?", above):
        numerator = "10*" + power[1].translate(str.maketrans("³⁶⁹¹²", "36912"))
    elif above in _ABOVE or not above:
        numerator = _ABOVE.get(above, "")
    else:
        return None
    if not all(each in _BELOW for each in below):
        return None
    return "/".join([numerator, *(_BELOW[each] for each in below)]) or None
