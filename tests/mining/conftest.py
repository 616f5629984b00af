import random

import pytest

from clinterm.mining.votes import Vote
from clinterm.pipeline.mining import Mining
from clinterm.pipeline.process import process


@pytest.fixture(scope="session")
def ranking(examples):
    job = Mining({"keep_identifiers": True})
    return job.collect(process(examples, job, "Mining", {"keep_identifiers": True}))


@pytest.fixture(scope="session")
def taste(ranking):
    """Votes by a reviewer who wants terms of several words, and no others."""
    rows = random.Random(0).sample(range(len(ranking)), 200)
    return [Vote(ranking.terms[row], "Ana", " " in ranking.terms[row]) for row in rows]
