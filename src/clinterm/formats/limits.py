"""The most that is read, each set far above what clinics bring, and the refusal past it."""

from clinterm.base.errors import ClintermError

DOCUMENT_CHARACTERS = 20_000_000  # also of one line or one cell
FILE_BYTES = 256_000_000  # of a file that must be read whole, once expanded
EXPANSION = 500  # how many times an archive may expand, if it exceeds FILE_BYTES by doing so
ARCHIVE_NESTING = 2
XML_NESTING = 256
READER_SECONDS = 60  # for one Word, RTF, ODT, PDF or HTML file
READER_BYTES = 2_000_000_000  # of memory for the same, where the system can cap it

DAMAGED = "it is cut off or damaged"
ENCRYPTED = "it is encrypted; save a copy without the password"
OUT_OF_MEMORY = "it needs more memory than there is; split it, or use fewer workers"
IMAGE_ONLY = "it is a scan, an image with no text; put it through OCR first"


class Unreadable(ClintermError):
    """A file or a row cannot be read. It gives the cause, and its catcher names the file."""


def check_length(characters: int) -> None:
    if characters > DOCUMENT_CHARACTERS:
        raise Unreadable(f"it is over the limit of {DOCUMENT_CHARACTERS:,} characters; split it")


def check_size(size: int) -> None:
    if size > FILE_BYTES:
        raise Unreadable(f"it is over the limit of {FILE_BYTES // 10**6} MB for such a file")


def check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > max(FILE_BYTES, EXPANSION * packed):
        raise Unreadable(f"it expands past the limit of {EXPANSION} times; unpack it first")


def check_nesting(depth: int) -> None:
    if depth > XML_NESTING:
        raise Unreadable(f"it is nested past the limit of {XML_NESTING} levels")
