"""What OMOP and FHIR call each code system, by the prefix that its codes have in a lexicon."""

SNOMED = "http://snomed.info/sct"

# Prefixes, OMOP's vocabulary id and FHIR's system. The order is that in which OMOP tries a
# mention's codes: first the vocabularies whose concepts are standard themselves.
_SYSTEMS = (
    ("SNOMEDCT SNOMED SCTID", "SNOMED", SNOMED),
    ("RXNORM RXCUI", "RxNorm", "http://www.nlm.nih.gov/research/umls/rxnorm"),
    ("LOINC", "LOINC", "http://loinc.org"),
    ("ICD10CM", "ICD10CM", "http://hl7.org/fhir/sid/icd-10-cm"),
    ("ICD10", "ICD10", "http://hl7.org/fhir/sid/icd-10"),
    ("ICD10PCS", "ICD10PCS", "http://www.cms.gov/Medicare/Coding/ICD10"),
    ("ICD9PROC", "ICD9Proc", "http://hl7.org/fhir/sid/icd-9-cm"),
    ("MESH MSH", "MeSH", "http://id.nlm.nih.gov/mesh"),
    ("HP", "HPO", "http://human-phenotype-ontology.org"),
    ("UMLS", None, "http://www.nlm.nih.gov/research/umls"),
)
OMOP_VOCABULARIES = {x: omop for prefixes, omop, _ in _SYSTEMS if omop for x in prefixes.split()}
FHIR_SYSTEMS = {x: fhir for prefixes, _, fhir in _SYSTEMS for x in prefixes.split()}
