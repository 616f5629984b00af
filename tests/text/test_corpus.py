import random
from itertools import pairwise

import numpy as np
import pytest

from clinterm.text.corpus import Corpus
from clinterm.text.sentences import LONGEST
from clinterm.text.spans import Spans


def tokens(text):
    corpus = Corpus([text])
    return [corpus.words[each] for each in corpus.types]


def sentences(text):
    corpus = Corpus([text])
    return [text[corpus.starts[a] : corpus.ends[b - 1]] for a, b in pairwise(corpus.sentences)]


@pytest.mark.parametrize(
    "expected",
    [
        "HbA1c| 7.2|%|,| 14mmHg|.",
        "AF|/|COPD| IL|-|6",
        "Crohn|'s| O|'|Shea| didn|’t| isn|´t",
        "Mr| *****| 😀| nai\u0308ve",
    ],
)
def test_tokens(expected):
    assert tokens(expected.replace("|", "")) == [each.strip() for each in expected.split("|")]


@pytest.mark.parametrize(
    "marked",
    [
        "Reviewed on [DATE].| The scan showed kidney\nstones.",
        "-no cough|\n-ankle swelling|\n  \nImpression",
        "VA 6/18, IOP 22mmHg, HbA1c 8.1%, t.d.s., IL-6, E. coli",
        "Dr. A. Rao gave 5 mg b.d. for a week.| She takes vitamin D.| No falls.",
        "Codeine 30 mg q.6h. p.r.n. cough.| Seen by Dr. Q.| Since then, well.",
        "Plan:|\n1. Stop timolol|\n2. Review in 3/12",
        "Cough: no|\nWheeze: yes|\nRash:none",
        "no fever|\nsore throat|\ndry cough",
        "no fever.| sore throat.| ? tonsillitis",
        "Dear Dr Rao,|\nThank you for referring this man with\nParkinson's disease.",
        "She was seen again in the clinic last week by my colleague Mr\nRao, who found a cyst.",
        "EXAMINATION|\nThe chest is clear.|She has MS.| Walking is slow.",
        "No pain.|\r\nHas gout.|\r\n\r\nwell",
    ],
)
def test_sentences(marked):
    assert sentences(marked.replace("|", "")) == [each.strip() for each in marked.split("|")]


def test_tokens_rebuild_any_text():
    rng = random.Random(0)
    pieces = [*"ab Z9.'s*-:\t\n\r?)é😀\ud800\u2028", "Dr", "the", "1.", "\r\n"]
    for _ in range(300):
        texts = ["".join(rng.choices(pieces, k=rng.randrange(40))) for _ in range(3)]
        corpus = Corpus(texts)
        assert corpus.slices(corpus.starts, corpus.ends) == [corpus.words[t] for t in corpus.types]
        for text, (first, stop) in zip(texts, pairwise(corpus.document_tokens), strict=True):
            spelt = "".join(corpus.words[each] for each in corpus.types[first:stop])
            assert spelt == "".join(text.split())
        assert set(corpus.document_tokens) <= set(corpus.sentences)
        assert (np.diff(corpus.sentences) > 0).all()


def test_a_document_splits_the_same_in_any_company():
    rng = random.Random(1)
    pieces = ["word", "Word", "the", ".", ":", "\n", "\n", "1", "-", "averyveryverylongwordindeed"]
    for _ in range(200):
        texts = [" ".join(rng.choices(pieces, k=30)) for _ in range(3)]
        together = Corpus(texts)
        first, stop = together.document_tokens[1:3]
        inside = together.sentences[(together.sentences >= first) & (together.sentences <= stop)]
        assert (inside - first).tolist() == Corpus([texts[1]]).sentences.tolist()


@pytest.mark.parametrize("texts", [[], [""], ["\n"], ["", "\r\n"]])
def test_nothing_to_read(texts):
    assert len(Corpus(texts)) == 0
    assert Corpus(texts).sentences.tolist() == [0]


def test_an_endless_line_is_cut():
    assert np.diff(Corpus(["pain " * 5000]).sentences).max() == LONGEST


def test_overlaps_against_the_obvious_rule():
    rng = np.random.default_rng(0)
    for _ in range(100):
        starts = rng.permutation(40)[:12]
        ends, priority = starts + rng.integers(1, 6, 12), rng.integers(0, 2, 12)
        kept = []
        for _, _, start, end in sorted(zip(-priority, starts - ends, starts, ends, strict=True)):
            if all(end <= a or b <= start for a, b in kept):
                kept.append((start, end))
        found = Spans.of(starts, ends, np.zeros(12), ["x"]).without_overlaps(priority)
        assert list(zip(found.starts, found.ends, strict=True)) == sorted(kept)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Urea was 9 mmol/L. Gout is worse.", 2),
        ("No hepatitis C. Migraine persists.", 2),
        ("Seen by J. Okoro today.", 1),
        ("Low vitamin D. levels were seen.", 1),
    ],
)
def test_a_unit_or_a_kind_is_no_initial(text, sentences):
    assert len(Corpus([text]).sentences) - 1 == sentences
