"""What a mention means for the patient: its assertion, section, side and time; abbreviations."""
