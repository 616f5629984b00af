"""The waits that a reviewer meets, on a large folder."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.harness import Bench, show
from benchmarks.workloads import endless_notes

LETTERS, CHARACTERS, TERMS, VOTES = 30_000, 1500, 100_000, 10_000


def measure_waits(bench: Bench) -> None:
    """Answers over HTTP with 30,000 letters, 100,000 terms or more, and 10,000 earlier votes."""
    source, results = bench.scratch / "letters.jsonl", bench.scratch / "reviewed"
    with source.open("w", encoding="utf-8") as file:
        for number, note in enumerate(islice(endless_notes(bench), LETTERS)):
            start = number % max(len(note) - CHARACTERS, 1)  # another stretch of it each time
            text = f"{note[start : start + CHARACTERS]}\nLetter {number}."
            print(json.dumps({"text": text}), file=file)
    bench.clinterm("run", source, "-o", results, "--all", cores=2)
    _prepare(results, bench.scratch / "refilled")

    started = time.perf_counter()
    command = [sys.executable, "-m", "clinterm", "review", str(results), "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = server.stdout.readline().strip()
            show("seconds until the link is printed", time.perf_counter() - started)
            _review(link)
        finally:
            server.terminate()


def _prepare(results: Path, copy: Path) -> None:
    """Time the filling of a store, and cast two other reviewers' votes."""
    from clinterm.store.folder import Store
    from clinterm.store.letters import pack
    from clinterm.store.work import Ballot

    store, seconds = Store(results), 0.0
    ranking = store.ranking()
    assert len(ranking) >= TERMS, f"only {len(ranking)} terms"
    show("terms", f"{len(ranking):,}")
    with Store(copy).filling(store.marks()) as filling:
        for tagged in store.batches():
            started = time.process_time()
            filling.add(pack(tagged, tagged.documents))
            seconds += time.process_time() - started
        filling.finish(ranking)
    show("CPU seconds to put the letters in the store", seconds)
    terms = ranking.terms[:: 2 * len(ranking) // VOTES][: VOTES // 2]
    store.work().cast(
        [Ballot(t, who, "yes" if len(t) % 2 else "no") for who in "AB" for t in terms]
    )


def _review(link: str) -> None:
    opener = build_opener(ProxyHandler({}))

    def ask(path: str, body: Any = None, **query: str) -> Any:
        address = link.replace("/?", f"/api/{path}?{urlencode({'reviewer': 'C', **query})}&")
        data = None if body is None else json.dumps(body).encode()
        with opener.open(Request(address, data, {"Content-Type": "application/json"})) as answer:
            return json.load(answer)

    term, letter = ask("queue")["next"], ask("letters/next", {})["letter"]

    def vote() -> None:
        term.update(ask("votes", {"term": term["term"], "vote": "yes"})["next"])

    def save() -> None:
        letter.update(ask(f"letters/{letter['key']}", letter))

    def finish() -> None:
        ask(f"letters/{letter['key']}", letter | {"finished": True})
        letter.update(ask("letters/next", {})["letter"])

    def hide() -> None:
        start = letter["text"].rindex("Letter")
        extent = {"start": start, "end": len(letter["text"])}
        letter.update(ask(f"letters/{letter['key']}/identifiers", extent))

    def rewrite() -> None:
        while ask("outline")["hiding"]["busy"]:
            time.sleep(0.2)

    show("", "median ms", "longest ms")
    _time("vote, and get the next term", vote, 200)
    _time("search the table", lambda: ask("terms", words="pain"), 20)
    _time("search the letters", lambda: ask("letters/search", words="oedema legs"), 20)
    _time("save a correction", save, 20)
    _time("finish a letter, and get the next", finish, 20)
    _time("progress and agreement", lambda: ask("count"), 5)
    _time("re-rank", lambda: ask("learn/rerank", {}), 1)
    _time("retrain on 20 letters", lambda: ask("learn/retrain", {}), 1)
    _time("hide an identifier on the page", hide, 1)
    _time("then finish a letter", finish, 1)
    _time("then get the next term", lambda: ask("queue"), 1)
    _time("then wait for the files", rewrite, 1)


def _time(what: str, action: Callable[[], Any], times: int) -> None:
    waits = []
    for _ in range(times):
        started = time.perf_counter()
        action()
        waits.append(1000 * (time.perf_counter() - started))
    show(what, round(median(waits)), round(max(waits)))
