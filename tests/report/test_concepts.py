import pytest

from clinterm.report.wording import core, form


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        ("her mild left\ncataract", "cataract"),
        ("A course of steroids", "steroids"),
        ("drusen in both eyes", "drusen"),
        ("severe left ventricular hypertrophy", "left ventricular hypertrophy"),
        ("anaemia", "anaemia"),
        ("the", "the"),
    ],
)
def test_the_core_of_a_mention(mention, expected):
    assert core(mention) == expected


def test_forms_agree_across_spelling_number_and_case():
    assert form("Macular Oedema") == form("macular-edema")
    assert form("Crohn's ulcers") == form("Crohn ulcer")
    assert form("type 1") != form("type 2")


@pytest.mark.parametrize("link", [True, False])
def test_wordings_are_one_concept_and_documents_count_once(run_on, concepts_of, link):
    done = run_on(
        "She has [[glaucoma]]. [[Her glaucoma]] is stable.",
        "[[GLAUCOMA]] was found last year.",
        "There is no [[glaucoma]]. His mother had [[glaucoma]].",
        "She has [[glaucoma]]. [[Her glaucoma]] is stable.",
        link=link,
    )
    (row,) = concepts_of(done).values()
    assert row["counts"] == [2, 1, 0, 0, 1, 3]
    assert bool(row["code"]) == link
    assert [example[0] for example in row["examples"]] == [0, 0, 1, 4]
    assert {text[start:end].lower() for _, text, start, end in row["examples"]} == {"glaucoma"}


def test_an_abbreviation_counts_with_its_long_form(run_on, concepts_of):
    done = run_on("[[IOP|test]] was 14.", "[[The intraocular pressures|test]] are low.", link=False)
    assert [row["counts"][-1] for row in concepts_of(done).values()] == [2]


def test_names_are_in_sentence_case(run_on, concepts_of):
    done = run_on(
        "[[BLOOD LOSS|test]], [[pH|test]], [[CT HEAD|test]], [[pulse|test]].",
        link=False,
        context=False,
    )
    assert set(concepts_of(done)) == {"Blood loss", "pH", "CT head", "Pulse"}


def test_patients_count_once_and_a_shared_text_counts_for_each(run_on, concepts_of):
    texts = ["Has [[gout]].", "Still has [[gout]].", "Has [[gout]].", "Bad [[gout]].", "Is well."]
    counts = concepts_of(run_on(*texts, patients=["p1", "p1", "p2", "", "p3"]))["Gout"]["counts"]
    assert (counts[0], counts[6]) == (3, 2)


@pytest.mark.parametrize("options", [{}, {"all": True}, {"link": False}])
def test_a_rare_unknown_word_is_nowhere_in_the_report(run_on, concepts_of, options):
    done = run_on(
        "We saw the [[vrexnod glaucoma]] again today, and the [[plimquat]] is no better at all.",
        "The ulcer near the zubrakin is [[an ulcer]] that we will look at again in clinic.",
        **options,
    )
    page = done.report.read_text("utf-8").lower()
    assert not [word for word in ("vrexnod", "plimquat", "zubrakin", "file-") if word in page]
    assert any("glaucoma" in name.lower() for name in concepts_of(done))


def test_no_example_or_name_is_a_whole_document(run_on):
    passage = "The pain is worse at night and she has been sleeping in a chair for a week. " * 3
    done = run_on("She has [[gout]] in one toe.", f"[[{passage}]]")
    page = done.report.read_text("utf-8")
    assert "gout" in page
    assert "She has gout in one toe" not in page
    assert passage.strip() not in page
