"""`deid`: documents with their identifiers replaced."""

import hashlib
import pickle
import secrets
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from clinterm.base.errors import UsageError
from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.formats import keys
from clinterm.formats.catalogue import BY_SUFFIX, LETTER
from clinterm.formats.files import suffix_of
from clinterm.formats.inputs import paths_among
from clinterm.formats.interchange.columns import is_exchanged
from clinterm.formats.letters.plain import neutral_name
from clinterm.formats.outputs import Output, refuse_overwriting, table_format, write_table
from clinterm.formats.tagged import Tagged
from clinterm.pipeline.options import Inputs, Options, Pathlike, files_read, several, verb
from clinterm.pipeline.process import Prepared, process
from clinterm.privacy.dates import DateOrder
from clinterm.privacy.rewriting import Rewriter, Rewritten
from clinterm.text.document import Document

_FILE_A_DOCUMENT = ("text", "brat", "i2b2")


@verb
def deidentify(
    inputs: Inputs, *, style: str = "label", key: Pathlike | None = None, **options: Unpack[Options]
) -> Table:
    """Replace identifiers with a "label", a "mask" of the same length, or a "surrogate".

    Gives a table of `id`, `text` and the kept columns.
    File names, patient ids and ids that hold an identifier give way to neutral ones.
    Surrogates differ in each run, unless `seed` is a secret number other than 0.

    Args:
        inputs: Paths, texts, `Document`s or a data frame. A string that names a file is a path.
        style: "label", "mask" or "surrogate".
        key: A new file for the table that maps the new ids back to the old.
    """
    _check(inputs, None, key, options)
    batches = _batches(inputs, _rewriter(style, options), _names_files(inputs), key, options)
    parts = [batch.documents_table() for batch in batches]
    return Table.concatenate(parts or [Table({"id": [], "text": []})])


@verb
def deidentify_to_file(
    inputs: Inputs,
    output: Pathlike,
    *,
    style: str = "label",
    format: str | None = None,
    key: Pathlike | None = None,
    **options: Unpack[Options],
) -> None:
    """As `deidentify`, streaming to a file or a folder in flat memory.

    Args:
        inputs: Paths, texts, `Document`s or a data frame. A string that names a file is a path.
        output: A file or a folder.
        style: "label", "mask" or "surrogate".
        format: The output's format, if its extension does not tell it.
        key: A new file for the table that maps the new ids back to the old.
    """
    _check(inputs, output, key, options)
    target = Output(output, format, private=True, documents=True)
    files = _names_files(inputs) or target.format.name in _FILE_A_DOCUMENT
    batches = _batches(inputs, _rewriter(style, options), files, key, options)
    target.write(map(target.encode, batches))


def _check(inputs: Inputs, output: Pathlike | None, key: Pathlike | None, options: Options) -> None:
    if options.get("keep_identifiers"):
        raise UsageError("Nothing would be hidden. To copy documents, use `clinterm convert`.")
    if key is not None:
        table_format(Path(key))
        _refuse_existing(Path(key))
        if output is not None and Path(key).resolve().is_relative_to(Path(output).resolve()):
            raise UsageError(f"The key must not travel with {output}. Write it to another place.")
    for path in (output, key):
        refuse_overwriting(path, files_read(inputs, options.get("names")))


def _refuse_existing(key: Path) -> None:
    if key.is_file() and key.stat().st_size:
        raise UsageError(f"{key} exists, and a key is never overwritten. Give `key=` a new name.")


def _rewriter(style: str, options: Options) -> Rewriter:
    seed, dated = options.get("seed"), options.get("date_column")
    secret = hashlib.sha256(str(seed).encode()).digest() if seed else secrets.token_bytes(32)
    dated = None if dated in several(options.get("keep_columns")) else dated
    return Rewriter(style, secret, options.get("patient_column"), dated, options.get("date_order"))


