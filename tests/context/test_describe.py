import pickle
import random

import pytest

from clinterm.base.errors import ClintermError
from clinterm.context.describe import Context
from clinterm.text.corpus import Corpus
from clinterm.text.document import ASSERTIONS, Document, Span

PIECES = [
    *(
        "no",
        "No",
        "not",
        "pain",
        "mother",
        "if",
        "left",
        "RE",
        "eye",
        "history of",
        "resolved",
        "R",
    ),
    *(
        "Allergies:",
        "FH:",
        "Denies:",
        "Dear",
        "Regards",
        "Clinic",
        "COPD",
        "chest pain (CP)",
        "She",
    ),
    *":.,?-()\n\n\n\t😀",
]


def described(documents):
    corpus = Corpus(documents)
    return list(zip(*Context().describe(corpus, corpus.annotations()).values(), strict=True))


def noise(rng):
    """Any text, with spans that overlap, are unsorted, cut tokens or hold only white space."""
    text = " ".join(rng.choices(PIECES, k=rng.randrange(25))) + rng.choice(["", " ", "\n"])
    starts = [rng.randrange(len(text)) for _ in range(6 * bool(text))]
    spans = [Span(at, min(at + rng.randrange(1, 20), len(text)), "x") for at in starts]
    return Document("", text, spans)


def test_a_span_is_described_the_same_in_any_company():
    rng = random.Random(0)
    for _ in range(150):
        documents = [noise(rng) for _ in range(3)]
        together = described(documents)
        assert together == [row for each in documents for row in described([each])]
        for assertion, cue, *_ in together:
            assert assertion in ASSERTIONS
            assert (cue is None) == (assertion == "present")
        first = documents[0]
        if first.spans:
            # Only the side may differ, as other mentions show which of them a side is for.
            (alone,) = described([Document("", first.text, first.spans[:1])])
            assert alone[:3] + alone[4:] == together[0][:3] + together[0][4:]


def test_nothing_to_describe():
    assert described([]) == described(["No pain."]) == []
    assert described([Document("", "  ", [Span(0, 1, "x")])]) == [
        ("present", None, None, None, False)
    ]


@pytest.fixture
def context(tmp_path):
    path = tmp_path / "cues.csv"
    rows = [
        "Cue;Assertion;Position",
        "geen;absent;",
        "Uitgesloten;Absent;after",
        "oma;family;before",
        "maar;stop;",
        "no let-up in;present;",
        "denies;possible;",
    ]
    path.write_text("\r\n".join(rows), "utf-16")
    return pickle.loads(pickle.dumps(Context(cues=[path])))


@pytest.mark.parametrize(
    "marked",
    [
        "Geen {koorts=absent} of {hoest=absent} maar {pijn=present}. {Jicht=present}.",
        "Geen {fever=absent} but {cough=present}.",
        "{Longontsteking=absent} uitgesloten.",
        "Oma had {diabetes=family}.",
        "No {fever=absent} maar {cough=present}.",
        "No let-up in {pain=present}.",
        "She denies {pain=possible}.",
        "No {rash=absent}.",
    ],
)
def test_users_cues_take_effect(check, context, marked):
    check(marked, "assertion", context)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("geen,absent\nnee,absent\n", "needs a header row"),
        ("cue,assertion\ngeen,negated\n", "line 2: the assertion must be"),
        ("cue,assertion,position\ngeen,absent,left\n", "line 2: the position must be"),
        ("cue,assertion\ngeen,absent\n,absent\n", "line 3: the column cue needs"),
    ],
)
def test_a_bad_cue_table_is_explained(tmp_path, table, message):
    (tmp_path / "cues.csv").write_text(table)
    with pytest.raises(ClintermError, match=message):
        Context(cues=[tmp_path / "cues.csv"])


@pytest.mark.parametrize(
    "marked",
    [
        "{DVT=possible} ({deep vein thrombosis=possible}) unlikely.",
        "{Deep vein thrombosis=absent} ({DVT=absent}) was ruled out.",
        "No {deep vein thrombosis=absent} ({DVT=absent}). She has {gout=present}.",
    ],
)
def test_both_sides_of_a_definition_have_one_assertion(check, marked):
    check(marked, "assertion")
