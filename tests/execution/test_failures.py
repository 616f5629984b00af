import pytest

import clinterm
from clinterm import ClintermError, Document
from clinterm.execution.mapping import Execution
from clinterm.formats.inputs import batches
from clinterm.pipeline.process import process


def short_of_memory(most):
    def job(prepared):
        if len(prepared.corpus.text) > most:
            raise MemoryError
        return prepared.documents

    return job


def test_a_document_that_exhausts_memory_costs_only_itself(caplog):
    given = [Document("a", "Well."), Document("vast", "No gout. " * 20_000), Document("c", "Gout.")]
    [found] = process(given, short_of_memory(1000), "Testing", {"keep_identifiers": True})
    assert [x.text for x in found] == ["Well.", "", "Gout."]
    assert "Could not read vast: it needs more memory" in caplog.text
    with pytest.raises(ClintermError, match="not enough memory"):
        list(process(given[:1], short_of_memory(0), "Testing", {"keep_identifiers": True}))


def test_a_cluster_with_no_worker_left_says_so(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("clinterm.execution.cluster.RESTART_SECONDS", 1)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster:

        def last_batch():
            cluster.sync(cluster.workers[0].close)
            yield from batches([clinterm.Document("a7", "Well.")])

        results = Execution(scheduler=cluster.scheduler_address).map(str, last_batch())
        with pytest.raises(ClintermError, match=r"Every worker .* has died.*: a7"):
            list(results)
