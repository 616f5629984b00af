"""Asking a query, and checking its count."""

import pytest

import clinterm
from tests.review.conftest import Desk
from tests.review.tab import Tab, expect

HITS = [f"She has glaucoma. Seen for {weeks} weeks by the quillon team." for weeks in range(2, 42)]
NEAR = ["There is no glaucoma.", "Her mother has glaucoma.", "He is a glaucoma suspect."]
REST = ["He has a cough.", "She has asthma, and no fever."]


def run(folder, texts, **options):
    notes = [clinterm.Document(f"chart-{at}", text) for at, text in enumerate(texts)]
    clinterm.run(notes, folder, workers=1, **options)


@pytest.fixture
def results(tmp_path):
    run(tmp_path / "results", [*HITS, *NEAR, *REST, HITS[0]])
    return tmp_path / "results"


def begin(desk, query="glaucoma", patients=False):
    name = desk.post("checks", {"query": query, "patients": patients}).json["id"]
    return desk.get(f"checks/{name}").json


def finish(desk, check, verdict=lambda card: "yes" if card["stratum"] == "hits" else "no"):
    while card := check["card"]:
        sent = {"key": card["key"], "verdict": verdict(card)}
        check = desk.post(f"checks/{check['id']}/verdicts", sent).json
    return check


def sizes(check):
    return [check["strata"][name]["size"] for name in ("hits", "near", "rest")]


def test_the_page_counts_as_find_does_and_shows_each_hits_evidence(desk, results):
    answer = desk.get("ask/answer", query="glaucoma", offset=20).json
    assert (answer["count"], answer["total"]) == (len(clinterm.find(results, "glaucoma")), 45)
    assert answer["hits"][0]["numbers"] == [21]
    assert answer["hits"][0]["evidence"][0]["excerpt"] == ["She has ", "glaucoma", "."]
    assert "chart-" not in str(answer)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("glaucoma", [40, 3, 2]),  # a suspect is another concept, but has the word
        ("glaucoma or fever", [40, 4, 1]),
        ("asthma and fever", [0, 1, 44]),
        ("not glaucoma", [5, 40, 0]),
    ],
)
def test_a_near_miss_has_the_words_of_all_that_the_query_needs(desk, query, expected):
    assert sizes(begin(desk, query)) == expected


def test_a_finished_check_gives_an_account_with_no_text_or_id(desk):
    check = finish(desk, begin(desk), lambda card: "no" if "no g" in str(card) else "yes")
    assert check["precision"] == {"value": 1, "low": 0.95, "high": 1}
    assert check["corrected"] == {"value": 42, "low": 40, "high": 42}
    assert check["overall"] is None
    check = desk.post(f"checks/{check['id']}/deal", {"stratum": "rest", "was": 0}).json
    assert finish(desk, check, lambda card: "yes")["overall"]["value"] == 44
    said = desk.get(f"checks/{check['id']}/account").text
    assert "Corrected count: 42 (95% interval 40 to 42). This assumes that none of the 2" in said
    assert not any(words in said for words in ("chart-", "quillon", "mother", "unfinished"))


def test_verdicts_outlast_a_run_and_count_only_as_a_random_sample(desk, results, reopen):
    before = finish(desk, begin(desk))
    run(results, [*REST, *NEAR, *reversed(HITS)])
    after = begin(reopen(), " Glaucoma")
    assert (after["left"], after["corrected"]) == (0, before["corrected"])

    run(results, [*HITS, *NEAR, *(f"He has glaucoma, for {n} years." for n in range(2, 62))])
    cards = (hits := begin(desk)["strata"]["hits"])["cards"]
    assert hits["yes"] == [each["verdict"] for each in cards].index(None)
    assert [each["verdict"] == "yes" for each in cards] == [each["number"] <= 40 for each in cards]


def test_a_verdict_from_a_stale_tab_is_refused(desk):
    check = begin(desk)
    address, key = f"checks/{check['id']}/verdicts", check["card"]["key"]
    sent = [{"key": key, "verdict": each} for each in ("yes", "yes", "no", "maybe")]
    assert [desk.post(address, each).status_code for each in sent] == [200, 200, 409, 400]
    assert desk.post(address, {"key": "none", "verdict": "no"}).status_code == 409


def test_a_hidden_word_leaves_the_evidence_the_cards_and_the_queries(desk, results):
    begin(desk, "glaucoma or quillon")
    desk.mark(1, "quillon")
    shown = [desk.get("ask").json, desk.get("ask/answer", query="glaucoma").json, begin(desk)]
    assert "quillon" not in str(shown)
    assert desk.post("checks", {"query": "quillon", "patients": False}).status_code == 400
    assert b"quillon" not in (results / "review" / "work.sqlite").read_bytes()


def test_a_patients_verdict_lapses_when_there_is_a_new_letter(tmp_path):
    def check_of(rows):
        notes = clinterm.Table.from_rows(("who", "text"), rows)
        clinterm.run(notes, tmp_path / "out", patient_column="who", workers=1)
        return begin(Desk(tmp_path / "out"), patients=True)

    rows = [("a", HITS[0]), ("b", HITS[0]), ("a", REST[0]), ("c", NEAR[0])]
    check = check_of(rows)
    assert sizes(check) == [2, 1, 0]
    finish(Desk(tmp_path / "out"), check)
    check = check_of([*rows, ("c", REST[1])])
    assert check["left"] == 1
    assert [each["text"] for each in check["card"]["letters"]] == [NEAR[0], REST[1]]


def test_a_clinician_asks_and_checks_by_keys(page, site, tmp_path):
    tab = Tab(page, site.link)
    tab.go("Ask")
    page.keyboard.type("asthma and (")
    tab.press("Enter")
    expect(tab.find("#answer")).to_contain_text("The brackets do not match.")
    page.get_by_label("Query").fill("")
    page.keyboard.type("current: asthma or fev")
    expect(page.get_by_role("option").first).to_have_text("fever")
    tab.press("ArrowDown Enter Enter")
    expect(page.get_by_label("Query")).to_have_value("current: asthma or fever")
    expect(tab.find(".count")).to_have_text("1 of 45 letters")

    tab.press("c")
    expect(tab.find(".dealt .letter")).to_have_text(REST[1])
    expect(tab.find(".dealt .letter mark")).to_have_text(["asthma", "fever"])
    for key, count in (("n", "0"), ("u", "–"), ("y", "1")):
        tab.press(key)
        expect(tab.find("#corrected dd")).to_have_text(count)
        tab.settle()
    page.reload()
    expect(tab.find(".dealt h2")).to_have_text("The check is finished")
    expect(tab.find("#assumption")).to_contain_text("none of the 44 other letters")
    assert "Read by Ann" in tab.download("Download the account", tmp_path / "a.txt").read_text()