def _batches(
    inputs: Inputs, rewriter: Rewriter, files: bool, key: Pathlike | None, options: Options
) -> Iterator[Tagged]:
    renaming = _Renaming(rewriter, files, several(options.get("keep_columns")), key is not None)
    hidden = Counter[str]()

    def rewritten() -> Iterator[list[Rewritten]]:
        for documents, found in process(inputs, partial(_rewrite, rewriter), "Hiding", options):
            hidden.update(found)
            yield documents

    for batch in _in_one_order(rewritten(), rewriter) if rewriter.awaits_order else rewritten():
        yield Tagged.from_documents(map(renaming.apply, batch))
    if key is not None:  # before the output takes its name, so that neither is left alone
        _refuse_existing(Path(key))  # another run may have written it meanwhile
        write_table(Table.from_rows(keys.COLUMNS, renaming.key), key, private=True)
    if renaming.replaced:
        log.warning(
            f"{renaming.replaced:,} ids may have held an identifier, and were replaced. "
            "`key=` writes the table that maps them back."
        )
    kinds = "".join(f", {label} {count:,}" for label, count in hidden.most_common())
    log.info(f"Documents: {renaming.documents:,}. Identifiers hidden: {hidden.total():,}{kinds}.")


def _rewrite(rewriter: Rewriter, batch: Prepared) -> tuple[list[Rewritten], Counter[str]]:
    rewritten = rewriter.rewrite(batch.corpus, batch.identifiers, batch.changes)
    return [x for x in rewritten if not x.document.error], Counter(batch.identifiers.label_names())


def _in_one_order(
    batches: Iterator[list[Rewritten]], rewriter: Rewriter
) -> Iterator[list[Rewritten]]:
    """Hold the batches in a nameless file until the last has shown how it writes dates."""
    order, count, unsettled = DateOrder(), 0, 0
    with tempfile.TemporaryFile() as held:
        for batch in batches:
            for each in batch:
                order.add(rewriter.patient(each.document), each.orders_shown)
            pickle.dump(batch, held)
            count += 1
        held.seek(0)
        for _ in range(count):
            batch = pickle.load(held)
            for at, each in enumerate(batch):
                if each.by_order:
                    settled = order.of(rewriter.patient(each.document), each.orders_shown)
                    batch[at] = each._replace(document=each.by_order.get(settled, each.document))
                    unsettled += not settled
            yield batch
    if unsettled:
        log.warning(
            f"In {unsettled:,} documents, dates such as 04/03 became [DATE], because the input "
            "does not show whether the day or the month is first. To shift them, give "
            "`date_order=` dmy or mdy."
        )


def _names_files(inputs: Inputs) -> bool:
    """Whether ids may be the names of files, which are often the names of patients."""
    if any(map(is_exchanged, paths_among(inputs))):  # their ids are accession numbers
        return True
    formats = (BY_SUFFIX.get(suffix_of(x.name)) for x in paths_among(inputs) if str(x) != "-")
    return any(not x or x.kind == LETTER or x.name in _FILE_A_DOCUMENT for x in formats)


class _Renaming:
    """Numbers the documents and patients in the order that they come."""

    def __init__(self, rewriter: Rewriter, files: bool, kept: list[str], keyed: bool) -> None:
        self._rewriter, self._files, self._keyed = rewriter, files, keyed
        self._column = None if rewriter.patient_column in kept else rewriter.patient_column
        # HL7, FHIR and CDA give a `Document` these columns unasked.
        self._dropped = {"patient", "date"} - {*kept, rewriter.patient_column, rewriter.date_column}
        self._patients: dict[str, str] = {}
        self.documents = self.replaced = 0
        self.key: list[tuple[object, ...]] = []

    def apply(self, rewritten: Rewritten) -> Document:
        document, telling = rewritten.document, rewritten.id_identifies and not self._files
        self.documents += 1
        self.replaced += telling
        name = neutral_name(self.documents) if self._files or telling else document.id
        columns = {name: x for name, x in document.columns.items() if name not in self._dropped}
        patients, neutral = self._patients, None
        if patient := columns.get(self._column or "", "").strip() or None:
            neutral = patients.setdefault(patient, f"patient-{len(patients) + 1:06}")
            columns = columns | {str(self._column): neutral}
        if self._keyed:
            shifted = self._rewriter.style == "surrogate"
            days = self._rewriter.surrogates_for(document).shift.days if shifted else None
            self.key.append((name, document.id, neutral, patient, days))
        return replace(document, id=name, columns=columns)
