"""Training text with invented identifiers: filled frames, and letters with theirs swapped."""

import re
from collections.abc import Iterator, Mapping, Sequence
from random import Random

from clinterm.base.files import listed
from clinterm.privacy.words import cues
from clinterm.text.document import CONCEPTS, Document, Span
from training.augmentation import rewritten, spaced
from training.identifier_values import LISTS, Inventor, lists

_SLOTS = {
    "name": "given surname homonym letter initials dotted full listed",
    "place": "town locality street house state hospital acronym organisation postcode address",
    "date": "date birth short brief month lone holiday ordinal",
    "age": "age birthday decade",
    "phone": "phone extension",
    "web": "url email",
    "id": "id",
}
_LABEL_OF = {slot: label for label, slots in _SLOTS.items() for slot in slots.split()}
_CAPITALISED, _LONG_WORD = re.compile(r"\b[A-Z][A-Za-z]{2,}"), re.compile(r"[A-Za-z]{5,}")
_OPENINGS = re.compile(
    r"\b(?P<person>[Ss]he|[Hh]e|him|[Tt]he patient)\b(?!')"
    r"|(?<=[a-z]{3})(?P<pause>[.,]| and| but)(?=\s)"
)
_CHANCES = {"person": 0.08, "pause": 0.025}
_INSERTS = {
    "person": "<{given}|{given}|{given}|{full}|{title} {surname}>",
    "pause": " <in {town}|from {town}|near {town}|at {hospital}|at {organisation}|with {given}"
    "|for {full}|in {full}|by {given}|on {date}|on {short}|on {ordinal}|in {lone}|at {holiday}>_",
}
_CHOICE = re.compile(r"<([^<>]*)>")


