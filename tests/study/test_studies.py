import csv
from dataclasses import replace
from pathlib import Path

import pytest

import clinterm
from clinterm import ClintermError, Document, Span
from clinterm.cli import main
from clinterm.study import runs
from clinterm.study.findings import where


@pytest.fixture
def files(clinics, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, documents in clinics.items():
        clinterm.convert(documents, f"{name}.jsonl")
    return [f"{name}.jsonl" for name in clinics]


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_portability_scores_every_mention_once_for_each_tagger(files):
    assert main(["study", "portability", *files, "-o", "out", "--workers", "1"]) == 0
    table = where(rows("out/portability.csv"), label="micro")
    assert len(table) == (7 + 3) * 3
    assert {int(row["tp"]) + int(row["fn"]) for row in table} == {40}
    for row in table:
        at_home = row["test"] in row["training"].split("+")
        assert (row["cross_validated"].lower() == "true") == at_home
        if at_home:
            assert float(row["f1"]) > 0.9
        elif row["tagger"] == "dictionary":  # the clinics share no phrase
            assert float(row["f1"]) == 0


def test_a_run_across_sources_scores_as_train_and_evaluate_do(letters):
    first, second = letters[:8], letters[8:]
    table = clinterm.study_portability({"a": first, "b": second}, epochs=3, workers=1)
    [row] = where(
        table.tables["portability"], tagger="dictionary", training="a", test="b", label="micro"
    )
    model = clinterm.train(first, algorithm="dictionary")
    scores = clinterm.evaluate(second, model=model).scores["exact"]["micro"]
    assert [row[name] for name in ("tp", "fp", "fn")] == [scores[n] for n in ("tp", "fp", "fn")]
    assert row["tp"] and row["fp"] and row["fn"]


def test_an_interrupted_study_resumes_and_gives_the_same(files, monkeypatch):
    command = ["study", "curve", files[0], "--workers", "1", "-o"]
    fits, fit = [], runs.fit

    def counted(*arguments):
        fits.append(1)
        if len(fits) == 20:
            raise KeyboardInterrupt
        return fit(*arguments)

    monkeypatch.setattr(runs, "fit", counted)
    assert main([*command, "out"]) == 130
    assert not Path("out/curve.csv").exists()
    with Path("out/.study-runs").open("ab") as journal:
        journal.write(b'\n["cut sho')
    assert main([*command, "out"]) == 0
    assert len(fits) == 74 + 1
    assert main([*command, "afresh"]) == 0
    assert rows("out/curve.csv") == rows("afresh/curve.csv")
    fits[:] = [1] * 20
    assert main([*command, "out", "--label", "treatment="]) == 0
    assert len(fits) == 20 + 74  # other labels are another study


def test_workers_give_the_same(clinics):
    eye = {"eye": clinics["eye"]}
    here, apart = (clinterm.study_portability(eye, workers=count) for count in (1, 2))
    assert list(here.tables["portability"]) == list(apart.tables["portability"])


def test_a_source_is_not_scored_on_a_label_that_it_lacks(clinics, caplog):
    skin = [replace(each, spans=each.spans[:1]) for each in clinics["skin"]]
    study = clinterm.study_portability({"eye": clinics["eye"], "skin": skin}, workers=1)
    micro, problem = where(study.tables["portability"], tagger="crf", training="eye", test="skin")
    assert micro | {"label": "problem"} == problem
    assert "skin has no span of treatment" in caplog.text


@pytest.mark.parametrize("kind", ["portability", "curve", "corpus"])
def test_two_documents_are_enough(clinics, kind, tmp_path):
    notes = [clinics["eye"][0], Document("empty", "")]
    assert getattr(clinterm, f"study_{kind}")({"eye": notes}, tmp_path, workers=1).findings
    assert (tmp_path / f"{kind}.html").exists()


def test_sources_are_named_and_joined(files):
    Path("more").mkdir()
    Path("more/skin.jsonl").write_bytes(Path("eye.jsonl").read_bytes())
    given = ["a+b=eye.jsonl", "a+b=chest.jsonl", "skin.jsonl", "more/skin.jsonl"]
    sizes = clinterm.study_corpus(given).tables["sources"]
    assert sizes.values("documents") == [40, 20, 20]
    assert sizes["source"][::2] == ["a&b", "more skin.jsonl"]


def test_corpus_counts(clinics):
    extra = Document(
        "x", "The Asthma\n\nand gout", [Span(0, 10, "problem"), Span(16, 20, "problem")]
    )
    tables = clinterm.study_corpus({"chest": clinics["chest"], "other": [extra]}).tables
    [size] = where(tables["sources"], source="other")
    assert (size["documents"], size["lines"], size["tokens"]) == (1, 2, 4)
    [problems] = where(tables["labels"], source=None, label="problem")
    assert (problems["mentions"], problems["phrases"], problems["seen_once"]) == (22, 4, 0.25)
    last = where(tables["phrases"], label="problem")[-1]
    assert (last["phrase"], last["rank"], last["cumulative_share"]) == ("gout", 4, 1)
    assert where(tables["overlap"], source="other")[0]["mentions"] == 0.5
    clues = {(row["label"], row["side"], row["clue"]) for row in tables["clues"]}
    assert {("problem", "left", "history of"), ("treatment", "right", "today")} <= clues
    assert ("problem", "left", "of") not in clues


def test_no_identifier_reaches_the_corpus_report(tmp_path):
    texts = [
        f"Mrs Okonkwo-Harte has asthma. Seen {n} times by Dr Zybrandt today." for n in range(5)
    ]
    notes = [
        Document(f"secret{n}", text, [Span(4, 17, "name"), Span(18, 28, "problem")])
        for n, text in enumerate(texts)
    ]

    def written(folder, **options):
        clinterm.study_corpus({"clinic": notes}, tmp_path / folder, **options)
        return "".join(path.read_text("utf-8").lower() for path in (tmp_path / folder).iterdir())

    hidden = written("hidden")
    assert "asthma" in hidden
    assert not any(word in hidden for word in ("okonkwo", "harte", "zybrandt", "secret"))
    assert "okonkwo" in written("kept", keep_identifiers=True)


def test_an_edited_table_is_not_overwritten(files):
    clinterm.study_corpus(files, "out")
    Path("out/clues.csv").write_text("my notes")
    with pytest.raises(ClintermError, match="was edited"):
        clinterm.study_corpus(files, "out")
    assert Path("out/clues.csv").read_text() == "my notes"


def test_the_reports_show_names_as_text(clinics, tmp_path, page):
    name = "<img src=x onerror=alert(1)>"
    sources = {name: clinics["eye"][:6], "skin": clinics["skin"][:6]}
    for kind in ("portability", "curve", "corpus"):
        getattr(clinterm, f"study_{kind}")(sources, tmp_path, workers=1)
        page.goto((tmp_path / f"{kind}.html").as_uri())
        assert name in page.inner_text("main")
        assert page.locator("img").count() == 0
        assert page.locator("figure svg, figure .heat").count() >= 6
