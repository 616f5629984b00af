"""Rebuild the identifier model: letters, ASQ-PHI, invented identifiers, and medical negatives."""

import csv
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from clinterm.base.files import DATA
from clinterm.base.kernels import Array
from clinterm.cleaning.steps import clean_documents
from clinterm.formats.inputs import Reading, read
from clinterm.privacy import words as word
from clinterm.privacy.evidence import GAZETTEER, excerpt_of, identifier_features
from clinterm.privacy.marginals import LABELS
from clinterm.privacy.patterns import pattern_matches
from clinterm.sequence.examples import Annotated, Examples
from clinterm.sequence.features import Features
from clinterm.sequence.learning import Hyperparameters, Learner
from clinterm.sequence.scheme import Scheme
from clinterm.tagging.attributes import TaggerAttributes
from clinterm.tagging.classes import WordClasses
from clinterm.tagging.model import Model
from clinterm.tagging.spelling import spelling
from clinterm.tagging.training import compact
from clinterm.terminology.core import core as core_terminology
from clinterm.text.corpus import Corpus
from clinterm.text.document import CONCEPTS, UNKNOWN, Document, Span
from clinterm.text.english import dictionary_form
from clinterm.text.phrases import grouped
from training.augmentation import core
from training.corpus.check import Letter, letters
from training.identifier_frames import Augmenter, in_case
from training.identifier_values import LISTS, faker_names, lists, unaccented
from training.recipe import data_folder

COPIES, FRAMED = 12, 44_000  # swapped copies of each letter and query; documents made of frames
# The invented names come from the gazetteer. Real ones often will not, so training hides some.
UNLISTED = 0.4
MEDICAL = {
    "bc5cdr/CDR_TrainingSet.PubTator.txt": [],
    "ncbi-disease/NCBItrainset_corpus.txt": [],
    "bc2gm/train": [],
    "medmentions/mm_ner_sts.dev.conll": ["T073,T083,T092,T093,T094,T095=?", "T016,T079,T098="],
    "maccrobat": ["Nonbiological_location,Personal_background,Occupation=?", "Date,Age,History="],
    "chia": ["Condition,Drug,Measurement,Procedure,Device=medical", "Visit=?", "*="],
}
_QUERY_LABELS = {"NAME": "name", "GEOGRAPHIC": "place", "DATE": "date", "PHONE": "phone"}
_QUERY_LABELS |= {"FAX": "phone", "EMAIL": "web", "IP": "web"}
_RELATIVE_DATE = re.compile("last (week|month|year)")
_PREAMBLE = re.compile(r"(?i)(?:(?:dr|mrs?|ms)\.? |(?:patient id|site id|case)\W+)?")


def letters_of(split: str) -> list[Document]:
    """With their identifiers and their medical mentions."""
    return _documents(letter for letter in letters() if letter.split == split)


def dense_documents(name: str) -> list[Document]:
    """Short documents in which only the identifiers are marked."""
    return _documents(letters([LISTS / f"{name}.txt"]))


def _documents(chosen: Iterable[Letter]) -> list[Document]:
    return [Document(x.id, x.text, [Span(*mark[:3]) for mark in x.marks]) for x in chosen]


def queries_of(data: Path, split: str) -> list[Document]:
    """ASQ-PHI. As in the letters, a title or a number's label is no part of an identifier."""
    _, *records = (data / "identifiers" / "asq-phi.txt").read_text("utf-8").split("===QUERY===")
    part = {"training": slice(430), "development": slice(430, 500), "test": slice(500, None)}
    documents = []
    for record in records[part[split]]:
        text, tags = (each.strip() for each in record.split("===PHI_TAGS==="))
        spans = []
        for tag in map(json.loads, tags.splitlines()):
            label = _QUERY_LABELS.get(tag["identifier_type"].split("_")[0], "id")
            value = tag["value"][_PREAMBLE.match(tag["value"]).end() :].replace("’", "'")
            if (start := text.replace("’", "'").find(value)) >= 0:
                spans.append(Span(start, start + len(value), label))
        spans.sort(key=lambda span: (span.start, -span.end))
        apart = [x for at, x in enumerate(spans) if all(x.start >= y.end for y in spans[:at])]
        documents.append(Document("query", text, apart))
    return documents


