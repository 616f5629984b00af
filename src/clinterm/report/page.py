"""Pages that need no other file, may reach no address, and treat every value as text."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import orjson
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from clinterm import __version__
from clinterm.base.files import atomic

_HERE = Path(__file__).parent


def stylesheet() -> str:
    return _static("clinterm.css")


def render(template: str, scripts: Sequence[str] = (), **values: Any) -> str:
    """Fill a template that extends `page.html`. `scripts` name files in `static`."""
    style, script = stylesheet(), "\n".join(map(_static, scripts))
    policy = f"default-src 'none'; base-uri 'none'; form-action 'none'; style-src {_hash(style)}"
    if script:
        policy += f"; script-src {_hash(script)}"
    page = {"style": Markup(style), "script": Markup(script), "policy": policy}
    return templates().get_template(template).render(page=page, **values)


def write_page(path: str | Path, html: str, *, private: bool = False) -> None:
    with atomic(Path(path), private=private) as partial:
        partial.write_bytes(html.encode())


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": number, "data": _data}
    environment.globals["version"] = __version__
    return environment


def number(value: Any, digits: int = 3) -> Any:
    """A value for people to read: 12,345 or 0.871, and a dash if it is missing."""
    if value is None or value != value:
        return "–"
    if isinstance(value, str | bool):
        return value
    return f"{value:,}" if hasattr(value, "__index__") else f"{value:,.{digits}f}"


def fitting(items: Iterable[Any], budget: int) -> list[Any]:
    """The first items, as many as take up no more than `budget` bytes of a page's data."""
    taken = []
    for item in items:
        budget -= len(_encoded(item)) + 1
        if budget < 0:
            break
        taken.append(item)
    return taken


def _encoded(value: Any) -> bytes:
    """JSON for a script element, which no `<` in the data can end."""
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).replace(b"<", b"\\u003c")


def _data(value: Any) -> Markup:
    return Markup(_encoded(value).decode())


def _static(name: str) -> str:
    return (_HERE / "static" / name).read_text("utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
