import os
import shutil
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


@pytest.fixture(scope="session")
def browser():
    """Chromium: the one that CHROMIUM names, the one on the PATH, or Playwright's own."""
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with playwright.sync_playwright() as driver:
        program = program or driver.chromium.executable_path
        if not Path(program).is_file():
            pytest.skip("Chromium is not installed; run `playwright install chromium`")
        with driver.chromium.launch(executable_path=program) as launched:
            yield launched


@pytest.fixture
def page(browser):
    """A new tab. The test fails on any script error, dialog or breach of the content policy."""
    faults = []

    def on_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def on_dialog(dialog):
        faults.append(f"a dialog opened: {dialog.message}")
        dialog.dismiss()

    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", on_console)
        tab.on("dialog", on_dialog)
        yield tab
    assert not faults
