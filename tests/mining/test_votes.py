import json

import numpy as np
import pytest

import clinterm
from clinterm.cli import main
from clinterm.mining.ranking import Ranking
from clinterm.mining.tuning import tune, vote_gain
from clinterm.mining.votes import Vote, read_votes


def written(path, votes):
    lines = (f"{term},{reviewer},{'yes' if yes else 'no'}\n" for term, reviewer, yes in votes)
    path.write_text("term,reviewer,vote\n" + "".join(lines), "utf-8")
    return str(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_votes_as_a_spreadsheet_saves_them(tmp_path, encoding):
    path = tmp_path / "votes.csv"
    path.write_bytes(
        "My votes;\r\nVote;Term\r\n YES ;Sjögren\r\n;lens\r\n\r\nn;eye\r\n".encode(encoding)
    )
    assert read_votes([path]) == [Vote("Sjögren", "", True), Vote("eye", "", False)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("term,vote\nlens,perhaps\n", "line 2"), ("term,verdict\nlens,yes\n", "no column named vote")],
)
def test_bad_votes_name_the_cause(tmp_path, text, cause):
    (tmp_path / "votes.csv").write_text(text)
    with pytest.raises(clinterm.ClintermError, match=cause):
        read_votes([tmp_path / "votes.csv"])


def test_the_majority_decides_over_any_variants(ranking):
    votes = [
        *(
            Vote("Optic Discs", "a", True),
            Vote("optic-disc", "b", True),
            Vote("optic disc", "c", False),
        ),
        *(Vote("glaucoma", "a", True), Vote("glaucoma", "b", False)),
        *(Vote("macular edema", "a", True), Vote("macular oedema", "A", False)),  # a change of mind
        *(Vote("cornea", "", True), Vote("cornea", "", True), Vote("cornea", "", False)),
        *(Vote("no such thing", "a", True), Vote("?!", "a", True)),
    ]
    verdicts = ranking.verdicts(votes)
    rows = ranking.rows_of(["optic disc", "glaucoma", "macular oedema", "cornea"])
    assert verdicts[rows].tolist() == [1, 0, -1, 1]
    assert np.count_nonzero(verdicts) == 3


def test_every_variant_finds_its_term(ranking):
    forms = [(row, form) for row, each in enumerate(ranking.variants) for form in each]
    assert ranking.rows_of([form for _, form in forms]).tolist() == [row for row, _ in forms]


def test_votes_re_rank_the_unvoted_terms(ranking, taste):
    unvoted = ranking.verdicts(taste) == 0
    wanted = np.array([" " in term for term in ranking.terms])
    before, after = (
        wanted[rows[unvoted[rows]][:200]].mean()
        for rows in (ranking.order().rows, ranking.order(taste).rows)
    )
    assert after > before + 0.4
    held_out_before, held_out_after = vote_gain(ranking, taste)
    assert held_out_after > held_out_before + 0.2


def test_a_verdict_overrules_the_ranking(examples):
    everything = clinterm.mine(examples, all=True)
    best, worst = everything["term"][0], everything["term"][-1]
    terms = clinterm.mine(
        examples, keep_identifiers=True, votes=[Vote(best, "", False), Vote(worst, "", True)]
    )
    assert terms["term"][0].lower() == worst.lower()
    assert best not in terms["term"]


def test_the_queue_asks_about_doubtful_terms_and_samples_the_bottom(ranking, taste):
    order = ranking.order(taste[:30])
    queue, places = order.queue(), np.argsort(order.rows)
    assert sorted(queue) == list(range(len(ranking)))
    assert not ranking.verdicts(taste[:30])[queue[:100]].any()
    assert (places[queue[9:100:10]] >= len(ranking) // 2).all()
    assert order.doubt[queue[0]] > np.median(order.doubt)


def test_a_stored_ranking_re_ranks_alike(ranking, taste, tmp_path):
    ranking.save(tmp_path / "ranking")
    loaded = Ranking.load(tmp_path / "ranking")
    assert list(loaded.table(loaded.order(taste))) == list(ranking.table(ranking.order(taste)))


def test_tuning_gains_on_held_out_votes(ranking):
    votes = [
        Vote(ranking.terms[r], "", ranking.documents[r] > 1) for r in range(0, len(ranking), 5)
    ]
    tuning = tune(ranking, votes, runs=2)
    assert max(tuning.weights, key=tuning.weights.get) == "prefixspan"
    assert tuning.after > tuning.before + 0.1


@pytest.mark.parametrize(("yes", "no", "fault"), [(6, 6, "too few"), (40, 2, "one-sided")])
def test_poor_votes_get_a_message(ranking, examples, tmp_path, capsys, yes, no, fault):
    votes = [Vote(term, "", row < yes) for row, term in enumerate(ranking.terms[: yes + no])]
    arguments = ["--votes", written(tmp_path / "votes.csv", votes), "-o", str(tmp_path / "w.json")]
    assert main(["tune", str(examples), *arguments]) == 1
    assert fault in capsys.readouterr().err
    assert not (tmp_path / "w.json").exists()


@pytest.mark.parametrize("method", ["ensemble", "paper"])
def test_tune_writes_weights_that_mine_uses(ranking, examples, tmp_path, page, method):
    votes = [Vote(term, "", row % 3 > 0) for row, term in enumerate(ranking.terms[:300])]
    weights, report = tmp_path / "weights.json", tmp_path / "report.html"
    arguments = [
        "--votes",
        written(tmp_path / "votes.csv", votes),
        "--runs",
        "2",
        "--method",
        method,
    ]
    assert (
        main(["tune", str(examples), *arguments, "-o", str(weights), "--report", str(report)]) == 0
    )
    learnt = json.loads(weights.read_text())["weights"]
    for row in clinterm.mine(examples, weights=weights):
        assert row["score"] == pytest.approx(
            sum(w * row[name] for name, w in learnt.items()), abs=1e-4
        )
    page.goto(report.as_uri())
    assert any(word in page.inner_text(".answer") for word in ("win", "tie"))
    text = page.inner_text("main")
    assert text.count("Fitness by generation") == 2
    assert "Held-out F" in text and "Bottom, before filtering" in text and "letter-" not in text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[1]",
        '{"weights": 3}',
        '{"cvalue": -1}',
        '{"cvalue": NaN}',
        '{"cvalue": "a"}',
        '{"x": 1}',
        "{}",
    ],
)
def test_bad_weights_are_refused(tmp_path, text):
    (tmp_path / "weights.json").write_text(text)
    with pytest.raises(clinterm.ClintermError, match=r"(?i)weights"):
        clinterm.mine("No pain.", weights=tmp_path / "weights.json")


def test_votes_may_be_a_data_frame_and_spell_accents_apart():
    text = "She has Sj\xf6gren syndrome."
    votes = clinterm.Table({"Term": ["Sjo\u0308gren syndrome"], "Vote": [False]})
    assert "Sj\xf6gren syndrome" in clinterm.mine(text)["term"]
    assert "Sj\xf6gren syndrome" not in clinterm.mine(text, votes=votes)["term"]