def medical_text(data: Path) -> Iterator[Document]:
    """Text with few identifiers, and none marked. Its spans are medical mentions or unknown."""
    for name, labels in MEDICAL.items():
        yield from read(data / "concepts" / name, Reading(labels=labels))
    visits = [p for p in sorted(data.glob("notes/aci-bench/*.csv")) if "metadata" not in p.name]
    yield from read(visits, Reading(text_column="note"))
    for path in sorted(data.glob("notes/primock57/*.json")):
        yield Document(path.stem, json.loads(path.read_bytes())["note"])


def as_negatives(documents: list[Document], gazetteer: WordClasses) -> list[Document]:
    """Whatever might be an identifier, outside a medical mention, becomes unknown."""
    corpus = Corpus(documents)
    words, spans = word.describe_words(corpus, gazetteer), corpus.annotations()
    unknown = spans.labels_among([UNKNOWN]) == 0
    named = (words.listed > 0) & (~words.in_dictionary | (words.listed & word.FAMILIAR > 0))
    proper = (
        (named & ~words.grammatical) | words.strange | words.are("facility|month|holiday|title")
    )
    doubtful = (proper & (words.case == word.CAPITALISED) | words.are("ninety"))[corpus.types]
    doubtful |= corpus.covered(pattern_matches(corpus, words)) | corpus.covered(spans[unknown])
    medical = corpus.covered(spans[~unknown])
    doubtful &= ~medical
    joinable = (words.case != word.LOWER)[corpus.types] & ~medical
    for _ in range(3):
        doubtful |= (np.roll(doubtful, 1) | np.roll(doubtful, -1)) & joinable
    tokens = np.flatnonzero(doubtful)
    return corpus.annotated(corpus.spans_of(tokens, tokens + 1, tokens * 0, [UNKNOWN]))


def _words_of(phrases: Iterable[str]) -> set[str]:
    return set(re.findall(r"[^\W\d_]{2,}", " ".join(phrases).lower()))


def listed_names() -> dict[str, int]:
    """Each word of a name or place, in lower case, and its flags."""
    flags: dict[str, int] = defaultdict(int)

    def add(names: list[str], flag: int) -> None:
        for each in _words_of(x for x in names if " " not in x):
            flags[each] |= flag
            flags[unaccented(each)] |= flag

    for part, own, flag in (("first", "given", word.GIVEN), ("last", "surname", word.SURNAME)):
        add(lists("names")[own], flag | word.FAMILIAR)
        for locale, names in faker_names(part).items():
            add(names, flag | word.FAMILIAR * (locale in ("en_US", "en_GB", "en_NZ")))
    places = " ".join(lists("places")["town"] + lists("places")["hospital"]).split()
    add([x for x in places if x.lower() not in word.cues() and x[0].isupper()], word.PLACE)
    return flags


def terminology_names() -> dict[str, list[str]]:
    """Each label's names in the core terminology. The model keeps their words, so that may grow."""
    names = defaultdict(list)
    for each in core_terminology():
        names[each.label] += [each.name, *each.synonyms, *each.brands]
    return names


def harmless_words(data: Path, documents: list[Document]) -> tuple[dict[str, int], set[str]]:
    """The commonest case of each word outside identifiers, and the words of medical mentions.

    Words of one document are left out, so that the model meets harmless words it does not know.
    """
    corpus = Corpus(documents)
    spans = corpus.annotations()
    doubtful = spans.labels_among([*LABELS, UNKNOWN]) >= 0

    def cases_among(tokens: Array) -> dict[str, int]:
        pairs = np.unique(corpus.types[tokens].astype(np.int64) << 32 | corpus.document_of[tokens])
        cases: dict[str, Counter[int]] = defaultdict(Counter)
        for each, count in zip(corpus.words, np.bincount(pairs >> 32).tolist(), strict=False):
            if each.isalpha():
                small = word.LOWER if each.islower() else word.CAPITALISED
                cases[each.lower()][word.CAPITALS if each.isupper() else small] += count
        return {each: seen.most_common(1)[0][0] for each, seen in cases.items() if seen.total() > 1}

    with (data / "vocabularies" / "mesh.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")  # branches A to G hold no people or places
        names = [row["name"] for row in rows if re.search(r"\b[A-G]\d\d", row["tree_numbers"])]
    for group in (*CONCEPTS, "heading", "finding", "instrument", "vocabulary", "anatomy"):
        names += lists("harmless")[group]
    names += [entry for entry, _ in grouped("abbreviations.txt")]
    medical = _words_of(names + [x for each in terminology_names().values() for x in each])
    medical.update(cases_among(corpus.covered(spans[~doubtful])))
    return cases_among(~corpus.covered(spans[doubtful])), medical


