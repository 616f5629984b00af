import pytest


@pytest.mark.parametrize(
    "marked",
    [
        "{A left cataract=left} and {right ptosis=right}. {Diabetes=None}.",
        "Dense left {cataract=left}, and {gout=None}.",
        "{Swelling=right} of the right ankle.",
        "{Drusen=both} in both eyes. {Crackles=both} bilaterally.",
        "{Weakness of the left arm and right leg=both}.",
        "{Cataract=right} OD, {pseudophakia=left} OS, {drusen=both} OU.",
        "RE {cataract=right}. LE {pterygium=left}.",
        "Right eye: {dry AMD=right}, {cataract=right}\nLeft eye: {naevus=left}",
        "{IOP@test=both} R 14 L 18",
        "Left eye:\n- {cataract=left}\n- {drusen=left}\n\nShe has {asthma=None}.",
        "L {knee pain=left}",
        "{Ramipril@drug=None} 5 mg OD for her eye.",
        "{Ramipril@drug=None} OD.",
        "LE {edema=None}.",
        "RE: Ann Low, {glaucoma=None}",
        "The {rash=None} was left untreated. Give 2 L {saline@drug=None}.",
        "{Pterygium=right}, right eye.",
        "1. {Osteoarthritis=left}, left hip\n2. {Diabetes=None}",
        "{Keratoconus=both}, both eyes; {chalazion=left}, left upper lid.",
        "{Timolol@drug=both} 0.5% OU. {Amlodipine@drug=None} 5 mg od.",
        "\tRight\tLeft\nLens\tclear\t{cataract=left}\nMacula\t{drusen=right}\tflat",
        "RIGHT EYE\n{Corneal scar=right}\n\nLEFT EYE\n{Ptosis=left}",
        "On 2 L {nasal oxygen@drug=None}.",
        "She has {a cough=None}. The left lung is clear.",
    ],
)
def test_laterality(check, marked):
    check(marked, "laterality")


@pytest.mark.parametrize(
    "marked",
    [
        "She has a history of {asthma=True} and {gout=True}, and now has {a cough=False}.",
        "History of {epilepsy=True}, currently on {lamotrigine@drug=False}.",
        "A three-day history of {fever=False}.",
        "3/7 hx of {headache=False}.",
        "Status post {appendectomy=True}. {A stroke=True} in 2011. {Measles=True} as a child.",
        "PMH: {epilepsy=True}\nPlan: {MRI=False}",
        "A 60-year-old with {angina=False}, worse in the past week.",
        "{Previous myocardial infarction=True}.",
    ],
)
def test_past_history(check, marked):
    check(marked, "historical")
