import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def data():
    """The folder of public data. Tests that need it are skipped where it is missing."""
    folder = Path(os.environ.get("CLINTERM_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data is not here; set CLINTERM_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples" / "letters"
