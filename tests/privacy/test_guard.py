import pickle

import numpy as np
import pytest

from clinterm.lexicon.builtin import builtin
from clinterm.privacy.guard import Guard
from clinterm.privacy.word_counts import count_words
from clinterm.text.corpus import Corpus
from clinterm.text.document import Document


def guard_of(*batches, hidden=(), patient_column=None):
    """As if the finder had hidden only the first use of these words in each batch."""
    guard = Guard(builtin())
    for batch in batches:
        corpus = Corpus(batch)
        mask = np.zeros(len(corpus), bool)
        for word in set(hidden) & set(corpus.words):
            mask[np.argmax(corpus.types == corpus.words.index(word))] = True
        guard.add(pickle.loads(pickle.dumps(count_words(corpus, mask, builtin(), patient_column))))
    return guard


def test_medical_and_ordinary_words_show_and_a_missed_name_does_not():
    text = "Then Zbyszek's glaucoma got worse on 50 mg, ref 4471902."
    assert (
        guard_of([text]).censor(text) == "Then *******'s glaucoma got worse on 50 mg, ref *******."
    )


def test_an_unknown_word_needs_three_documents_across_batches():
    first, second = ["zorblat is given", "more zorblat"], ["Zorblat stopped"]
    assert not guard_of(first).shows("zorblat")
    assert guard_of(first, second).shows("ZORBLAT")


def test_copies_of_a_letter_count_once():
    copies = ["Zbyszek is well", "ZBYSZEK  is well.", "Zbyszek is well\n"]
    assert not guard_of(copies, copies).shows("Zbyszek")


def test_one_patient_s_letters_count_once():
    texts = ["Zbyszek is well", "Zbyszek is ill", "Zbyszek is home"]
    own = [Document(text, text, columns={"who": "7"}) for text in texts]
    assert not guard_of(own[:1], own[1:], patient_column="who").shows("Zbyszek")
    assert guard_of(own).shows("Zbyszek")


def test_an_ordinary_word_that_is_used_as_a_name_is_withheld():
    assert guard_of(["The baker called"]).shows("baker")
    assert not guard_of(["Mr Carpenter saw a carpenter"], hidden=["Carpenter"]).shows("carpenter")
    assert not guard_of(["I told Hope about it"]).shows("Hope")


def test_a_surname_of_the_lexicon_shows_only_if_it_is_used_as_an_eponym():
    assert not guard_of(["I told Smith about it"]).shows("Smith")
    letter = "Mr Parkinson has Parkinson's disease"
    assert guard_of([letter], hidden=["Parkinson"]).shows("Parkinson's disease")


def test_initials_and_dates_do_not_withhold_small_words():
    guard = guard_of(["D came 2 of May with type 2 diabetes"], hidden=["D", "2", "of", "May"])
    assert guard.shows("lack of vitamin D in type 2 diabetes")


def test_censoring_keeps_the_length_and_covers_accents():
    text = "with Zoe\u0308lla_Kr\xadzysz and İlknurcan"
    assert guard_of([text]).censor(text) == "with *******_**\xad**** and *********"


@pytest.mark.parametrize(
    "text",
    [
        "Peter's spacer is lost.",
        "peter's spacer is lost",
        "PETER'S SPACER IS LOST",
        "Mark's spacer is lost.",
        "Rose has lost her spacer.",
        "Susan lost her spacer.",
    ],
)
def test_a_missed_first_name_is_withheld_even_where_it_opens_a_sentence(text):
    name = text.split()[0].split("'")[0]
    assert guard_of([text]).censor(text) == text.replace(name, "*" * len(name))


def test_a_first_name_is_withheld_however_many_patients_have_it():
    texts = [f"Peter's {thing} is lost." for thing in ("spacer", "stick", "card", "coat")]
    assert not guard_of(texts).shows("Peter's spacer")


def test_a_name_does_not_withhold_the_word_that_is_spelt_like_it():
    guard = guard_of(["Frank's urine shows frank blood."])
    assert guard.censor("Frank's urine shows frank blood.") == "*****'s urine shows frank blood."


def test_an_eponym_shows_in_its_term_and_not_as_a_person():
    texts = ["She has Graves' disease and known Barrett's.", "I told Graves about Barrett's wife."]
    guard = guard_of(texts)
    assert list(map(guard.censor, texts)) == [texts[0], "I told ****** about *******'s wife."]


@pytest.mark.parametrize(
    "text", ["96F with a cough", "A frail 96 M", "Sex F, 96", "She is 96 now", "A 96-year-old"]
)
def test_a_missed_great_age_is_withheld_however_often_it_occurs(text):
    guard = guard_of([f"{text} {more}" for more in ("one", "two", "three")])
    assert "96" not in guard.censor(text)


@pytest.mark.parametrize(
    "text", ["pulse 96", "ferritin of 104", "on 100 mg", "sats 94%", "BP 150/95", "Temp 99 F"]
)
def test_a_measurement_is_no_age(text):
    assert guard_of([text]).shows(text)
