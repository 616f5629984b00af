"""Training text with invented identifiers: filled frames, and letters with theirs swapped."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

from clinterm.base.files import listed
from clinterm.privacy.masking import mask
from clinterm.privacy.words import cues
from clinterm.text.document import CONCEPTS, Document, Span
from training.augmentation import rewritten, spaced
from training.identifier_values import LISTS, Inventor, lists

_SLOTS = {
    "name": "given surname homonym little letter initials dotted full listed family",
    "place": "town locality street house state hospital acronym organisation postcode address"
    " district eircode landmark body premises plot highway",
    "date": "date birth short brief dayfirst month lone holiday ordinal",
    "age": "age birthday decade",
    "phone": "phone extension",
    "web": "url email",
    "id": "id login",
}
_LABEL_OF = {slot: label for label, slots in _SLOTS.items() for slot in slots.split()}
_CAPITALISED, _LONG_WORD = re.compile(r"\b[A-Z][A-Za-z]{2,}"), re.compile(r"[A-Za-z]{5,}")
_OPENINGS = re.compile(
    r"\b(?P<person>[Ss]he|[Hh]e|him|[Tt]he patient)\b(?!')"
    r"|\b(?P<owner>[Hh]is|Her|[Tt]he patient's)(?= [a-z])"
    r"|(?<=[a-z]{3})(?P<pause>[.,]| and| but)(?=\s)"
)
_CHANCES = {"person": 0.08, "owner": 0.08, "pause": 0.025}
_INSERTS = {
    "person": "<{given}|{given}|{given}|{full}|{title} {surname}|{homonym}|{surname}>",
    "owner": "<{given}|{given}|{given}|{homonym}|{surname}|{title} {surname}><'s|'s|’s>",
    "pause": " <in {town}|from {town}|near {town}|at {hospital}|at {organisation}|with {given}"
    "|at the {hospital}|at {house}|on {street}"
    "|for {full}|in {full}|by {given}|on {date}|on {short}|on {ordinal}|in {lone}"
    "|at {holiday}|since {holiday}>_",
}
_WORD = re.compile(r"[^\W\d_]+")
_CHOICE = re.compile(r"<([^<>]*)>")


class Augmenter:
    """`mentions` has phrases for each of problem, test, treatment and place, and harmless words."""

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
                piece = self._slot(piece)
                if not text or text[-1] == "\n":
                    piece = piece if label else piece[0].upper() + piece[1:]
                spans += [Span(len(text), len(text) + len(piece), label)] if label else []
            text += piece
        return Document("frames", text, spans)

    def _slot(self, name: str) -> str:
        if name.lower() == "word":
            word = self.random.choice(self.mentions["word"])
            return word.title() if name.istitle() else word
        if name.lower() == "anatomy":
            part = self.random.choice(lists("harmless")["anatomy"])
            return part.capitalize() if name.istitle() else part
        return self._mention(name) if name in CONCEPTS else str(getattr(self.invent, name)())

    def _mention(self, label: str) -> str:
        if label == "treatment" and self.random.random() < 0.15:
            return self.invent.brand()
        roll = self.random.random()
        if roll < 0.4:
            return self.random.choice(lists("harmless")[label])
        return self.random.choice(self.mentions[label if roll < 0.8 else f"listed {label}"])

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
                makers = (invent.hospital,) * 4 + (invent.organisation,) * 2
                return self.random.choice(makers)() if institution else invent.town()
            case "date" if numbered and len(words) > 2:
                return invent.date()
            case "date" if not numbered and "holiday" in groups:
                return invent.holiday()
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
        """As people and record systems change a text: its capitals, its lines and its spaces."""
        roll = self.random.random()
        if roll < 0.08:
            document = spaced(document) if roll < 0.03 else self._starred(document)
        elif roll < 0.16:
            flat = document.text.replace("\n", " ")
            document = Document(document.id, flat, document.spans)
        elif roll < 0.24:
            document = Document(document.id, _wrapped(document.text), document.spans)
        roll = self.random.random()
        if roll < 0.38:
            return in_case(document, str.upper if roll < 0.13 else str.lower)
        if roll < 0.46:
            case = str.upper if roll < 0.42 else str.lower
            return rewritten(document, lambda s, x: x if s.label in CONCEPTS else case(x))
        if roll < 0.54:
            return rewritten(
                document, lambda s, x: self._titled(x) if s.label in CONCEPTS else x, self._titled
            )
        return document

    def _titled(self, text: str) -> str:
        """With capitals where templates and hasty typists put them."""
        share = self.random.choice((0.0, 0.1, 0.1, 0.9))

        def titled(found: re.Match[str]) -> str:
            word = found[0]
            chosen = len(word) > 3 and word.islower() and self.random.random() < share
            return word.title() if chosen else word

        return _WORD.sub(titled, text)

    def _starred(self, document: Document) -> Document:
        """As another de-identifier leaves it: most identifiers masked, and some harmless words."""

        def star(found: re.Match[str]) -> str:
            return mask(found[0]) if self.random.random() < 0.04 else found[0]

        made = rewritten(
            document,
            lambda s, x: x if s.label in CONCEPTS or self.random.random() < 0.2 else mask(x),
            lambda text: _WORD.sub(star, text),
        )
        made.spans = [x for x in made.spans if "*" not in made.text[x.start : x.end]]
        return made


def in_case(document: Document, case: Callable[[str], str]) -> Document:
    return rewritten(document, lambda _, phrase: case(phrase), case)


def _wrapped(text: str) -> str:
    """As long as it was: only spaces become line ends."""
    return re.sub(r"(?=[^\n]{73})([^\n]{40,72}) ", "\\1\n", text)
