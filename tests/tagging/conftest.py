import pytest

from training.concepts import documents


@pytest.fixture(scope="session")
def letters():
    """Sixty documents to train on, and twenty more to test on."""
    return documents("training")[:240:4], documents("training")[1:240:12]
