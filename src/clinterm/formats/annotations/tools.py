"""The exports of doccano, Label Studio, Prodigy and MedCATtrainer, as rows with `spans`.

What a tool marks as rejected is left out. That, and whatever is not understood, is counted.
"""

import json
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from clinterm.base.messages import log
from clinterm.formats.annotations.spans import UNNAMED, assertion_of
from clinterm.formats.files import suffix_of
from clinterm.formats.records import Numbered, Record

Counts = Counter[str]

_SPAN_KEYS = ("label", "labels", "entities", "annotations")
_OTHER_ANNOTATIONS = ("relations", "predictions", "ents", "ner_tags", "denotations", "cats")
_STARTS = ("start", "start_offset", "begin", "startOffset")
_SPANS_IN_A_CELL = ('[{"start"', '[{"end"', '[{"text"')
_NOT_UNDERSTOOD = "annotations that are not spans of the text"
_MALFORMED = (TypeError, ValueError, KeyError, AttributeError, IndexError)
# The values that MedCATtrainer's usual tasks have, beside those that other formats share.
_MEANINGS = {
    "presence": {"true": "present", "false": "absent", "n/a": "hypothetical"},
    "negation": {"yes": "absent", "no": "present"},
    "subject": {"relative": "family", "family": "family", "other": "family"},
    "experiencer": {"relative": "family", "family": "family", "other": "family"},
}


def translated(rows: Iterable[Numbered], path: str) -> Iterator[Numbered]:
    left_out, is_json = Counts(), suffix_of(path) in (".json", ".jsonl", ".ndjson")
    for line, row in rows:
        if row and _is_rejected(row) and (is_json or "spans" in row):  # in Prodigy
            left_out["rows that were rejected or ignored"] += 1
            continue
        if row is None or not any(map(_may_annotate, row.values())):
            yield line, row
            continue
        try:
            records = list(_records(dict(row), left_out))
        except _MALFORMED:
            records = [row]
            left_out["rows' annotations, which are malformed"] += 1
        yield from ((line, record) for record in records)
    if counts := "; ".join(f"{count:,} {what}" for what, count in left_out.items() if count):
        log.warning("%s: left out %s.", path, counts)


def _may_annotate(value: Any) -> bool:
    if isinstance(value, str):
        return value.startswith(_SPANS_IN_A_CELL)
    return isinstance(value, list | dict)


def _records(row: Record, left_out: Counts) -> Iterator[Record]:
    if isinstance(row.get("projects"), list) and "text" not in row:  # MedCATtrainer
        for document in (each for project in row["projects"] for each in project["documents"]):
            yield from _records(dict(document), left_out)
    elif isinstance(row.get("data"), dict) and _is_task(row):
        yield from _label_studio_task(row, left_out)
    else:
        yield _with_spans(row, left_out)


def _is_task(row: Record) -> bool:
    """Whether its `data` is the note, as in Label Studio, and not a field beside the note."""
    marked = row.keys() & {"annotations", "completions", "predictions"}
    return "text" not in row and (bool(marked) or row.keys() <= {"id", "data", "meta"})


def _with_spans(row: Record, left_out: Counts) -> Record:
    if isinstance(spans := row.get("spans"), list) and spans:  # Prodigy's are like ours
        row["spans"] = [x for x in spans if not (isinstance(x, dict) and _is_rejected(x))]
        left_out["spans that were rejected"] += len(spans) - len(row["spans"])
        left_out["relations"] += len(row.get("relations") or ())
        return row
    found: list[Record] = []
    for key, value in list(row.items()):
        if isinstance(value, str) and value.startswith(_SPANS_IN_A_CELL):
            value = json.loads(value)
        if key == "spans" or not (value and isinstance(value, list | dict)):
            continue
        if isinstance(value, list) and all(_is_span(each, key) for each in value):
            found += _spans(value, row, left_out)
            del row[key]
        elif key in (*_SPAN_KEYS, *_OTHER_ANNOTATIONS) or (key != "tokens" and _has_offsets(value)):
            left_out[f"{_NOT_UNDERSTOOD}, under {key[:30]!r}"] += len(value)
    return row | {"spans": found} if found else row


def _is_rejected(record: Record) -> bool:
    answer = record.get("answer")
    return isinstance(answer, str) and answer in ("reject", "ignore")


def _has_offsets(value: Any) -> bool:
    first = value[0] if isinstance(value, list) else None
    return isinstance(first, dict) and any(isinstance(first.get(x), int) for x in _STARTS)


