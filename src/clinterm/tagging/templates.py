"""The features that training uses, by group.

A model stores its own templates, so these can change without breaking stored models.
"""

from collections.abc import Collection, Iterable

from clinterm.sequence.template import parts

GROUPS = (
    "words affixes shapes speech section dictionary classes pairs frequency abbreviations layout"
).split()


def _at(names: str, offsets: Iterable[int]) -> list[str]:
    return [f"{name}@{offset}" for offset in offsets for name in names.split()]


def templates(
    window: tuple[int, int],
    without: Collection[str],
    lexicons: Collection[str],
    classes: Collection[str],
) -> list[str]:
    """`window` is how many tokens to the left and right a token may see."""
    wide, near, here = range(-window[0], window[1] + 1), (-1, 0, 1), (0,)
    groups = {
        "words": [*_at("word", wide), *_at("cased folded", here)],
        "affixes": [
            *_at("prefix2 prefix4 prefix5 suffix1 suffix2 suffix4 suffix5 letters", here),
            *_at("prefix3 suffix3", near),
        ],
        "shapes": [*_at("shape", wide), *_at("outline", near), "shape@-1 shape@0 shape@1"],
        "speech": [
            *_at("speech", near),
            "speech@-2 speech@-1 speech@0",
            "speech@-1 speech@0 speech@1",
            "speech@0 speech@1 speech@2",
        ],
        "section": ["section@0 shape@0"],
        "dictionary": [
            template
            for name in lexicons
            for template in (
                f"marks:{name}@0",
                *_at(f"longest:{name} profile:{name}", near),
                f"longest:{name}@0 shape@0",
                f"longest:{name}@1 speech@0",
            )
        ],
        "classes": [
            template
            for name in classes
            for template in (
                *_at(f"class0:{name} class1:{name}", wide),
                *_at(f"class2:{name}", near),
            )
        ],
        "pairs": ["word@-1 word@0", "word@0 word@1", "word@-2 word@-1", "word@1 word@2"],
        "frequency": _at("frequency", near),
        "abbreviations": ["long@0", "defined@0", *(f"defined:{name}@0" for name in lexicons)],
        "layout": ["layout@0 shape@0"],
    }
    return [
        template
        for group, members in groups.items()
        for template in members
        if group not in without
        and all(offset in wide for _, offset in parts(template))
        and not any(name == "speech" for name, _ in parts(template) if "speech" in without)
    ]
