"""From a phrase or a code to the folder's concepts.

Opening the terminology takes half of a query's time, so the folder's own tables are tried first.
"""

import re
from typing import NamedTuple

from clinterm.base.errors import UsageError
from clinterm.query.folder import Folder
from clinterm.query.grammar import Term

_CODE = re.compile(r"[A-Za-z][\w.-]*:\S+")
_ABBREVIATION = 5  # letters; a document may give so short a word a meaning of its own


class Referent(NamedTuple):
    """One thing that a phrase can name."""

    name: str
    label: str


def is_code(phrase: str) -> bool:
    return bool(_CODE.fullmatch(phrase))


def senses_of(term: Term, folder: Folder) -> list[Referent]:
    """The likeliest first. Potassium is a test if it is compared, and a drug if it is current."""

    def misfit(sense: Referent) -> bool:
        if term.comparison:
            return sense.label != "test"
        return sense.label == "test" and term.status in ("current", "allergy")

    if folder.lacks("link"):  # the mentions have only their own words
        return []
    phrase, senses = term.phrase.lower(), []
    searches = [("lower(concept) = ? AND known", phrase), ("list_contains(names, ?)", phrase)]
    if len(phrase) > _ABBREVIATION:
        written = "concept IN (SELECT concept FROM wordings WHERE is_name AND text = ?)"
        searches += [("list_contains(names, ?)", phrase.removesuffix("s")), (written, phrase)]
    for condition, value in searches:
        table = folder.table(f"SELECT concept, label FROM concepts WHERE {condition}", [value])
        if senses := list(map(Referent._make, table.rows())):
            break
    if (len(senses) != 1 or misfit(senses[0])) and not is_code(phrase):
        senses = [Referent(x.name, x.label) for x in folder.linker.concepts_named(term.phrase)]
        sql = "SELECT concept, sum(mentions) FROM wordings WHERE text = ? GROUP BY concept"
        uses = dict(folder.table(sql, [phrase]).rows())  # what these letters mean by "MS"
        senses.sort(key=lambda each: (each.name.lower() != phrase, -uses.get(each.name, 0)))
    return sorted(senses, key=misfit)


def coded(code: str, folder: Folder) -> tuple[str, list[str]]:
    """What a code means, and the concepts that it counts: in ICD-10-CM, E11.3 is within E11.

    If a concept has the code, those that a coder would merely file under it are left out. Diabetic
    retinopathy is filed under E11, though the patient may have type 1 diabetes.
    """
    wanted = code.upper().replace(".", "")
    within = "starts_with(plain, $1)" if re.fullmatch(r"ICD10CM:\w{3,}", wanted) else "plain = $1"
    sql = f"""
        SELECT concept, plain = $1, NOT list_contains(broader_codes, code)
        FROM (SELECT *, upper(replace(code, '.', '')) AS plain FROM concepts, unnest(codes) c(code))
        WHERE {within} AND (plain = $1 OR NOT contains(plain, '-')) ORDER BY len(broader), concept
    """
    rows = list(folder.table(sql, [wanted]).rows())
    meant = [name for name, is_same, is_own in rows if is_same and is_own]
    if not meant and not (rows and all(is_own for *_, is_own in rows)):
        terminology = folder.linker.terminology
        meant = [each.name for each in terminology.with_code(code)]
        if not (meant or rows or terminology.within_code(code)):
            raise UsageError(f"No concept has the code {code}. Codes look like ICD10CM:E11.")
    names = [*meant, *(name for name, _, is_own in rows if is_own or not meant)]
    return meant[0] if meant else f"all that is filed under {code}", names


def worded(phrase: str, folder: Folder) -> tuple[list[str], list[str]]:
    """The wordings that hold each of the words, singular or plural; and their concepts."""
    words = re.findall(r"[^\W_]+", phrase.lower()) or ["$^"]
    stems = (word.removesuffix("s") if len(word) > 3 else word for word in words)
    patterns = [rf"(^|[^\pL\pN]){stem}(e?s)?($|[^\pL\pN])" for stem in stems]
    tests = " AND ".join(["regexp_matches(text, ?)"] * len(patterns))
    sql = f"SELECT text, concept FROM wordings WHERE {tests} ORDER BY mentions DESC, text"
    table = folder.table(sql, patterns)
    return list(dict.fromkeys(table["text"])), list(dict.fromkeys(table["concept"]))


def near(phrase: str, folder: Folder) -> list[str]:
    """The folder's concepts that have a name like the phrase, or among its words."""
    if re.fullmatch(r"[A-Za-z]\d\d(\.\w{1,4})?", phrase):
        return [f"ICD10CM:{phrase.upper()}"]
    sql = """
        SELECT concept FROM (SELECT concept, unnest(names) AS name FROM concepts)
        WHERE jaro_winkler_similarity(name, $1) >= 0.87 AND length($1) > 3
                AND length(name) * 3 > length($1) * 2
            OR length(name) > 3 AND contains(' ' || $1 || ' ', ' ' || name || ' ')
        GROUP BY concept
        ORDER BY min(damerau_levenshtein(name, $1)), concept
    """
    return folder.column(sql, phrase.lower())