def _is_span(item: Any, key: str) -> bool:
    if isinstance(item, list | tuple):
        return key in _SPAN_KEYS and [*map(type, item[:3])] == [int, int, str]
    if not (
        isinstance(item, dict) and isinstance(item.get("start", item.get("start_offset")), int)
    ):
        return False
    return "labels" in item or (key in _SPAN_KEYS and ("label" in item or "cui" in item))


def _spans(items: list[Any], row: Record, left_out: Counts) -> list[Record]:
    if not isinstance(items[0], dict):  # doccano
        return [{"start": start, "end": end, "label": label} for start, end, label, *_ in items]
    if "labels" in items[0]:  # Label Studio's JSON-MIN and CSV
        return _label_studio_spans(items, row)
    if "cui" in items[0]:
        row["id"] = row.get("name") or row.get("id")
        return list(_medcat_spans(items, left_out))
    names = {"start_offset": "start", "end_offset": "end"}  # doccano, where it has relations
    return [{names.get(key, key): value for key, value in item.items()} for item in items]


def _label_studio_task(task: Record, left_out: Counts) -> Iterator[Record]:
    given = task.get("annotations") or task.get("completions") or []
    done = [each for each in given if not (each.get("was_cancelled") or each.get("skipped"))]
    if given and not done:
        left_out["tasks that were skipped"] += 1
        return
    left_out["second annotations of a task"] += len(done[1:])
    left_out["predictions"] += len(task.get("predictions") or ())
    # The one that is marked as ground truth, or else the latest.
    chosen: Record = max(
        done, key=lambda x: (bool(x.get("ground_truth")), x.get("id") or 0), default={}
    )
    regions, choices = [], {}
    for result in chosen.get("result", ()):
        value = result.get("value") or {}
        said = next(filter(None, map(assertion_of, value.get("choices", ()))), None)
        if value.get("labels") and isinstance(value.get("start"), int):
            regions.append((result.get("id"), value))
        elif said and "start" in value and result.get("id"):  # a choice that is made for a span
            choices[result["id"]] = {"assertion": said}
        else:
            left_out[_NOT_UNDERSTOOD] += 1
    row = ({"id": task["id"]} if "id" in task else {}) | task["data"]
    values = [value | choices.get(name, {}) for name, value in regions]
    yield row | {"spans": _label_studio_spans(values, row)}


def _label_studio_spans(values: list[Record], row: Record) -> list[Record]:
    """It counts as a browser does, an emoji as two. Some versions do not, which the quotes show."""
    texts = (each for each in row.values() if isinstance(each, str) and not _may_annotate(each))
    text = str(row.get("text") or max(texts, key=len, default=""))
    wide = [found.start() + n for n, found in enumerate(re.finditer("[^\0-\uffff]", text))]
    spans = []
    for value in values:
        start, end, quoted = value["start"], value["end"], value.get("text")
        if quoted and quoted not in text:
            quoted = quoted.replace("\\n", "\n")  # as it quotes a line end
        if text[start:end] != quoted:
            start, end = start - bisect_left(wide, start), end - bisect_left(wide, end)
        span = {"start": start, "end": end, "text": quoted, "assertion": value.get("assertion")}
        spans += [span | {"label": label} for label in value["labels"]]
    return spans


def _medcat_spans(items: list[Record], left_out: Counts) -> Iterator[Record]:
    """Those that MedCAT itself would train on. They have a concept's code, and no label."""
    for item in items:
        if not item.get("validated", True) or any(
            map(item.get, ("deleted", "killed", "irrelevant"))
        ):
            left_out["spans that were rejected, or never checked"] += 1
            continue
        tasks = item.get("meta_anns") or {}
        said = set()
        for task in tasks.values() if isinstance(tasks, dict) else tasks:
            name, value = str(task["name"]).lower(), str(task["value"]).lower()
            meaning = _MEANINGS.get(name, {}).get(value) or assertion_of(value)
            said.add(meaning)
            left_out["meta-annotations that are no assertion"] += not meaning and value != "patient"
        ranked = ("family", "absent", "hypothetical", "possible", "present")
        code = str(item["cui"])
        source = "UMLS:" if re.fullmatch(r"C\d{7}", code) else "SNOMEDCT:" * code.isdigit()
        yield {
            "start": item["start"],
            "end": item["end"],
            "label": item.get("label") or UNNAMED,
            "text": item.get("value"),
            "code": source + code,
            "assertion": next((each for each in ranked if each in said), None),
        }
