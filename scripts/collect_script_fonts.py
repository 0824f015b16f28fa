"""Links the fonts behind the shipped script weights into one folder.

Install the packages in fonts_scripts_debian.txt with apt, and those in fonts_scripts_npm.txt, each
prefixed with `@fontsource/`, with npm. Then:

    python scripts/collect_script_fonts.py OUT /usr/share/fonts node_modules/@fontsource

OUT/train gets those that have letters beyond Latin, Greek and Cyrillic. One family in four goes to
OUT/held_out instead, for checks on fonts that neither training nor a class vector has met.
"""

import logging
import re
import sys
import zlib
from pathlib import Path

from fontTools.ttLib import TTFont, TTLibError

from srsts_jax.data.synth.fonts import font_files

UNWANTED = re.compile(r"(?i:thin|(extra|ultra)light)|-[12]00-|\.woff2$|UI-|^unifont|^Free")
BLOCKS = (range(0x530, 0x1800), range(0x3040, 0xD7A4))


def has_other_letters(path: Path) -> bool:
    try:
        codes = TTFont(path, fontNumber=0, lazy=True).getBestCmap() or {}
    except TTLibError:
        return False
    return sum(code in block for block in BLOCKS for code in codes) > 25


def main(out: Path, *folders: Path) -> None:
    logging.disable(logging.ERROR)
    for path in (path for folder in folders for path in font_files(folder)):
        if not UNWANTED.search(path.name) and has_other_letters(path):
            family = re.split(r"[-_]", path.stem)[0]
            held_out = zlib.crc32(family.encode()) % 4 == 0 and not family.startswith("Noto")
            link = out / ("held_out" if held_out else "train") / path.name
            link.parent.mkdir(parents=True, exist_ok=True)
            if not link.exists():
                link.symlink_to(path.absolute())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
