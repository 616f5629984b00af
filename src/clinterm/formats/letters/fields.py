"""Word's fields whose look is not stored as text: symbols, check boxes and drop-down lists."""

import re
from dataclasses import dataclass, field

from clinterm.formats.letters.symbols import in_font

NOT_CHOSEN = 25  # the choice that stands for a form field's default
_SYMBOL = re.compile(r"\s*SYMBOL\s+(0x[0-9A-F]{1,4}|\d{1,5})", re.IGNORECASE)
_FONT = re.compile(r'\\f\s*(?:"([^"]*)"|(\w+))')


def check_box(ticked: object) -> str:
    return "☒" if ticked else "☐"


@dataclass
class Field:
    instruction: list[str] = field(default_factory=list)  # in pieces, as it was read
    font: str = ""  # of the instruction
    entries: list[str] = field(default_factory=list)  # of a drop-down list
    choice: int = NOT_CHOSEN
    default: int = 0

    def shown(self) -> str | None:
        """None for any other field, whose result follows it as ordinary text."""
        instruction = "".join(self.instruction)
        choice = self.default if self.choice == NOT_CHOSEN else self.choice
        if symbol := _SYMBOL.match(instruction):
            code = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
            font = _FONT.search(instruction)
            return in_font((font[1] or font[2] or "") if font else self.font, chr(code))
        if instruction.lstrip().startswith("FORMCHECKBOX"):
            return check_box(choice)
        return "".join(self.entries[choice : choice + 1]) if self.entries else None
