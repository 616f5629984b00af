"""The code systems and codes that the FHIR export uses."""

import re
from functools import cache
from typing import Any

from clinterm.formats.exports.code_systems import FHIR_SYSTEMS, SNOMED

_HL7 = "http://terminology.hl7.org/CodeSystem/"
_RELATIVES = {
    **dict.fromkeys(("mother", "mum", "mom"), "MTH"),
    **dict.fromkeys(("father", "dad"), "FTH"),
    **{"parent": "PRN", "sister": "SIS", "brother": "BRO", "sibling": "SIB"},
    **{"daughter": "DAUC", "son": "SONC", "aunt": "AUNT", "uncle": "UNCLE", "cousin": "COUSN"},
    **{"grandmother": "GRMTH", "grandfather": "GRFTH", "niece": "NIECE", "nephew": "NEPHEW"},
    **{"wife": "WIFE", "husband": "HUSB"},
}

SIDES = {
    side: {"coding": [{"system": SNOMED, "code": code}], "text": side}
    for side, code in {"left": "7771000", "right": "24028007", "both": "51440002"}.items()
}
PARTS = {  # of a blood pressure
    "systolic blood pressure": ("LOINC:8480-6",),
    "diastolic blood pressure": ("LOINC:8462-4",),
}


def coding(code: str) -> dict[str, str] | None:
    """A code such as LOINC:2160-0. One from an unknown system is kept whole, under ours."""
    if not code.strip():
        return None
    prefix, _, rest = code.partition(":")
    if not rest or prefix.upper() not in FHIR_SYSTEMS:
        return {"system": "urn:clinterm:codes", "code": " ".join(code.split())}
    return {"system": FHIR_SYSTEMS[prefix.upper()], "code": code if prefix == "HP" else rest}


@cache
def term(system: str, code: str) -> dict[str, Any]:
    """A code of one of HL7's own systems."""
    return {"coding": [{"system": _HL7 + system, "code": code}]}


def relationship(cue: str | None) -> dict[str, Any]:
    """The relative that the cue names, or else a family member."""
    words = (word.removesuffix("s") for word in re.findall(r"[a-z-]+", (cue or "").lower()))
    return term("v3-RoleCode", next(filter(None, map(_RELATIVES.get, words)), "FAMMEMB"))
