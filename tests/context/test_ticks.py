import pytest


@pytest.mark.parametrize(
    "marked",
    [
        "{Epilepsy=absent} Yes [ ] No [X]\n{Angina=present} Yes [X] No [ ]",
        "{Anaemia=present}: ☒ Yes ☐ No   {Gout=absent}: ☐ Yes ☒ No",
        "{Jaundice=absent}?  No (x)  Yes ( )",
        "{Stroke=absent}  Yes [ ] No [ ]",
        "{Eczema=absent} [ ]  {Migraine=present} [x]  {Gout=absent} [ ]",
        "☐ {Hepatitis=absent}   ☑ {Arthritis=present}   ☐ {Cancer=absent}",
        "Tick any that apply: [x] {cough=present} [ ] {wheeze=absent} [X] {fatigue=present}",
        "[x] No {chest pain=absent}",
        "Allergies:\n[x] {Penicillin@drug=absent}",
    ],
)
def test_boxes(check, marked):
    check(marked, "assertion")


@pytest.mark.parametrize(
    "marked",
    [
        "(-) {chills=absent} (+) {sore throat=present} (-) {rash=absent}",
        "{Nausea=present} (+), {vomiting=absent} (-), {bloating=present} (+)",
        "Eyes: (+) {itching=present}, {redness=present} (-) {discharge=absent}, {pain=absent}",
        "{Rapid strep@test=present} (-)",
    ],
)
def test_signs(check, marked):
    check(marked, "assertion")


@pytest.mark.parametrize(
    "marked",
    [
        "Condition\tYes\tNo\n{Asthma=present}\tX\t\n{Epilepsy=absent}\t\tX",
        "            No    Yes\n{Angina=absent}      X\n{Gout=present}              X",
        "| Illness | Yes | No |\n| {Stroke=absent} | | x |\n| {Anaemia=present} | x | |",
        "\tYes\tNo\n{Asthma=present}\t☒\t☐\n{Gout=absent}\t☐\t☒\n\nShe has {eczema=present}.",
        "Item\tYes\tNo\n{Asthma=absent}\n{Gout=present}\t✓\n{Eczema=present} is her main trouble.",
    ],
)
def test_columns(check, marked):
    check(marked, "assertion")
