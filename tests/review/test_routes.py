import json

import pytest

import clinterm
from clinterm.cli import main
from clinterm.formats.outputs import write_table
from clinterm.formats.tables import read_table
from clinterm.review.agreement import fleiss_kappa, pairs
from clinterm.review.search import WordSearch


def test_every_address_needs_the_secret_or_its_cookie(desk):
    stranger = desk.app.test_client()
    for path in ("/", "/static/main.js", "/api/outline", "/nowhere", "/?secret=é", "/?secret="):
        assert stranger.get(path).status_code == stranger.post(path).status_code == 401
    cookie = stranger.get(f"/?secret={desk.access.secret}").headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie
    assert "default-src 'none'" in stranger.get("/api/outline").headers["Content-Security-Policy"]


def test_the_browsers_ticket_works_once(desk):
    link = f"/?secret={desk.access.ticket()}"
    assert [desk.app.test_client().get(link).status_code for _ in range(2)] == [200, 401]


@pytest.mark.parametrize(
    "headers", [{"Host": "example.org"}, {"Origin": "http://localhost:1"}, {"Origin": "null"}]
)
def test_other_hosts_and_origins_are_refused(desk, headers):
    assert desk.client.get(f"/?secret={desk.access.secret}", headers=headers).status_code == 403


def test_a_folder_that_run_did_not_write_is_refused(tmp_path, capsys):
    assert main(["review", str(tmp_path)]) == 1
    assert "clinterm run" in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_reviewers_judge_the_same_terms_unseen_by_one_another(desk):
    desk.vote("glaucoma", "yes")
    asked = desk.get("queue", reviewer="Bo").json["next"]
    assert (asked["term"], asked["poll"]) == ("glaucoma", None)
    voted = desk.vote("glaucoma", "no", reviewer="Bo").json["voted"]
    assert voted["poll"] == {"Ann": True, "Bo": False}

    count = desk.get("count", reviewer="Cy").json
    assert (count["disputed"], count["unseen"], count["majority"]["tied"]) == ([], 1, 1)
    assert desk.get("count", reviewer="Cy", reveal=1).json["disputed"][0]["term"] == "glaucoma"


def test_a_reviewer_has_one_vote_on_a_term_and_can_take_it_back(desk, reopen):
    desk.vote("glaucoma", "yes")
    desk.vote("glaucoma", "no", reviewer=" ANN ")
    assert desk.get("downloads/votes.csv").text.split()[1:] == ["glaucoma,Ann,no,"]
    desk.vote("glaucoma", None)
    assert reopen().get("count").json["reviewers"] == []


def test_kappa_matches_worked_examples():
    votes = [(1, 1)] * 20 + [(1, 0)] * 5 + [(0, 1)] * 10 + [(0, 0)] * 15
    polls = [{"a": bool(a), "b": bool(b)} for a, b in votes] + [{"c": True}]
    assert pairs(polls) == [("a", "b", 50, pytest.approx(0.7), pytest.approx(0.4))]
    assert fleiss_kappa(polls) == pytest.approx((0.7 - 0.505) / 0.495)
    assert fleiss_kappa([{"a": True, "b": True}]) is fleiss_kappa([]) is None


def test_learning_from_votes_gives_scores_and_files_that_the_commands_take(desk, results):
    assert "too few" in desk.post("learn/tune").text
    terms = [row["term"] for row in desk.get("terms").json["rows"]]
    for term in terms:
        desk.vote(term, "yes" if " " in term else "no", "test")
    for way in ("rerank", "tune"):
        outcome = desk.post(f"learn/{way}").json["outcomes"][way]
        assert outcome["examples"] == 50 and 0 < outcome["after"] <= 1
    assert all(" " in row["term"] for row in desk.get("terms").json["rows"][:10])

    votes, weights, lexicon = (results / n for n in ("votes.csv", "weights.json", "lexicon.csv"))
    for path in (votes, weights, lexicon):
        path.write_bytes(desk.get(f"downloads/{path.name}").data)
    letters = results.parent / "letters"
    mined = clinterm.mine(letters, votes=[votes], weights=weights, workers=1)["term"]
    accepted = {row["term"]: row["label"] for _, row in read_table(lexicon)}
    assert accepted == {term: "test" for term in terms if " " in term}
    assert set(terms) & set(mined) == set(accepted)
    assert len(clinterm.tag(letters, lexicons=[lexicon], workers=1))


