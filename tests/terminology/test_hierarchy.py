"""The terminology's files hold together, and so does the long tail beneath them."""

import re
from collections import Counter, defaultdict
from graphlib import TopologicalSorter

import pytest

from clinterm.terminology.compiling import senses_of
from clinterm.terminology.core import core, stored
from clinterm.terminology.files import written
from clinterm.terminology.words import lists

ROOTS = {"clinical problem": "problem", "clinical test": "test", "treatment": "treatment"}


@pytest.fixture(scope="module")
def concepts():
    return written()


def test_names_are_unique_and_all_that_is_named_exists(concepts):
    names = Counter(each.name for each in concepts)
    assert [name for name, count in names.items() if count > 1] == []
    named = {name for each in concepts for name in (*each.parents, *each.implies)}
    named |= lists().sought | lists().vague | lists().weak | {name for name, _ in lists().oblique}
    assert sorted(named - set(names)) == []


def test_there_is_no_cycle_and_every_concept_is_beneath_its_labels_root():
    everything = {x.name: x for x in map(stored().at, stored().numbers.values())}
    assert len(everything) > 2 * stored().size
    roots = {}
    for name in TopologicalSorter({n: x.parents for n, x in everything.items()}).static_order():
        above = {root for parent in everything[name].parents for root in roots[parent]}
        roots[name] = above or {name}
    labels = {name: {ROOTS.get(root) for root in found} for name, found in roots.items()}
    assert [name for name, each in everything.items() if labels[name] != {each.label}] == []


def test_no_name_has_two_senses_that_need_no_cue(concepts):
    senses = defaultdict(set)
    for _, sense in (each for concept in concepts for each in senses_of(concept)):
        if not sense.cues:
            is_acronym = sense.text[1:] != sense.text[1:].lower()
            senses[sense.text if is_acronym else sense.spelt, sense.label].add(sense.concept)
    assert [(name, *found) for (name, _), found in senses.items() if len(found) > 1] == []


def test_the_long_tail_changes_no_parent_of_the_core(concepts):
    assert [x.name for x in concepts if core().parents(x.name) != x.parents] == []
    assert {"glaucoma suspect", "ocular hypertension"} <= core().within_code("ICD10CM:H40.0")
    assert not core().is_a("glaucoma suspect", "glaucoma")


def test_every_concept_has_a_code_and_codes_are_standard():
    shape = re.compile(r"(ICD10CM|ICD10PCS|ICD9\w*|HP|MESH|LOINC|RXNORM|SNOMED|DRUGBANK):[\w.-]+")
    assert [x.name for x in core() if not x.code or not all(map(shape.fullmatch, x.codes))] == []
    own = Counter(x.code for x in core() if x.code.startswith("CLINTERM:"))
    assert [code for code, count in own.items() if count > 1] == []


def test_a_broader_code_is_no_equivalent_but_still_classifies(concepts):
    concept = next(x for x in concepts if x.broader_codes and x.label == "problem")
    code = concept.broader_codes[0]
    assert code in core().get(concept.name).codes
    assert concept.name not in [each.name for each in core().with_code(code)]
    assert concept.name in core().within_code(code)
