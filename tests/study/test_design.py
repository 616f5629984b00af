from dataclasses import replace

import numpy as np
import pytest

from clinterm import ClintermError, Document, Span, Table
from clinterm.study import findings
from clinterm.study.curve import sizes
from clinterm.study.portability import design, trials
from clinterm.study.sources import Sources


def test_few_sources_get_every_combination_and_many_a_bounded_design():
    assert [len(design(count)) for count in (1, 2, 3, 4, 5, 20)] == [1, 3, 7, 15, 11, 41]


@pytest.mark.parametrize("equal_sizes", [False, True])
def test_each_tagger_tests_every_document_once_and_none_that_it_saw(clinics, equal_sizes):
    sources = Sources(clinics)
    for trial in trials(sources, equal_sizes):
        runs = trial.folds + trial.others
        assert (np.sum([run.test for run in runs], axis=0) == 1).all()
        assert len(trial.folds) == 10
        for run in runs:
            assert not (run.training & run.test).any()
            assert set(sources.owners[run.training]) == set(trial.members)


def test_equal_sizes_are_equal(clinics):
    sources = Sources(clinics | {"eye": clinics["eye"][:10]})
    words = [sources.words[r.training].sum() for t in trials(sources, True) for r in t.folds]
    assert max(words) - min(words) <= 3 * sources.words.max()
    assert max(words) < sources.words[sources.of([1])].sum()


def test_the_curve_has_the_papers_runs_and_smaller_ones(clinics):
    planned = sizes(Sources(clinics))
    assert [len(runs) for runs in planned.values()] == [5, 5, 5, 5, 10, 12, 12, 10, 10]
    for share, runs in planned.items():
        assert all(run.training.mean() == pytest.approx(share) for run in runs)
        assert all((run.training ^ run.test).all() for run in runs)


def test_no_fold_parts_copies_or_a_patients_documents(clinics):
    notes = [replace(d, columns={"who": str(n // 2)}) for n, d in enumerate(clinics["eye"])]
    notes.append(replace(notes[0], columns={"who": "9"}))  # joins patients 0 and 9
    for seed in range(5):
        folds = Sources({"eye": notes}, seed, patient_column="who").folds(10)
        assert (folds[:20:2] == folds[1:20:2]).all()
        assert folds[0] == folds[18] == folds[20]
        assert len(set(folds)) == 9


def test_a_source_is_sampled_down_to_the_words_asked_for(clinics):
    sources = Sources(clinics, most_words=100)
    assert (abs(np.bincount(sources.owners, sources.words) - 100) <= 7).all()


def test_unfit_sources_are_named(clinics):
    with pytest.raises(ClintermError, match="plain has no annotated spans"):
        Sources(clinics | {"plain": [Document("1", "Well.", [Span(0, 4, "?")])]})
    with pytest.raises(ClintermError, match="twins has one distinct document"):
        Sources({"twins": clinics["eye"][:1] * 2}).check_for_training()


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        ([0.70, 0.72, 0.735, 0.74, 0.745], "so more annotation would pay"),
        ([0.70, 0.70, 0.701, 0.70, 0.701], "would bring little"),
        ([0.70, 0.78, 0.66, 0.77, 0.72], "not clear"),
    ],
)
def test_the_curves_verdict(scores, verdict):
    shares = [0.333, 0.5, 0.667, 0.8, 0.9]
    table = Table({"share": shares, "f1": scores, "test": ["a"] * 5, "label": ["micro"] * 5})
    assert verdict in findings.of_curve(table)[0]


def test_the_advice_is_the_fewest_sources_near_the_best():
    scores = {"a": (0.80, 0.50), "b": (0.55, 0.70), "a+b": (0.805, 0.75)}
    table = Table.from_rows(
        ("tagger", "training", "sources", "test", "cross_validated", "label", "f1", "error"),
        [
            (tagger, training, len(training.split("+")), test, test in training, "micro", f1, 0.01)
            for tagger in ("crf", "dictionary")
            for training, pair in scores.items()
            for test, f1 in zip("ab", pair, strict=True)
        ],
    )
    for_a, for_b, *_ = findings.of_portability(table)
    assert "like a, train on a:" in for_a
    assert "like b, train on a+b:" in for_b
