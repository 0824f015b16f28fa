"""The competitions' text files, with a word on each line."""

import ast
import csv
import json
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from srsts_jax.data.records import UNREADABLE, Annotation, corners

SCRIPTS = "Arabic|Bangla|Chinese|Hindi|Japanese|Korean|Latin|Mixed|None|Symbols"
_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?"
_FIELD = re.compile(rf"\s*{_NUMBER}\s*")
_QUOTED = re.compile(r'"[^"]*"')
_QUOTED_BOX = re.compile(r"\s*" + rf"({_NUMBER})[\s,]+" * 4 + r'(".*")\s*')
_OTHER_DIALECT = re.compile(rf'"?{_NUMBER}"?([;\t])|"{_NUMBER}",')
_MLT = re.compile(rf"((?:\s*{_NUMBER}\s*,){{8}})\s*({SCRIPTS})\s*,(.*)", re.IGNORECASE)
_OFFICIAL = re.compile(
    r"\s*x:\s*\[+([^\]]*)\]+,\s*y:\s*\[+([^\]]*)\]+,.*?transcriptions:\s*\[(.*)\]\s*", re.DOTALL
)


def parse_word(line: str, quad: bool, has_text: bool = True) -> Annotation:
    """The coordinates are the numbers that open the line, in pairs, short of its last field.

    With `quad` there are eight, so that a text may open with numbers and commas; only twelve or
    more are still taken for a polygon.
    """
    fields = line.split(",")
    count = min(_leading_numbers(fields), len(fields) - has_text) // 2 * 2
    if quad and 8 < count < 12:
        count = 8
    text = ",".join(fields[count:]).strip()
    least = 8 if quad else 2 if text == UNREADABLE else 6
    if count < least:
        wanted = f"at least {least} coordinates separated by commas" + ", then the text" * has_text
        stray = fields[_leading_numbers(fields) :][:1]
        raise ValueError(
            f"expected {wanted}" + "".join(f"; {one[:40]!r} is not one" for one in stray)
        )
    return Annotation.of(fields[:count], _unquoted(text))


def parse_truth(line: str, quad: bool) -> Annotation:
    """As `parse_word`; but truth may also be an upright box, a point, or Total-Text's own form."""
    if separator := _OTHER_DIALECT.match(line):
        line = _with_commas(line, separator[1] or ",")
    if box := _QUOTED_BOX.fullmatch(line):  # ICDAR 2013
        return Annotation.of(corners(*map(float, box.groups()[:4])), _unquoted(box[5]))
    if is_official(line):
        return _official(line)
    fields = line.split(",")
    count = min(_leading_numbers(fields), len(fields) - 1)
    text = _unquoted(",".join(fields[count:]).strip())
    if count in (2, 4) and not fields[count].strip().startswith('"'):
        _refuse_if(sum(bool(_FIELD.fullmatch(one)) for one in fields[count:]) > 1, fields, count)
    if count == 2 and text:
        return Annotation.of(fields[:2], text)
    # In a file of quadrilaterals, a short line that ends in a number is more likely cut off.
    if count == 4 and text and text != UNREADABLE and not (quad and _FIELD.fullmatch(text)):
        return Annotation.of(corners(*map(float, fields[:4])), text)
    word = parse_word(line, quad)
    left_over = count > word.polygon.size
    _refuse_if(left_over and len(word.polygon) < 4, fields, word.polygon.size)
    return word


def _with_commas(line: str, separator: str) -> str:
    """A spreadsheet's row, separated by semicolons or tabs, or with its numbers in quotes."""
    *numbers, text = next(csv.reader([line.rstrip(separator)], delimiter=separator))
    return ",".join([*numbers, json.dumps(text, ensure_ascii=False) if "," in text else text])


def _refuse_if(broken: bool, fields: list[str], coordinates: int) -> None:
    if broken:
        raise ValueError(
            f"a coordinate is missing or mistyped, or else the text is "
            f"{','.join(fields[coordinates:]).strip()!r} and needs double quotes"
        )


def without_padding(text: str) -> str:
    """A spreadsheet adds empty fields, to make every row as long as the longest."""
    rows = [line.rstrip() for line in text.split("\n") if line.strip(", \t")]
    padded = [row for row in rows if row.endswith(",")]
    even = len({_QUOTED.sub("", row).count(",") for row in rows}) == 1
    certain = any(row.endswith((",,", f"{UNREADABLE},")) for row in padded)
    # Without that, a text that ends in a comma is likelier, unless many rows do.
    strip = certain or (even and len(padded) > 2)
    return re.sub(r"(?m)[, \t]+$" if strip else r"(?m)^[, \t]+$", "", text)


def is_mlt(line: str) -> bool:
    return bool(_MLT.fullmatch(line))


def parse_mlt(line: str) -> Annotation:
    if not (match := _MLT.fullmatch(line)):
        scripts = SCRIPTS.replace("|", ", ")
        raise ValueError(f"expected 8 coordinates, a script ({scripts}), then the text")
    return replace(Annotation.of(match[1].split(",")[:8], match[3]), script=match[2].title())


def is_official(line: str) -> bool:
    """Whether a word in Total-Text's own form starts here. A long one runs on to further lines."""
    return line.lstrip().startswith("x:")


def total_text_word(x: Sequence[float], y: Sequence[float], text: str) -> Annotation:
    if len(x) != len(y):
        raise ValueError(f"{len(x)} values of x, but {len(y)} of y")
    return Annotation.of(np.column_stack([x, y]), UNREADABLE if text in ("#", "") else text)


def _official(line: str) -> Annotation:
    if not (match := _OFFICIAL.fullmatch(line)):
        raise ValueError("expected x: [[...]], y: [[...]], ornt: [...], transcriptions: [...]")
    x, y = ([float(one) for one in re.findall(r"[^\s,]+", match[axis])] for axis in (1, 2))
    try:
        text = ast.literal_eval(match[3].strip() or "''")
    except SyntaxError, ValueError:
        text = None
    if not isinstance(text, str):
        raise ValueError(f"expected one transcription in quotes, not {match[3]}")
    return total_text_word(x, y, text)


def _leading_numbers(fields: list[str]) -> int:
    return next((i for i, field in enumerate(fields) if not _FIELD.fullmatch(field)), len(fields))


def _unquoted(text: str) -> str:
    quoted = len(text) > 1 and text[0] == text[-1] == '"'
    return re.sub(r'\\(["\\])|"(")', r"\1\2", text[1:-1]) if quoted else text
