import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import count, islice

import pytest

import clinterm
from clinterm import ClintermError, UsageError
from clinterm.base.messages import name_unreadable
from clinterm.execution import mapping
from clinterm.execution.mapping import Execution
from clinterm.formats import inputs


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("workers", [1, 2])
def test_results_messages_and_errors_come_in_order(workers, caplog):
    def work(item):
        time.sleep(0.05 * (item % 2))
        name_unreadable(str(item), "damaged")
        if item == 5:
            raise UsageError("no five")
        return item * item

    results = Execution(workers).map(work, range(9))
    assert list(islice(results, 5)) == [0, 1, 4, 9, 16]
    with pytest.raises(UsageError, match="no five"):
        next(results)
    assert [x.args[0] for x in caplog.records if x.unreadable] == list("012345")


def test_only_a_few_items_are_read_ahead():
    endless = count()
    results = Execution(2).map(abs, endless)
    assert list(islice(results, 3)) == [0, 1, 2]
    results.close()
    assert next(endless) < 10


def test_only_a_long_job_starts_workers(monkeypatch):
    def pid(_):
        time.sleep(0.02)
        return os.getpid()

    assert set(Execution().map(pid, range(3))) == {os.getpid()}
    monkeypatch.setattr(mapping, "WORKER_SECONDS", 0.03)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    pids = list(Execution().map(pid, range(12)))
    assert len(pids) == 12
    assert pids[0] == os.getpid() != pids[-1]


def test_a_killed_worker_is_a_clear_error():
    with pytest.raises(ClintermError, match="worker process was stopped"):
        list(Execution(2).map(os._exit, [1, 1, 1]))


def test_output_is_the_same_for_any_number_of_workers(examples, tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "BATCH_CHARACTERS", 5000)
    for workers in (1, 3):
        clinterm.convert(examples, tmp_path / f"{workers}.jsonl", workers=workers)
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "3.jsonl").read_bytes()


UNGUARDED = """
import os, time
from clinterm.execution.mapping import Execution
print("once", flush=True)
try:
    for pid in Execution(2).map(lambda _: time.sleep(0.05) or os.getpid(), range(10**6)):
        print(pid, flush=True)
except KeyboardInterrupt:
    pass
"""


@pytest.mark.skipif(os.name == "nt", reason="uses POSIX signals")
@pytest.mark.parametrize("ending", ["Ctrl-C", "kill"])
def test_an_unguarded_script_runs_once_and_leaves_no_worker(tmp_path, ending):
    (tmp_path / "script.py").write_text(UNGUARDED)
    script = subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert script.stdout.readline() == b"once\n"
    workers = set()
    while len(workers) < 2:
        workers.add(int(script.stdout.readline()))
    if ending == "kill":
        script.kill()
    else:
        os.killpg(script.pid, signal.SIGINT)  # as a terminal does, to the script's own group
    _, errors = script.communicate(timeout=60)  # the pipes close when the last worker has gone
    assert ending == "kill" or (script.returncode, errors) == (0, b"")


def test_a_cluster_survives_the_loss_of_a_worker(tmp_path, examples, monkeypatch, caplog):
    distributed = pytest.importorskip("distributed")
    card = tmp_path / "scheduler.json"

    def start(*arguments):
        common = ["--scheduler-file", card, "--host", "127.0.0.1", "--no-dashboard"]
        common += ["--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *common]
        process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        return process

    def work(batch):
        time.sleep(0.1)
        return os.getpid(), batch.read()

    monkeypatch.setattr(inputs, "BATCH_CHARACTERS", 2500)
    (tmp_path / "bad.docx").write_text("not Word")
    source = [examples, tmp_path / "bad.docx"]
    with ExitStack() as stack:
        start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
        wait_until(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        pids, documents = set(), []
        for pid, batch in Execution(scheduler=address).map(work, inputs.batches(source)):
            pids.add(pid)
            documents += batch
            if len(pids) == 2 and len(documents) < 30:
                workers[0].kill()
        assert workers[0].poll() is not None
    assert "Could not read bad.docx" in caplog.text
    assert documents == clinterm.read(source)
