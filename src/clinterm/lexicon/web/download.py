"""Fetching open vocabularies from their publishers."""

import datetime
import shutil
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from clinterm.base.errors import ClintermError, UsageError
from clinterm.base.messages import log, progress
from clinterm.formats.limits import Unreadable
from clinterm.formats.zips import open_member, open_zip
from clinterm.lexicon.web.site import AGENT, TIMEOUT, checked

PUBLISHERS = {
    "mesh": "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/desc{year}.gz",
    "mondo": "https://purl.obolibrary.org/obo/mondo.obo",
    "hpo": "https://purl.obolibrary.org/obo/hp.obo",
    "doid": "https://purl.obolibrary.org/obo/doid.obo",
    "rxnorm": "https://download.nlm.nih.gov/rxnorm/RxNorm_full_prescribe_current.zip",
}
_ALIASES = {"hp": "hpo", "do": "doid", "disease-ontology": "doid"}
_RXNORM_FILES = ("RXNCONSO.RRF", "RXNREL.RRF")
_MEGABYTE = 1 << 20
_MOST_MEGABYTES = 2000


def download(name: str, mirror: str | None, folder: Path) -> Path:
    """Save a vocabulary's file in the folder."""
    name = _ALIASES.get(name.lower(), name.lower())
    if name not in PUBLISHERS:
        raise UsageError(f"{name!r} is not one of these vocabularies: {', '.join(PUBLISHERS)}.")
    # MeSH is named by its year, and replaced some weeks before that year starts.
    year = datetime.date.today().year
    editions = [PUBLISHERS[name].format(year=each) for each in (year, year + 1)]
    *earlier, last = [checked(mirror)] if mirror else dict.fromkeys(editions)
    if name == "rxnorm":
        return _unpacked(_fetch(last, folder / "rxnorm.zip"), last)
    path = folder / (f"{name}.xml" if name == "mesh" else f"{name}.obo")
    for url in earlier:
        try:
            return _fetch(url, path)
        except ClintermError as error:
            log.info("%s", error)
    return _fetch(last, path)


def _unpacked(path: Path, url: str) -> Path:
    """RxNorm's files of names and relationships, taken out of its zip. Gives the first."""
    try:
        with path.open("rb") as stream, open_zip(stream, path.stat().st_size) as archive:
            for member in archive.infolist():
                if (name := member.filename.rpartition("/")[2].upper()) in _RXNORM_FILES:
                    with (
                        open_member(archive, member) as source,
                        path.with_name(name).open("wb") as file,
                    ):
                        shutil.copyfileobj(source, file)
    except Unreadable as error:
        raise ClintermError(f"{url}: {error}.") from error
    if not (names := path.with_name(_RXNORM_FILES[0])).exists():
        raise ClintermError(f"{url} holds no {names.name}.")
    return names


def _fetch(url: str, path: Path) -> Path:
    log.info("Downloading %s", url)
    try:
        request = Request(url, headers={"User-Agent": AGENT})
        with urlopen(request, timeout=TIMEOUT) as response, path.open("wb") as file:
            total = response.length and -(-response.length // _MEGABYTE)
            blocks = iter(lambda: response.read(_MEGABYTE), b"")
            for count, block in enumerate(progress(blocks, "Downloading", total, "MB")):
                if count == _MOST_MEGABYTES:
                    raise ClintermError(f"{url} is over the limit of {_MOST_MEGABYTES:,} MB.")
                file.write(block)
            if response.length:  # what was promised, less what came
                raise ClintermError(f"{url} was cut off. Try again.")
    except HTTPError as error:
        raise ClintermError(f"{url} answered {error.code}. Give a copy's `url=`.") from error
    except (OSError, HTTPException) as error:
        raise ClintermError(f"{url} could not be fetched: {error}.") from error
    return path