def gazetteer_of(names: dict[str, int], usage: dict[str, int], medical: set[str]) -> WordClasses:
    corpus = Corpus([" ".join(sorted({*names, *usage, *medical}))])
    tables = names, usage, dict.fromkeys(medical, 1)
    rows = [[table.get(each, 0) for each in corpus.words] for table in tables]
    keys, firsts = np.unique(spelling(corpus)["word"][0], return_index=True)
    return WordClasses(keys, np.array(rows, np.uint8)[:, firsts])


class _Excerpted(Annotated):
    """Annotated documents, cut down to what the model will be shown."""

    gazetteer: WordClasses

    def __init__(self, documents: list[Document]) -> None:
        super().__init__(documents)
        self.corpus = excerpt_of(Corpus(documents), self.gazetteer)
        firsts, stops = self.corpus.token_ranges(self._whole)
        within = self.corpus.sentence_of
        shown = firsts < stops
        shown[shown] = within[firsts[shown]] == within[stops[shown] - 1]
        self.unknown = type(self.unknown).concatenate([self.unknown, self._whole[~shown]])
        self._whole = self._whole[shown]


class _IdentifierExamples(Examples, _Excerpted):
    def __init__(self, documents: list[Document], gazetteer: WordClasses) -> None:
        self.gazetteer = gazetteer
        kept = (*LABELS, UNKNOWN)
        marked = [replace(x, spans=[s for s in x.spans if s.label in kept]) for x in documents]
        super().__init__(marked, identifier_features(gazetteer))


def train(data: Path) -> Model:
    # A few queries mark "last week" as a date, which the letters do not.
    queries = [x for x in queries_of(data, "training") if not _RELATIVE_DATE.search(x.text)]
    written = clean_documents(letters_of("training") + dense_documents("documents")) + queries
    names = listed_names()
    medical = clean_documents(each for each in medical_text(data) if not each.error)
    negatives = as_negatives(medical, gazetteer_of(names, {}, set()))
    usage, known = harmless_words(data, written + negatives)

    spans = ((s.label, each.text[s.start : s.end]) for each in written for s in each.spans)
    distinct = sorted({(label, core(text) if label in CONCEPTS else text) for label, text in spans})
    phrases = {x: [text for label, text in distinct if label == x] for x in (*CONCEPTS, *LABELS)}
    for label, flag in (("name", word.SURNAME), ("place", word.PLACE)):
        for each in _words_of(phrases[label]) - usage.keys() - known - word.cues().keys():
            names.setdefault(each, flag)
    phrases |= {f"listed {label}": listed for label, listed in terminology_names().items()}
    phrases["word"] = sorted(
        x
        for x in _words_of(each.text for each in written) & usage.keys()
        if len(x) > 2 and x not in names and x not in word.cues() and dictionary_form(x)
    )
    augmenter, random = Augmenter(phrases), Random(0)
    documents = written + [augmenter.swapped(each) for each in written * COPIES]
    documents += [*augmenter.frames(FRAMED), *negatives * 2]  # twice, or genes read as names
    documents += [in_case(each, str.lower) for each in negatives if random.random() < 0.25]

    listed = (x for x in sorted(names) if random.random() > UNLISTED or x in usage)
    thinned = {name: names[name] for name in listed}
    examples = _IdentifierExamples(documents, gazetteer_of(thinned, usage, known))
    scheme = Scheme("bio", LABELS)
    settings = Hyperparameters(rate=0.1, dropout=0.5, margin=0.0)
    learner = Learner("crf", 1, scheme, len(examples.keys), settings)
    everything = np.ones(len(examples.corpus.sentences) - 1, bool)
    for epochs in (2, 5):
        learner.learn(examples.encoded, examples.tags(scheme), everything, range(epochs))
    model = compact(examples, [learner.chain()], (), negligible=0.17)
    # The templates are in `privacy.evidence`, with the attributes that only it can work out.
    # Training is over, so the words of a single mention may be known too, and clipped ones.
    once = _words_of(text for label in CONCEPTS for text in phrases[label]) - names.keys()
    clipped = {x[:size] for x in known if len(x) > 10 for size in (5, 6)} - names.keys()  # Haemat
    gazetteer = gazetteer_of(names, usage, known | once | clipped)
    model.features = Features((), TaggerAttributes(classes={GAZETTEER: gazetteer}))
    model.summary = {
        "algorithm": "crf",
        "documents": len(documents),
        "tokens": len(examples.corpus),
    }
    return model


if __name__ == "__main__":
    train(data_folder(__doc__)).save(DATA / "identifiers.model")
