"""Gathers the fonts behind the shipped weights into one small folder.

Install the packages in fonts_debian.txt with apt, and those in fonts_npm.txt, each prefixed with
`@fontsource/`, with npm. Then:

    python scripts/collect_fonts.py OUT /usr/share/fonts node_modules/@fontsource

OUT/train gets the legible fonts, cut down to ASCII, and a list of words. One family in sixteen
goes to OUT/held_out instead, for checks on fonts that training never saw.
"""

import logging
import re
import sys
import zlib
from collections import defaultdict
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

from srsts_jax.alphabet import PRINTABLE
from srsts_jax.data.synth.fonts import font_files, likeness
from srsts_jax.data.synth.phrases import vocabulary

STYLES_A_FAMILY = 6
NOVELTY_LIKENESS = 0.55  # asked of the aenigma collection, much of which is barely text
UNWANTED = re.compile(
    r"(?i:thin|hairline|(extra|ultra)light)|-[12]00-"  # too faint
    r"|^(elle|alfa-beta|StandardSymbols|D050000L)"  # other shapes at the letters' codes
    r"|^(LinBiolinum_K|OCRB[EX]|Abecedario|flatline|Ecolier|BMEuljiro)"  # boxed, ruled or broken
    r"|^Noto"  # one design many times over
)


def families_in(folders: list[Path]) -> dict[str, list[Path]]:
    families = defaultdict(list)
    for path in (path for folder in folders for path in font_files(folder)):
        if "@fontsource" in path.parts and not re.search(r"-latin-\d+-\w+\.woff$", path.name):
            continue
        if UNWANTED.search(path.name):
            continue
        if likeness(path) > (NOVELTY_LIKENESS if "aenigma" in path.parts else 0):
            name = TTFont(path, lazy=True)["name"].getBestFamilyName() or path.stem
            families["".join(re.findall("[a-z0-9]+", name.lower())[:2])].append(path)
    return families


def save_ascii(source: Path, target: Path) -> None:
    options = subset.Options(hinting=False, layout_features=[], notdef_outline=True)
    font = subset.load_font(source, options)
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=PRINTABLE)
    subsetter.subset(font)
    subset.save_font(font, target, options)


def main(out: Path, *folders: Path) -> None:
    logging.disable(logging.ERROR)
    for family, paths in families_in(list(folders)).items():
        folder = out / ("train" if zlib.crc32(family.encode()) % 16 else "held_out")
        folder.mkdir(parents=True, exist_ok=True)
        paths.sort(key=lambda path: zlib.crc32(path.name.encode()))
        for number, path in enumerate(paths[:STYLES_A_FAMILY]):
            try:
                save_ascii(path, folder / f"{family}-{number}.ttf")
            except Exception as error:  # fontTools fails in many ways on old fonts
                print(f"skipped {path}: {error!r}", file=sys.stderr)
    (out / "train" / "words.txt").write_text("\n".join(vocabulary(None)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
