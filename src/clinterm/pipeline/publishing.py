"""concepts.csv and report.html. They count from the folder's tables, with the code of `find`."""

from collections.abc import Mapping
from pathlib import Path

from clinterm.formats.outputs import write_table
from clinterm.formats.results import CONCEPTS, REPORT
from clinterm.query.counts import concepts_table, shared_concepts
from clinterm.query.folder import Folder
from clinterm.query.withholding import Withholding
from clinterm.report import summary
from clinterm.report.concepts import Censors
from clinterm.report.page import write_page


def publish(
    path: Path, drafts: Mapping[str, Path], held: summary.Summary, censors: Censors
) -> None:
    """Write each of the two that has a draft. The draft's permissions are kept."""
    modes = {drafts[x]: drafts[x].stat().st_mode for x in (CONCEPTS, REPORT) if x in drafts}
    with Folder(path, drafts) as folder:
        concepts = shared_concepts(folder, Withholding(held["min_count"]))
        if CONCEPTS in drafts:
            table = concepts_table(concepts, folder.settings["patients"])
            write_table(table, drafts[CONCEPTS], "csv", private=True)
        if REPORT in drafts:
            page = summary.report_page(summary.counted(held, folder, concepts, censors))
            write_page(drafts[REPORT], page, private=True)
    for draft, mode in modes.items():
        draft.chmod(mode)
