"""In a browser: what is learnt is compared fairly, and is used only if it is no worse."""

from dataclasses import replace

from clinterm.mining import tuning
from clinterm.review import learning
from tests.review.tab import Tab, expect


def learn(tab, way):
    with tab.page.expect_response(f"**/api/learn/{way}*", timeout=120_000):
        tab.find(f"#{way} button").click()
    expect(tab.find(f"#{way} dd")).to_have_count(2)
    return [float(each) for each in tab.find(f"#{way} dd").all_inner_texts()]


def order(desk):
    return [row["term"] for row in desk.get("terms", reviewer="Bo").json["rows"]]


def test_a_tagger_is_not_compared_with_one_that_saw_the_letters(page, site, desk, monkeypatch):
    for number in (1, 2, 3):
        desk.correct(number, [("ulcer", "sore")], finished=True)
    tab, model = Tab(page, site.link), desk.session.store.model
    tab.go("Learn")
    scores = learn(tab, "retrain")
    desk.rerun(models=[model])
    assert ("ulcer", "sore") in desk.mentions(1) and scores[0] == 0
    assert learn(tab, "retrain") == scores
    expect(tab.find("#retrain")).to_contain_text("Now in use")

    adopted = model.read_bytes()
    desk.correct(2, [("dome", "shape")], finished=True)
    monkeypatch.setattr(learning, "_held_out_scores", lambda *_: (0.8, 0.5))
    learn(tab, "retrain")
    expect(tab.find("#retrain")).to_contain_text("scored lower")
    assert model.read_bytes() == adopted and desk.session.letters.tagger()


def test_terms_move_only_when_asked_and_only_for_the_better(page, site, desk, reopen, monkeypatch):
    first = order(desk)
    for term in first:
        desk.vote(term, "yes" if " " in term else "no")
    assert order(reopen()) == first
    tab = Tab(page, site.link)
    tab.go("Learn")
    with monkeypatch.context() as patch:
        patch.setattr(tuning, "vote_gain", lambda *_: (0.8, 0.5))
        learn(tab, "rerank")
    expect(tab.find("#rerank")).to_contain_text("scored lower")
    assert order(desk) == first

    learn(tab, "rerank")
    expect(tab.find("#rerank")).to_contain_text("Now in use")
    reranked = order(desk)
    desk.vote(reranked[0], "no")
    assert order(reopen()) == reranked != first

    good = tuning.tune(desk.session.store.ranking(), desk.session.work.votes(), runs=1)
    bad = replace(good, weights=dict.fromkeys(good.weights, 1.0), before=1, after=0)
    kept = []
    for tuned in (replace(good, before=0, after=1), bad):
        monkeypatch.setattr(tuning, "tune", lambda *_, tuned=tuned: tuned)
        learn(tab, "tune")
        kept.append((desk.get("downloads/weights.json").data, order(reopen())))
    assert kept[0] == kept[1]
