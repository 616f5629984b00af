import pickle

import numpy as np

from clinterm.lexicon.builtin import builtin
from clinterm.privacy.guard import Guard, count_words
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
    assert guard_of(["the baker called"]).shows("baker")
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
