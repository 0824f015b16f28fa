"""When a prediction's text is right, by the rules of the ICDAR robust-reading scripts."""

import re

_MARKS = "!?.:,*\"()·[]/'"
_MARKS_TO_SPACES = str.maketrans(_MARKS, " " * len(_MARKS))
_DICTIONARY_WORD = re.compile(
    r"[-a-zA-Z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u01bf\u01c4-\u027f\u0386-\u03ff]{3,}"
)


def same_end_to_end(truth: str, predicted: str) -> bool:
    """Case aside; the truth may lose one punctuation mark from each end."""
    truth = truth.upper()
    starts = (0, 1) if truth.startswith(tuple(_MARKS)) else (0,)
    stops = (None, -1) if truth.endswith(tuple(_MARKS)) else (None,)
    return any(truth[start:stop] == predicted.upper() for start in starts for stop in stops)


def spotting_form(truth: str) -> str | None:
    """What word spotting asks for, or None if it does not score this text."""
    cleaned = re.sub(r"'[sS]$", "", truth).strip("-").translate(_MARKS_TO_SPACES).strip()
    return cleaned if _DICTIONARY_WORD.fullmatch(cleaned) else None
