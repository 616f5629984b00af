"""Which of a vocabulary's names to keep."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from clinterm.lexicon.entries import Entry

# SNOMED CT names languages by two letters, and the UMLS by three.
_LANGUAGES = "en ENG  es SPA  fr FRE  de GER  it ITA  nl DUT  pt POR  sv SWE  da DAN  no NOR"
_TWINS = {code: pair.upper().split() for pair in _LANGUAGES.split("  ") for code in pair.split()}


@dataclass(frozen=True)
class Choice:
    """Filters, in any letter case. An empty one keeps everything."""

    languages: tuple[str, ...] = ("en",)
    sources: tuple[str, ...] = ()
    types: tuple[str, ...] = ()

    @property
    def language_codes(self) -> frozenset[str]:
        """In upper case, by two letters and by three."""
        return frozenset(
            code
            for given in self.languages
            for code in _TWINS.get(given.lower()) or _TWINS.get(given.upper()) or [given.upper()]
        )

    @property
    def source_names(self) -> frozenset[str]:
        return frozenset(source.upper() for source in self.sources)

    def of_types(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """The entries with a chosen semantic type or label."""
        wanted = {kind.lower() for kind in self.types}
        for entry in entries:
            if not wanted or wanted.intersection(f"{entry.type}+{entry.label}".lower().split("+")):
                yield entry
