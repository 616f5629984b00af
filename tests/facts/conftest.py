import pytest

from clinterm import Pipeline


@pytest.fixture(scope="session")
def nlp():
    return Pipeline(keep_identifiers=True)


@pytest.fixture(scope="session")
def values(nlp):
    """Every value in a text, in order."""
    return lambda text: sorted(
        (value for span in nlp(text).spans for value in span.values or ()),
        key=lambda value: value["start"],
    )


@pytest.fixture(scope="session")
def measured(values):
    """Every measurement in a text, as its test and its number in the usual unit."""
    return lambda text: [
        (each["concept"], round(each["value"], 2))
        for value in values(text)
        for each in value["measurements"]
    ]
