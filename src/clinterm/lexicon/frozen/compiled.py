"""The feature lexicon, compiled on first use into two matchers, and kept in the cache."""

import functools
from pathlib import Path

from clinterm.base import archive
from clinterm.base.cache import cached, checksums, stamp
from clinterm.base.files import DATA
from clinterm.base.messages import log
from clinterm.lexicon.entries import rules_stamp
from clinterm.lexicon.frozen import packaged
from clinterm.lexicon.matcher import Matcher
from clinterm.lexicon.vocabulary import Vocabulary

_KIND, _FORMAT = "feature lexicon", 1
_NORMALISATIONS = ("features", "exact")
_LONGEST_TERM = 300  # characters


class FeatureLexicon(Vocabulary):
    """Names and their semantic types, as hashes. It has no codes, and nothing is linked to it."""

    def __init__(self, path: Path) -> None:
        meta, arrays = archive.load(path, _KIND, _FORMAT)
        self.features, self.exact = (
            Matcher.from_arrays(meta[name], archive.section(name, arrays))
            for name in _NORMALISATIONS
        )
        self.fingerprint: str = meta["fingerprint"]

    def __repr__(self) -> str:
        return f"<Feature lexicon {self.fingerprint} of {self.exact.names.size:,} names>"


@functools.cache
def feature_lexicon() -> FeatureLexicon:
    return cached("features", (_FORMAT, rules_stamp(), sources_stamp()), compile_to, FeatureLexicon)


def sources_stamp() -> object:
    """What changes with the packaged vocabularies, or with clinterm's own lists."""
    lists = sorted((DATA / "feature_lexicon").iterdir())
    return list(map(stamp, packaged.files())), checksums(lists)


def compile_to(path: Path) -> None:
    from clinterm.lexicon.frozen.names import sources

    log.info("Compiling the taggers' feature lexicon; this is done once.")
    entries = [each for source in sources() for each in source]
    entries = [each for each in entries if len(each.term) <= _LONGEST_TERM]
    terms = [each.term for each in entries]
    types = [each.type or each.label or "term" for each in entries]
    meta, arrays = {}, archive.Arrays()
    for name in _NORMALISATIONS:
        meta[name], held = Matcher.build(terms, types, name).to_arrays()
        arrays |= archive.under(name, held)
    fingerprint = archive.checksum_of([repr(meta).encode(), *arrays.values()])
    archive.save(path, _KIND, _FORMAT, {**meta, "fingerprint": fingerprint}, arrays)
