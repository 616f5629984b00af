import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from urllib.request import ProxyHandler, Request, build_opener

from clinterm.store.folder import Store


def vote(link, reviewer, term):
    address = f"{link.replace('/?', '/api/votes?')}&reviewer={reviewer}"
    body = json.dumps({"term": term, "vote": "yes"}).encode()
    request = Request(address, body, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=60) as answer:
        assert json.load(answer)["voted"]["vote"] == "yes"
    return term, reviewer, True


def test_ten_tabs_at_once_lose_no_vote(server, results):
    (_, link), terms = server, Store(results).ranking().terms[:20]
    with ThreadPoolExecutor(10) as tabs:
        each = tabs.map(lambda tab: [vote(link, f"r{tab}", term) for term in terms], range(10))
        confirmed = [vote for votes in each for vote in votes]
    assert len(confirmed) == 200 and sorted(Store(results).votes()) == sorted(confirmed)


def test_a_kill_in_the_middle_of_voting_loses_no_confirmed_vote(server, results, reopen):
    (process, link), terms = server, Store(results).ranking().terms
    confirmed, under_way = [], threading.Event()

    def keep_voting(reviewer):
        with suppress(OSError, HTTPException):
            for term in terms:
                confirmed.append(vote(link, reviewer, term))
                if len(confirmed) >= 40:
                    under_way.set()

    with ThreadPoolExecutor(4) as tabs:
        tabs.map(keep_voting, "abcd")
        assert under_way.wait(60)
        process.kill()
    assert len(confirmed) < 4 * len(terms)
    assert set(confirmed) <= set(reopen().session.work.votes())
