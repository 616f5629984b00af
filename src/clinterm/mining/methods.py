"""The methods' names and rankers. This module is light, so that `--help` can use it."""

PAPER_WEIGHTS = {"prefixspan": 0.9284, "cvalue": 0.0028, "textrank": 0.0688}  # its Table 9
GENERAL_RANKERS = (*PAPER_WEIGHTS, "specificity", "wholeness", "termhood")
MEDICAL_RANKERS = (*GENERAL_RANKERS, "tagger", "lexicon")

ENSEMBLES = ("ensemble", "paper")
METHODS = (
    *ENSEMBLES,
    "prefixspan",
    "cvalue",
    "ncvalue",
    "textrank",
    "tscore",
    "mi",
    "loglik",
    "chi2",
)
LONGEST_ALLOWED = 12  # words in a term
