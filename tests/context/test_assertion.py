import pytest


@pytest.mark.parametrize(
    "marked",
    [
        "The aspirate is negative for {malaria=absent}.",
        "Her sample tested negative for {chlamydia=absent} and positive for {gonorrhoea=present}.",
        "{Vertigo=absent}: No\n{Tinnitus=present}: yes\n{Otorrhoea=absent}:none",
        "{Vertigo=absent}: No\r\n{Tinnitus=present}: yes\r\n{Otorrhoea=absent}:none",
        "{Vertigo=absent}\tNo\n{Tinnitus=present}\tYes",
        "{Vertigo=absent}? No. {Tinnitus=present}? Yes.",
        "{Fits=absent}? No {Faints=present}? Yes",
        "{Gout=absent} ........ NO\n{Asthma=present} ...... YES",
        "{Eczema=present} with no {weeping=absent} or {crusting=absent}.",
        "He has not played golf since his {heart attack=present}.",
        "She has not been able to sleep because of {the itching=present}.",
        "No change in his {psoriasis=present}.",
        "No improvement in {her tremor=present}.",
        "No {change in vision=absent}.",
        "No {flashes=absent}, but she does have {floaters=present}.",
        "He denies {chills=absent}, {sweats=absent},\n{weight loss=absent} or {malaise=absent}.",
        "She doesn't have {any double vision=absent}.",
        "Denies:\n- {nausea=absent}\n- {bloating=absent}\n\nShe has {heartburn=present}.",
        "-no {rigors=absent}\n-{loin pain=present}\n  \nImpression",
        "{Apyrexial=absent}. Abdomen soft, non{tender=absent}.",
        "{Meningitis=absent} was ruled out.",
        "{The rash=absent} has resolved.",
        "{The rash=present} has not resolved.",
        "{Non-small cell lung cancer=present} and {Gram-negative sepsis=present}.",
        "{Chest x-ray@test=present} was negative.",
        "NO {HEADACHE=absent} OR {NECK STIFFNESS=absent}.",
        "She has not been on {steroids@treatment=absent}.",
        "We stopped {his omeprazole@treatment=absent}.",
    ],
)
def test_negation(check, marked):
    check(marked, "assertion")


@pytest.mark.parametrize(
    "marked",
    [
        "The scan does not exclude {an abscess=possible}.",
        "The scan does not exclude an {abscess=possible}.",
        "{Appendicitis=possible} cannot be ruled out.",
        "{Ultrasound@test=present} to exclude a {thrombosis=possible}.",
        "{Headache=present}, ?{migraine=possible}",
        "This is probably {gout=possible}.",
        "The appearances are suspicious for {melanoma=possible}.",
        "{Ondansetron@treatment=present} prn {nausea=hypothetical}.",
        "Risks include {bleeding=hypothetical} and {scarring=hypothetical}.",
        "Come back if there is {swelling=hypothetical}.",
        "If she develops {a fever=hypothetical} she should ring us.",
        "Seek help if:\n- {vomiting=hypothetical}\n- {drowsiness=hypothetical}",
        "It can also cause {drowsiness=hypothetical}.",
    ],
)
def test_doubt_and_the_future(check, marked):
    check(marked, "assertion")


@pytest.mark.parametrize(
    "marked",
    [
        "His father had {emphysema=family}. He has {asthma=present}.",
        "Her aunt has {Addison's disease=family} and {coeliac disease=family}.",
        "There is no family history of {epilepsy=family}.",
        "His mother reports that he has {earache=present}.",
        "She came with her son because of {a cough=present}.",
        "FAMILY HISTORY:\n{Diabetes=family}.\n{Stroke=family}.\n\nPLAN: Treat {the gout=present}.",
        "Family history: nil\n{Dry eyes=present} are her main trouble.",
        "Allergies: {codeine@treatment=absent}",
        "Allergies: {codeine@entity=absent}",
        "Allergies: {codeine=absent}",
        "Allergies: {latex@drug=absent}\nI have started {timolol@drug=present}.",
        "Allergies: {latex@drug=absent}. She takes {ramipril@drug=present}.",
        "ALLERGIES:\n1. {Codeine@drug=absent}\n2. {Iodine@drug=absent}\n\n{Senna@drug=present}",
    ],
)
def test_other_people_and_sections(check, marked):
    check(marked, "assertion")


@pytest.mark.parametrize(
    "marked",
    [
        "There is no evidence\nof {relapse=no_evidence_of}. She has {gout=None}.",
        "{Sepsis=ruled_out} was ruled out.",
        "Allergies:\n- {codeine@drug=Allergies}",
    ],
)
def test_the_cue_is_kept(check, marked):
    check(marked, "cue")


@pytest.mark.parametrize(
    "marked",
    [
        "She denies any trouble with {palpitations=absent}.",
        "He has had no problems with {dizziness=absent} or {falls=absent}.",
        "Denies issues with {swallowing pain=absent}.",
        "She has had no problems with her {asthma=present}.",
        "I don't think that she has {appendicitis=absent}.",
        "We do not feel this represents {a stroke=absent}.",
        "I do not believe this is {cellulitis=absent}.",
        "Pt deines {headache=absent}.",
        "He dneied {nausea=absent}.",
        "Abdomen soft, withuot {guarding=absent}.",
        "Denise has {eczema=present}.",
        "{Glaucoma=absent}: not asked",
        "{Falls=absent} - not assessed",
        "{Seizures=absent}? Unknown",
    ],
)
def test_other_ways_to_deny(check, marked):
    check(marked, "assertion")


@pytest.mark.parametrize(
    "marked",
    [
        "Ever since his wife died of {a stroke=family} he has had {panic attacks=present}.",
        "After her son was diagnosed with {leukaemia=family}, she developed {migraine=present}.",
        "He nurses his mother, who has {MS=family}, and has developed {back pain=present}.",
        "Her father has {emphysema=family}, so she has had {anxiety=present}.",
    ],
)
def test_whose_problem_it_is(check, marked):
    check(marked, "assertion")


@pytest.mark.parametrize(
    "marked",
    [
        "Family history: {gout=father} (father), {asthma=sister} (sister)",
        "FH: mother had {glaucoma=mother}, brother has {diabetes=brother}.",
        "Family history of {stroke=aunt} in her aunt and {angina=uncle} in her uncle.",
        "Family history of {stroke=Family_history}.",
    ],
)
def test_the_cue_names_the_relative(check, marked):
    check(marked, "cue")
