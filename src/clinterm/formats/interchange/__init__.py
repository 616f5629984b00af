"""Notes as record systems exchange them: HL7 v2, FHIR and CDA."""
