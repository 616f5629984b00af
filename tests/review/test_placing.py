"""Terms that reviewers place in the terminology are counted by the next run."""

import pytest
from lxml import etree

import clinterm
from clinterm.formats.tables import read_table
from tests.review.tab import Tab, expect

LETTERS = [
    "Mr Blake has a quillon ulcer.\n\nMEDICATIONS:\nShe takes zorbatan every night.",
    "The quillon ulcer is red. Visual acuity is good.\n\nMEDICATIONS:\nWe started zorbatan.",
    "Two quillon ulcers were seen. There is a posterior tear.\n\nMEDICATIONS:\nNone.",
    "There is no quillon ulcer. He has a pleural effusion.",
    "She has a corneal ulcer, and uses timolol. The knee has an effusion.",
]


@pytest.fixture
def results(tmp_path):
    (tmp_path / "letters").mkdir()
    for number, text in enumerate(LETTERS):
        (tmp_path / "letters" / f"{number}.txt").write_text(text)
    clinterm.run(tmp_path / "letters", tmp_path / "results", workers=1, keep_identifiers=True)
    return tmp_path / "results"


def place(desk, term, reviewer="Ann", **where):
    return desk.post("votes", {"term": term, "vote": "yes", "place": where}, reviewer=reviewer)


def counts(desk, *queries):
    desk.rerun(keep_identifiers=True)
    return [len(clinterm.find(desk.session.store.results, query)) for query in queries]


def test_the_queue_opens_with_what_the_terminology_lacks(desk, results):
    assert desk.session.voting.terms().listed.queue[:2] == ["quillon ulcer", "zorbatan"]
    terms = {row["term"] for _, row in read_table(results / "terms.csv")}
    assert "timolol" in terms
    assert terms.isdisjoint({"Mr", "MEDICATIONS", "None"})


def test_placed_terms_are_counted_until_they_lose_the_vote(desk, results):
    queries = "corneal ulcer", "quillon ulcer", "timolol", "beta blocker"
    place(desk, "quillon ulcer", parent="corneal ulcer")
    place(desk, "zorbatan", concept="timolol")
    desk.vote("zorbatan", "yes", "treatment")  # a bare yes keeps the place
    assert counts(desk, *queries) == [4, 3, 3, 3]
    concepts = {row["term"]: row["concept"] for _, row in read_table(results / "terms.csv")}
    assert (concepts["zorbatan"], concepts["quillon ulcer"]) == ("timolol", "quillon ulcer")
    for term in ("quillon ulcer", "zorbatan"):
        desk.vote(term, "no", reviewer="Ben")
    assert counts(desk, "corneal ulcer", "timolol") == [1, 1]


def test_a_placed_word_does_not_break_a_longer_name(desk):
    place(desk, "effusion", concept="joint effusion")
    assert counts(desk, "pleural effusion", "joint effusion") == [1, 1]


def test_a_term_is_placed_only_by_another_concept(desk):
    wrong = (
        {"parent": "nothing at all"},
        {"concept": "timolol"},
        {"concept": "pain", "parent": "pain"},
    )
    assert [place(desk, "timolol", **each).status_code for each in wrong] == [400] * 3


def test_a_hidden_concept_is_nowhere_and_comes_back_when_unmarked(desk, results):
    place(desk, "quillon ulcer", parent="corneal ulcer")
    place(desk, "zorbatan", parent="quillon ulcer")
    before = desk.session.work.ballots()
    assert counts(desk, "quillon ulcer") == [3]
    desk.mark(1, "quillon")
    assert "quillon" not in desk.get("concepts", typed="quillon ulcer").text
    files = [path for path in results.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"quillon" in path.read_bytes()] == []
    assert desk.get("ask/answer", query="corneal ulcers in general").status_code == 200
    desk.post("identifiers/1/unmark")
    desk.rerun(keep_identifiers=True)
    assert sorted(desk.session.work.ballots()) == sorted(before)


def test_the_exports_carry_the_hierarchy(desk, tmp_path):
    rdflib = pytest.importorskip("rdflib")
    place(desk, "quillon ulcer", parent="corneal ulcer")
    place(desk, "zorbatan", concept="timolol")
    graph = rdflib.Graph().parse(data=desk.get("downloads/lexicon.ttl").text, format="turtle")
    skos = rdflib.SKOS

    def above(name, label=skos.prefLabel):
        concept = graph.value(None, label, rdflib.Literal(name, "en"))
        return {
            str(graph.value(x, skos.prefLabel))
            for x in graph.transitive_objects(concept, skos.broader)
        }

    assert {"corneal ulcer", "eye disease"} < above("quillon ulcer")
    assert {"timolol", "beta blocker"} < above("zorbatan", skos.altLabel)

    (tmp_path / "lexicon.csv").write_bytes(desk.get("downloads/lexicon.csv").data)
    clinterm.convert(tmp_path / "lexicon.csv", tmp_path / "lexicon.tbx")
    assert (tmp_path / "lexicon.tbx").read_bytes() == desk.get("downloads/lexicon.tbx").data
    entries = etree.parse(tmp_path / "lexicon.tbx").findall(".//{*}conceptEntry")
    names = {each.get("id"): each.findtext(".//{*}term") for each in entries}
    links = {
        (names[x.get("id")], names[y.get("target")]) for x in entries for y in x.findall("{*}ref")
    }
    assert ("quillon ulcer", "corneal ulcer") in links


def test_a_clinician_places_terms_by_a_key_and_by_a_search(page, site):
    tab = Tab(page, site.link)
    expect(tab.find(".term")).to_have_text("quillon ulcer")
    parent = tab.find(".offer").nth(1).get_attribute("aria-label")
    tab.press("b")
    expect(tab.find(".term")).to_have_text("zorbatan")
    tab.press("/")
    page.keyboard.type("timopt")
    expect(page.get_by_role("option").first).to_contain_text("timolol")
    tab.press("Enter q")
    expect(tab.status).to_have_text("Saved: “zorbatan”, yes, treatment, the same as timolol.")
    tab.settle()
    tab.press("u")
    tab.settle()
    assert site.desk.session.work.ballots() == [
        ("quillon ulcer", "Ann", "yes", "problem", None, parent)
    ]

    tab.go("All terms")
    page.get_by_role("link", name=f"a kind of {parent}").click()
    expect(tab.find(".term")).to_have_text("quillon ulcer")
    tab.settle()
    for key in "nu":
        tab.press(key)
        tab.settle()
    assert site.desk.session.work.ballots()[0].parent == parent


def test_a_title_is_no_term_but_the_same_letters_in_capitals_are():
    notes = [
        f"Dr {name} saw Ms Lowe. She has DR and MS, and moderate MR." for name in ("Ash", "Elm")
    ]
    forms = {x for each in clinterm.mine(notes, all=True)["variants"] for x in each.split("|")}
    assert {"DR", "MS", "MR"} <= forms
    assert forms.isdisjoint({"Dr", "Ms"})
