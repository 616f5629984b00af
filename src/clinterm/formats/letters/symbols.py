"""The signs that clinicians insert from the Symbol and Wingdings fonts, which are not Unicode."""

_FONTS = {
    "Symbol": str.maketrans("abgdmD\xb3\xa3\xb4\xb7\xac\xad\xae\xaf", "αβγδµΔ≥≤×•←↑→↓"),
    "Wingdings": str.maketrans("\xfc\xfb\xfe\xfd\xa8o\xe0\xe1\xe2\xa7", "✓✗☒☒☐☐→↑↓▪"),
}


def symbols(font: str, codes: bytes) -> str:
    return codes.decode("latin-1").translate(_FONTS.get(font, {}))
