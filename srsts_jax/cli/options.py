"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Any

from click import Choice, argument, option


def choice(name: str, kind: type[StrEnum], default: StrEnum | None, help: str) -> Any:
    """An option whose value is a member of `kind`."""
    return option(
        name,
        type=Choice([*map(str, kind)]),
        default=default and str(default),
        callback=lambda context, parameter, value: value and kind(value),
        help=help,
    )


def path(name: str, metavar: str, help: str, required: bool = False) -> Any:
    return option(name, type=Path, metavar=metavar, required=required, help=help)


def settings(help: str) -> Any:
    return option(
        "--set", "settings", metavar="KEY=VALUE", multiple=True, help=f"{help} May be repeated."
    )


PATHS = argument("paths", metavar="PATH...", type=Path, nargs=-1, required=True)
DATA = option("--data", metavar="PATH", required=True, help="The annotated photos.")
DRAW = path("--draw", "DIR", "Save each image here with its words drawn on it.")
JSON = option("--json", "as_json", is_flag=True, help="Print the whole result as one JSON object.")
OUT = path("--out", "FILE", "Write JSON Lines here.")
WEIGHTS = path("--weights", "FILE", "A weights file, in place of the shipped one.")
