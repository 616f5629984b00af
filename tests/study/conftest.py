import random

import pytest

from clinterm import Document, Span
from training.concepts import documents

CLINICS = {
    "eye": (["glaucoma", "cataract", "uveitis", "dry eye"], ["timolol", "latanoprost"]),
    "chest": (["asthma", "pneumonia", "pleural effusion"], ["salbutamol", "amoxicillin"]),
    "skin": (["psoriasis", "eczema", "acne"], ["emollient", "isotretinoin"]),
}


def note(name, problem, treatment, days):
    before, between = "She has a history of ", f" for {days} days. We started "
    start = len(before + problem + between)
    spans = [
        Span(len(before), len(before + problem), "problem"),
        Span(start, start + len(treatment), "treatment"),
    ]
    return Document(name, f"{before}{problem}{between}{treatment} today.", spans)


@pytest.fixture
def clinics():
    """Three sources of twenty notes, each note with one problem and one treatment."""
    pick = random.Random(0).choice
    return {
        clinic: [note(f"{clinic}{n}", pick(problems), pick(drugs), n + 2) for n in range(20)]
        for clinic, (problems, drugs) in CLINICS.items()
    }


@pytest.fixture(scope="session")
def letters():
    return documents("training")[:64:4]
