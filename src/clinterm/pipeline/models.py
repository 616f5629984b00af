"""`load_model`: a tagger by its path or its name."""

from clinterm.pipeline.options import Pathlike
from clinterm.tagging import storage
from clinterm.tagging.attributes import BUILTIN
from clinterm.tagging.model import Tagger


def load_model(model: Pathlike | Tagger = BUILTIN) -> Tagger:
    """A stored model, or with "builtin" the tagger of problems, tests and treatments.

    Args:
        model: The path of a file that `train` wrote, or "builtin".
    """
    if isinstance(model, Tagger):
        return model
    return storage.builtin("concepts") if str(model) == BUILTIN else storage.load(model)
