"""The scripts of MLT 2019, and how the paper on unseen scripts divides them."""

from enum import StrEnum

SEEN = ("Arabic", "Bangla", "Japanese", "Latin")
UNSEEN = ("Chinese", "Hindi", "Korean")
SCRIPTS = tuple(sorted(SEEN + UNSEEN))
BY_LINE = ("Chinese", "Japanese")  # the others are labelled word by word
NO_SCRIPT = ("Mixed", "None", "Symbols")  # MLT's other labels


class Method(StrEnum):
    """What stands for a script that the identifier never trained on."""

    EXAMPLES = "examples"  # the mean feature of rendered words or of crops
    WORD2VEC = "word2vec"  # the vector of its name, as in the paper
