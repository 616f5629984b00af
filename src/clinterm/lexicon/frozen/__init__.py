"""The feature lexicon: the medical names that trained models read as features. It is frozen.

Every stored model's weights were learnt against exactly these names and types, so any change here,
in data/feature_lexicon, or in the pinned packages that it is compiled from, makes those models
refuse to load (see `tagging.fingerprints`). New names belong in the built-in lexicon.
"""