def test_a_voting_sheet_reads_back_as_votes(desk, tmp_path):
    path = tmp_path / "sheet.xlsx"
    path.write_bytes(desk.get("sheet", terms=5, **{"for": "Dr Far"}).data)
    assert "no votes" in desk.post("sheet", data=path.read_bytes(), file="a.xlsx").text
    rows = [row for _, row in read_table(path)]
    rows[0] |= {"vote": "Yes", "label": "Test"}
    rows[1] |= {"vote": "no"}
    write_table(clinterm.Table.from_rows(rows[0], (row.values() for row in rows)), path)

    read = [desk.post("sheet", data=path.read_bytes(), file="from Far.XLSX") for _ in range(2)]
    assert (len(rows), [each.json["votes"] for each in read]) == (5, [2, 0])
    assert desk.session.work.ballots() == [
        (rows[0]["term"], "Dr Far", "yes", "test", None, None),
        (rows[1]["term"], "Dr Far", "no", None, None, None),
    ]


@pytest.mark.parametrize("data", [b"", b"\0\1\2", b"term,vote\neye,maybe", b"term,vote\neye,yes"])
@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", ""])
def test_a_bad_sheet_is_refused_whole(desk, data, name):
    answer = desk.post("sheet", data=data, file=name)
    assert (answer.status_code, desk.session.work.ballots()) == (400, [])
    assert answer.text.startswith("The sheet")


def test_a_sheet_of_several_reviewers_keeps_their_names(desk):
    data = b"term,vote,reviewer\nglaucoma,yes,Bo\nglaucoma,no,Cy\nquillon ulcers,y,\n"
    desk.post("sheet", data=data, file="votes.csv", **{"for": "Di"})
    assert [each[1:] for each in desk.session.work.votes()] == [
        ("Bo", True),
        ("Cy", False),
        ("Di", True),
    ]


def test_undoing_a_sheet_keeps_the_votes_that_were_given_since(desk):
    desk.post(
        "sheet", data=b"term,vote,reviewer\nglaucoma,y,Ann\nquillon ulcer,y,Ann", file="a.csv"
    )
    desk.vote("glaucoma", "no")
    assert desk.post("sheet/1/undo").json["sheets"] == []
    assert desk.session.work.votes() == [("glaucoma", "Ann", False)]


@pytest.mark.parametrize(
    ("query", "found"),
    {
        "oedemas": [0, 1],
        "EDEM": [0, 1],
        "naevus": [2],
        "meniere": [3],
        "itis": [4],
        "macula edema": [0],
        "ct": [5],
        "zzz": [],
    }.items(),
)
def test_search_finds_other_forms_of_a_word(query, found):
    texts = ["Macular oedema", "edema", "two nevi", "Ménière's", "uveitis, ectopic", "CTs"]
    assert WordSearch(texts).find(query) == found


def test_a_letter_is_corrected_as_cleaned_and_downloaded_as_given(desk, results):
    given = (
        "Reason for visit:   Blurred vision.    Plan:   Start timolol.    Review in May.   Done."
    )
    (results.parent / "letters" / "a.txt").write_text(given)
    desk.rerun()
    assert "\n" in desk.letter(1)["text"]
    desk.correct(1, [("timolol", "test")], finished=True)
    [span] = json.loads(desk.get("downloads/corrected.jsonl").text)["spans"]
    assert given[span["start"] : span["end"]] == "timolol"
    assert desk.mentions(1) == [("timolol", "test")]


def test_letters_come_in_selects_order_and_never_to_two_reviewers(desk, results):
    [best] = clinterm.select(results.parent / "letters", n=1, workers=1)
    first = desk.post("letters/next").json["letter"]
    assert first["text"] == best.text and best.id not in json.dumps(first)
    assert desk.post("letters/next", reviewer="Bo").json["letter"]["key"] != first["key"]
    desk.save(desk.letter(2))
    assert desk.post("letters/next").json["letter"]["number"] == 2  # unfinished


def test_a_stale_or_malformed_correction_changes_nothing(desk):
    letter = desk.letter(1)
    saved = desk.save(letter).json
    assert desk.save(letter, spans=[]).status_code == 409
    span = {"start": 0, "end": 4, "label": "test"}
    wrong = [{"end": 999}, {"start": -1}, {"end": 0}, {"label": 1}, {"assertion": "x"}]
    for spans in [[span, span], [7], None, *([span | each] for each in wrong)]:
        assert desk.save(saved, spans=spans).status_code == 400
    assert desk.letter(1) == saved


def test_labels_of_the_users_own_can_be_learnt(desk, tmp_path):
    assert "Finish at least one" in desk.post("learn/retrain").text
    for letter in map(desk.letter, (1, 2, 3)):
        start = letter["text"].index("ulcer")
        desk.save(
            letter, spans=[{"start": start, "end": start + 5, "label": "sore"}], finished=True
        )
    outcome = desk.post("learn/retrain").json["outcomes"]["retrain"]
    assert outcome["before"] == 0 and outcome["examples"] == 3
    (tmp_path / "m").write_bytes(desk.get("downloads/tagger.model").data)
    assert clinterm.load_model(tmp_path / "m").labels == ("sore",)
