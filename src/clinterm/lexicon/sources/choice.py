"""Which of a vocabulary's names to keep, and under which labels."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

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
    renaming: Mapping[str, str] = field(default_factory=dict)  # a new label by type or label

    @property
    def language_codes(self) -> frozenset[str]:
        """In upper case, by two letters and by three."""
        return frozenset(
            code
            for given in (each.partition("-")[0] for each in self.languages)  # less any dialect
            for code in _TWINS.get(given.lower()) or _TWINS.get(given.upper()) or [given.upper()]
        )

    @property
    def source_names(self) -> frozenset[str]:
        return frozenset(source.upper() for source in self.sources)

    def apply(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """The entries with a chosen semantic type or label, relabelled."""
        return self._chosen(entries) if self.types or self.renaming else iter(entries)

    def _chosen(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        wanted = {kind.lower() for kind in self.types}
        renaming = {old.lower(): new for old, new in self.renaming.items()}
        for entry in entries:
            kinds = f"{entry.type}+{entry.label}".lower().split("+")
            if not wanted or wanted.intersection(kinds):
                label = next((renaming[old] for old in [*kinds, "*"] if old in renaming), None)
                if label != "":
                    yield entry._replace(label=label or entry.label)