class Augmenter:
    """`mentions` has phrases for each of problem, test, treatment and place."""

    def __init__(self, mentions: Mapping[str, Sequence[str]], seed: int = 0) -> None:
        self.random, self.mentions = Random(seed), mentions
        self.invent = Inventor(self.random)

    def frames(self, count: int) -> Iterator[Document]:
        """Documents of a few frames each."""
        frames = [
            x.replace("\\n", "\n").replace("\\t", "\t") for x in listed(str(LISTS / "frames.txt"))
        ]
        for _ in range(count):
            chosen = self.random.choices(frames, k=self.random.choice((1, 2, 4, 6)))
            text = "".join(self._chosen(x) + self.random.choice(("\n", "\n\n")) for x in chosen)
            yield self.retyped(self._filled(text))

    def _chosen(self, frame: str) -> str:
        while _CHOICE.search(frame):
            frame = _CHOICE.sub(lambda found: self.random.choice(found[1].split("|")), frame)
        return frame[0].upper() + frame[1:] if self.random.random() < 0.4 else frame

    def _filled(self, frame: str) -> Document:
        text, spans = "", []
        for at, piece in enumerate(re.split(r"\{(\w+)\}", frame)):
            if at % 2:
                label = _LABEL_OF.get(piece)
                piece = self._mention(piece) if piece in CONCEPTS else getattr(self.invent, piece)()
                if not text or text[-1] == "\n":
                    piece = piece if label else piece[0].upper() + piece[1:]
                spans += [Span(len(text), len(text) + len(piece), label)] if label else []
            text += piece
        return Document("frames", text, spans)

    def _mention(self, label: str) -> str:
        if label == "treatment" and self.random.random() < 0.15:
            return self.invent.brand()
        if self.random.random() < 0.55:
            return self.random.choice(lists("harmless")[label])
        return self.random.choice(self.mentions[label])

    def swapped(self, document: Document) -> Document:
        """The same text about other people and places, and with a few other medical mentions."""

        def swap(span: Span, phrase: str) -> str:
            if span.label in CONCEPTS:
                made = self._mention(span.label) if self.random.random() < 0.1 else phrase
                made = (
                    _CAPITALISED.sub(self._misspelt, made) if self.random.random() < 0.2 else made
                )
            else:
                made = self._like(span.label, phrase) if self.random.random() < 0.9 else phrase
            if span.label != "name" and phrase.isupper() and len(phrase) > 5:
                return made.upper()
            opens = span.label in CONCEPTS and phrase[:2].istitle()
            return made[0].upper() + made[1:] if opens else made

        def slip(found: re.Match[str]) -> str:
            return self._misspelt(found) if self.random.random() < 0.01 else found[0]

        typed = rewritten(document, swap, lambda text: _LONG_WORD.sub(slip, text))
        return self.retyped(self._peopled(typed))

    def _peopled(self, document: Document) -> Document:
        """With names for some pronouns, and places and dates added, in sentences of every kind."""
        taken = {at for span in document.spans for at in range(span.start, span.end)}
        places = [
            Span(*found.span(), str(found.lastgroup))
            for found in _OPENINGS.finditer(document.text)
            if self.random.random() < _CHANCES[str(found.lastgroup)] and found.start() not in taken
        ]
        marked = sorted(document.spans + places, key=lambda span: span.start)
        text, spans, done = "", [], 0
        for span in marked:
            text += document.text[done : span.start]
            piece, done = document.text[span.start : span.end], span.end
            made = Document("", piece, [Span(0, len(piece), span.label)])
            if span.label in _CHANCES:
                made = self._filled(self._chosen(_INSERTS[span.label]).replace("_", piece))
            spans += [Span(x.start + len(text), x.end + len(text), x.label) for x in made.spans]
            text += made.text
        return Document(document.id, text + document.text[done:], spans)

    def _misspelt(self, found: re.Match[str]) -> str:
        """A word that no list has, as typing and new products make them."""
        word, at = found[0], self.random.randrange(1, len(found[0]) - 1)
        letter = self.random.choice(("", word[at] * 2, *"aeionrtl"))
        return word[:at] + (letter.upper() if word.isupper() else letter) + word[at + 1 :]

    def _like(self, label: str, phrase: str) -> str:
        invent, words = self.invent, re.findall(r"\w+", phrase.lower())
        groups = {cues().get(word) for word in words}
        numbered = any(map(str.isdigit, phrase))
        match label:
            case "name":
                return self._name_like(phrase)
            case "place" if numbered:
                return invent.address() if len(words) > 2 else phrase
            case "place" if self.random.random() < 0.3:
                return self.random.choice(self.mentions[label])
            case "place":
                institution = groups & {"facility", "institutional", "home"}
                makers = (invent.hospital,) * 4 + (invent.organisation,)
                return self.random.choice(makers)() if institution else invent.town()
            case "date" if numbered and len(words) > 2:
                return invent.date()
            case "date" if groups == {"month"}:
                return invent.lone()
            case "date" if re.fullmatch(r"\d\d?/\d\d?", phrase):
                return invent.short()
            case "phone" if len(phrase) > 7:
                return invent.phone()
            case "age" | "id":
                return str(getattr(invent, label)())
        return phrase

    def _name_like(self, name: str) -> str:
        """Word by word, so that initials, capitals and order stay."""

        def swap(found: re.Match[str]) -> str:
            word = found[0]
            if len(word) == 1 or (len(word) <= 3 and not word.istitle()):
                made = "".join(self.invent.letter() for _ in word)
            else:
                made = self.random.choice((self.invent.given, self.invent.surname))()
            return made.upper() if word.isupper() else made.lower() if word.islower() else made

        return re.sub(r"[^\W\d_]+", swap, name)

    def retyped(self, document: Document) -> Document:
        """Now and then in capitals, without them, hard-wrapped, on one line or tokenised."""
        roll = self.random.random()
        if roll < 0.2:
            case = str.upper if roll < 0.1 else str.lower
            return rewritten(document, lambda _, phrase: case(phrase), case)
        if roll < 0.24:
            return spaced(document)
        if roll < 0.28:
            return rewritten(document, lambda span, x: x.upper() if span.label == "name" else x)
        if roll < 0.36:
            return Document(document.id, document.text.replace("\n", " "), document.spans)
        if roll < 0.44:
            return Document(document.id, _wrapped(document.text), document.spans)
        return document


def _wrapped(text: str) -> str:
    """As long as it was: only spaces become line ends."""
    return re.sub(r"(?=[^\n]{73})([^\n]{40,72}) ", "\\1\n", text)
