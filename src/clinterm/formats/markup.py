"""Text inside XML."""

import re

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def escape(text: str) -> str:
    """Characters that XML forbids become spaces, so that offsets hold."""
    text = NOT_XML.sub(" ", text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace("\r", "&#13;")  # or a parser would read it as a line feed


def quote(text: str) -> str:
    """An attribute's value, with its quotation marks."""
    return '"' + escape(text).replace('"', "&quot;") + '"'
