"""A template names attributes at offsets from a token.

`word@-1 word@0` is the pair of words that ends at the token. A template has one to three parts.
"""

import functools
from collections.abc import Iterable


@functools.cache
def parts(template: str) -> list[tuple[str, int]]:
    """Each part's attribute and offset."""
    pairs = (part.split("@") for part in template.split())
    return [(name, int(offset)) for name, offset in pairs]


def attribute_names(templates: Iterable[str]) -> list[str]:
    """The attributes that the templates read, each once."""
    return list(dict.fromkeys(name for each in templates for name, _ in parts(each)))
