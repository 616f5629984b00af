"""The XML parts inside a .docx or an .odt."""

import functools
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from clinterm.formats import limits
from clinterm.formats.zips import open_member

Look = dict[str, Any]  # what a style says of the font, and of whether its text is seen


def read(archive: ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    limits.check_size(member.file_size)
    with open_member(archive, member) as stream:
        return stream.read(member.file_size + 1)


def parse(archive: ZipFile, name: str) -> Element:
    data = read(archive, name)
    if b"<!ENTITY" in data.replace(b"\0", b""):  # no word processor writes one, and they can expand
        raise limits.Unreadable(limits.DAMAGED)
    return ElementTree.fromstring(data)


@functools.lru_cache(1024)
def local(tag: str) -> str:
    """A name without its namespace, of which each format has several versions."""
    return tag.rpartition("}")[2]


def attribute(element: Element | None, name: str = "val") -> str | None:
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if local(key) == name), None)


def inherited(styles: dict[str, Look], parents: dict[str, str | None]) -> dict[str, Look]:
    """Each style's look, with what it takes from the styles that it is based on."""

    def look(name: str | None, depth: int) -> Look:
        if name not in styles or depth > 20:  # a damaged file's styles may form a loop
            return {}
        return look(parents.get(name), depth + 1) | styles[name]

    return {name: look(name, 0) for name in styles}
