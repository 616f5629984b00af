"""Opening a zip and its members within the limits. Word, ODT and Excel files are zips too."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from clinterm.formats.limits import DAMAGED, Unreadable, check_expansion

_FAULTS = (BadZipFile, NotImplementedError, ValueError, OverflowError)


def open_zip(stream: IO[bytes], size: int) -> ZipFile:
    try:
        archive = ZipFile(stream)
    except _FAULTS as error:
        raise Unreadable(DAMAGED) from error
    # No member is inflated past its declared size, so this bounds them all.
    check_expansion(size, sum(member.file_size for member in archive.infolist()))
    return archive


@contextmanager
def open_member(archive: ZipFile, member: ZipInfo) -> Iterator[IO[bytes]]:
    if member.flag_bits & 1:
        raise Unreadable("it is encrypted; unpack the zip first")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others inflate without bound
        raise Unreadable("it is compressed by an unusual method; unpack the zip first")
    try:
        stream = archive.open(member)
    except _FAULTS as error:
        raise Unreadable(DAMAGED) from error
    try:
        with stream:
            yield stream
    except BadZipFile as error:
        raise Unreadable(DAMAGED) from error
