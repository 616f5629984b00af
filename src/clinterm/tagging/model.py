"""The two kinds of tagger: chains over features, and the dictionary baseline."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clinterm.base import archive
from clinterm.base.archive import Arrays, under
from clinterm.base.errors import UsageError
from clinterm.base.kernels import Array
from clinterm.cleaning.steps import found_when_clean
from clinterm.lexicon.matcher import Matcher
from clinterm.sequence.ensemble import Ensemble
from clinterm.sequence.model import KIND, VERSION, SequenceModel
from clinterm.tagging import fingerprints
from clinterm.tagging.attributes import TaggerAttributes
from clinterm.tagging.rules import corrected
from clinterm.text.corpus import Corpus, per_corpus
from clinterm.text.document import Span
from clinterm.text.spans import Spans


class Tagger:
    """Finds labelled spans. It holds hashes of words, and never the words."""

    labels: tuple[str, ...]
    summary: dict[str, Any]  # how it was trained, and on how much

    def tag(self, text: str) -> list[Span]:
        """The spans of `text` in order, each with its offsets, label and confidence.

        Nothing is hidden, asserted or linked: `clinterm.Pipeline` does that too.
        """
        if not isinstance(text, str):
            raise UsageError(
                f"A tagger's `tag` takes one text, and was given a {type(text).__name__}. "
                "For files or many texts, use `clinterm.tag` with `models=`."
            )
        corpus = Corpus([text])
        return corpus.annotated(found_when_clean(self.find, corpus))[0].spans

    def find(self, corpus: Corpus) -> Spans:
        """The spans of a batch of documents: in order, none overlapping, with confidences."""
        raise NotImplementedError

    def save(self, path: str | Path) -> None:
        """Write the tagger to the file `path`, which `clinterm.load_model` opens."""
        meta, arrays = self.to_arrays()
        archive.save(Path(path), KIND, VERSION, {"summary": self.summary, **meta}, arrays)

    def to_arrays(self) -> tuple[dict[str, Any], Arrays]:
        """The header and the arrays of its file."""
        raise NotImplementedError

    def __repr__(self) -> str:
        summary = getattr(self, "summary", {})
        facts = [", ".join(getattr(self, "labels", ())), summary.get("algorithm")]
        if "documents" in summary:
            facts.append(f"trained on {summary['documents']:,} documents")
        return f"<Tagger of {'; '.join(filter(None, facts))}>"


def _stored(matchers: dict[str, Matcher]) -> tuple[dict[str, Any], Arrays]:
    settings, arrays = {}, Arrays()
    for name, matcher in matchers.items():
        settings[name], held = matcher.to_arrays()
        arrays |= under(f"matcher/{name}", held)
    return {"matchers": settings}, arrays


@dataclass(eq=False, repr=False)
class Model(SequenceModel, Tagger):
    """Chains over `TaggerAttributes`, whose spans are put to a vote and corrected by `rules`."""

    rules: tuple[str, ...] = ()
    summary: dict[str, Any] = field(default_factory=dict)
    trained_with: dict[str, str] = field(default_factory=fingerprints.current)

    def __post_init__(self) -> None:
        self.labels = tuple(dict.fromkeys(n for chain in self.chains for n in chain.scheme.labels))

    @property
    def attributes(self) -> TaggerAttributes:
        assert isinstance(self.features.attributes, TaggerAttributes)
        return self.features.attributes

    def find(self, corpus: Corpus) -> Spans:
        return _tagged(corpus, self)

    def to_arrays(self) -> tuple[dict[str, Any], Arrays]:
        meta, arrays = super().to_arrays()
        classes = self.attributes.classes
        for name, table in classes.items():
            arrays |= under(f"classes/{name}", {"keys": table.keys, "classes": table.classes})
        meta |= {"rules": self.rules, "classes": list(classes), "fingerprints": self.trained_with}
        settings, matchers = _stored(self.attributes.matchers)
        return meta | settings, arrays | matchers


@per_corpus
def _tagged(corpus: Corpus, model: Model) -> Spans:
    ensemble = Ensemble(corpus, model.encode(corpus), model.chains)
    return corrected(ensemble, ensemble.spans(), model.rules)


@dataclass(eq=False, repr=False)
class Dictionary(Tagger):
    """The paper's baseline: it finds the training phrases again, the longest first."""

    matcher: Matcher  # its types are the labels
    precisions: Array  # for each phrase, the share of its matches in training that were right
    summary: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.labels = self.matcher.types

    def find(self, corpus: Corpus) -> Spans:
        found = self.matcher.match(corpus)
        confidences = self.precisions[found.entries]
        spans = corpus.spans_of(found.firsts, found.stops, found.types, self.labels, confidences)
        return spans.without_overlaps()

    def to_arrays(self) -> tuple[dict[str, Any], Arrays]:
        meta, arrays = _stored({"phrases": self.matcher})
        return meta, {"precisions": self.precisions, **arrays}
