"""Makes the check set: everyday pictures of text that the benchmarks lack.

    python scripts/check_set.py OUT data [SEED]

`data` holds fonts/ as collect_fonts.py writes it, totaltext/ and icdar2015/. The words are those of
Debian's `wamerican` that the training vocabulary lacks, in families of which no weight was trained
on. Pillow draws them, so the set shares no code with the synthesizer. Seed 0 is the one reported;
tune on another.
"""

import json
import string
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from srsts_jax.config.training import VALIDATION
from srsts_jax.data.formats import read_records
from srsts_jax.data.records import select
from srsts_jax.data.synth.phrases import vocabulary

FAMILIES = (
    *("charissil", "firacode", "gfsneohellenic", "kronaone", "manjari", "rocknrollone"),
    *("mako", "worksans", "galdeano", "numans", "oldenburg", "amarante"),
)
COLOURS = (
    ("black", "white"),
    ("white", "#12408a"),
    ("#1b1b1b", "#f4c81e"),
    ("white", "#a3161c"),
    ("#143d22", "#efe9da"),
    ("#f1f1f1", "#202124"),
)
PICTURES = 40  # of each kind, but for pages and screenshots
Picture = tuple[Image.Image, list[str]]


class Maker:
    def __init__(self, data: Path, seed: int) -> None:
        self.rng, self.data = Random(seed), data
        self.fonts = [sorted((data / "fonts/held_out").glob(f"{name}-*")) for name in FAMILIES]
        trained = set(vocabulary(None))
        listed = Path("/usr/share/dict/american-english").read_text().split()
        self.words = [
            word
            for word in listed
            if word.isascii() and word.isalpha() and word.islower() and word not in trained
        ]

    def word(self, longest: int = 11) -> str:
        word = self.rng.choice(
            [one for one in self.rng.sample(self.words, 200) if len(one) <= longest]
        )
        return self.rng.choice((str.upper, str.capitalize, str.lower))(word)

    def sign(self, lines: list[str], height: int, margin: float = 1, **options: str) -> Image.Image:
        """`height` is the font's size, and `margin` is in such heights."""
        font = ImageFont.truetype(self.rng.choice(self.rng.choice(self.fonts)), height)
        ink, ground = self.rng.choice(COLOURS)
        style: dict = {"font": font, "spacing": height * 0.35, "align": "center"} | options
        text, gap = "\n".join(lines), margin * height
        left, top, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox(
            (0, 0), text, **style
        )
        image = Image.new("RGB", (int(right - left + 2 * gap), int(bottom - top + 2 * gap)), ground)
        ImageDraw.Draw(image).text((gap - left, gap - top), text, ink, **style)
        return image

    def on_wall(self, sign: Image.Image) -> Image.Image:
        """As a camera might see it."""
        size = max(int(sign.width * 1.15), 800), max(int(sign.height * 1.15), 600)
        wall = Image.new("RGB", size, tuple(self.rng.randint(90, 200) for _ in range(3)))
        wall.paste(
            sign,
            (self.rng.randint(0, size[0] - sign.width), self.rng.randint(0, size[1] - sign.height)),
        )
        return wall.filter(ImageFilter.GaussianBlur(0.7))

    def board(self, token: Callable[[], str], heights: tuple[int, int], turn: int = 0) -> Picture:
        lines = [token() for _ in range(3)]
        sign = self.sign(lines, self.rng.randint(*heights))
        return self.on_wall(sign.rotate(turn, expand=True)), lines

    def large_sign(self) -> Picture:
        lines = [
            " ".join(self.word(9) for _ in range(count)) for count in (1, self.rng.randint(1, 2))
        ]
        return self.on_wall(self.sign(lines, self.rng.randint(100, 220), 0.5)), " ".join(
            lines
        ).split()

    def long_word(self) -> str:
        text = "".join(self.word().lower() for _ in range(6))[: self.rng.randint(20, 30)]
        return self.rng.choice((str.upper, str.capitalize, str.lower))(text)

    def long_number(self) -> str:
        runs = (self.rng.choice(string.digits) * self.rng.choice((1, 1, 2, 3)) for _ in range(20))
        return "".join(runs)[: self.rng.randint(12, 20)]

    def price_date_or_link(self) -> str:
        number, site = self.rng.randint, self.word(9).lower()
        return self.rng.choice(
            (
                f"${number(1, 300)}.{number(0, 99):02}",
                f"${number(1, 99)},{number(0, 999):03}",
                f"{number(1, 28):02}/{number(1, 12):02}/{number(1990, 2035)}",
                f"{number(1990, 2035)}-{number(1, 12):02}-{number(1, 28):02}",
                f"www.{site}.com",
                f"https://{site}.org",
            )
        )

    def cased(self) -> str:
        return (
            self.word(7).capitalize() + self.word(7).capitalize()
            if self.rng.random() < 0.25
            else self.word()
        )

    def column(self) -> Picture:
        word = self.word(8).upper()
        return self.on_wall(self.sign(list(word), self.rng.randint(36, 70), 0.5)), [word]

    def prose(self, count: int) -> list[str]:
        words = [self.word().lower() for _ in range(count)]
        for index in range(count - 1):
            if self.rng.random() < 0.14:
                mark = self.rng.choice(".,")
                words[index] += mark
                words[index + 1] = (
                    words[index + 1].capitalize() if mark == "." else words[index + 1]
                )
        return words

    def page(self, size: tuple[int, int] = (1240, 1754), height: int = 23) -> Picture:
        """By default A4 at 150 dots an inch, in 11-point type."""
        image = Image.new("RGB", size, "#fbfaf6")
        words = self.fill(
            image,
            (size[0] // 11, size[1] // 12, size[0] * 10 // 11, size[1] * 11 // 12),
            height,
            "#151515",
        )
        return image.filter(ImageFilter.GaussianBlur(0.5)), words

    def screenshot(self) -> Picture:
        ink, ground, panel = self.rng.choice(
            (("#202124", "white", "#e8eaed"), ("#e8eaed", "#202124", "#35363a"))
        )
        image, words = Image.new("RGB", (1440, 900), ground), []
        boxes = ((0, 0, 1440, 44), (0, 60, 230, 420), (270, 90, 900, 330), (960, 400, 1400, 620))
        for (left, top, right, bottom), height in zip(boxes, (15, 14, 16, 18), strict=True):
            ImageDraw.Draw(image).rounded_rectangle((left, top, right, bottom), 6, panel)
            words += self.fill(image, (left + 14, top + 12, right - 14, bottom), height, ink)
        return image, words

    def fill(
        self, image: Image.Image, box: tuple[int, int, int, int], height: int, ink: str
    ) -> list[str]:
        font = ImageFont.truetype(self.rng.choice(self.rng.choice(self.fonts)), height)
        words = []
        for top in range(box[1], box[3] - height, int(height * 1.5)):
            line = self.prose(40)
            while font.getlength(" ".join(line)) > box[2] - box[0]:
                line.pop()
            ImageDraw.Draw(image).text((box[0], top), " ".join(line), ink, font)
            words += line
        return words

    def crop(self) -> Picture:
        word = self.word()
        return self.sign([word], self.rng.randint(20, 90), 0.08), [word]

    def scenes(self) -> Iterator[Picture]:
        """Parts of held-out photos in which the truth marks no text."""
        for name in ("totaltext", "icdar2015"):
            for record in select(
                read_records(self.data / name / "train", "train"), "validation", VALIDATION
            ):
                image = Image.fromarray(record.pixels())
                size = np.array(image.size) // 2
                for _ in range(20 * (size.min() >= 240)):
                    low = np.array([self.rng.randint(0, side) for side in size])
                    if not any(
                        (
                            (word.polygon.max(0) + 30 > low)
                            & (word.polygon.min(0) - 30 < low + size)
                        ).all()
                        for word in record.words
                    ):
                        yield image.crop((*low.tolist(), *(low + size).tolist())), []
                        break

    def kinds(self) -> dict[str, Iterator[Picture]]:
        def many(make: Callable[[], Picture], count: int = PICTURES) -> Iterator[Picture]:
            return (make() for _ in range(count))

        return {
            "large signs": many(self.large_sign),
            "long words": many(lambda: self.board(self.long_word, (28, 56))),
            "long numbers": many(lambda: self.board(self.long_number, (28, 56))),
            "prices, dates, links": many(lambda: self.board(self.price_date_or_link, (28, 64))),
            "letter case": many(lambda: self.board(self.cased, (28, 64))),
            "sideways": many(lambda: self.board(self.word, (28, 56), self.rng.choice((90, 270)))),
            "upside down": many(lambda: self.board(self.word, (28, 64), 180)),
            "columns": many(self.column),
            "screenshots": many(self.screenshot, 4),
            "pages": many(self.page, 3),
            "tight crops": many(self.crop, 100),
            "no text": self.scenes(),
        }


def main(out: str, data: str, seed: str = "0") -> None:
    truth: dict[str, dict] = {}
    for kind, pictures in Maker(Path(data), int(seed)).kinds().items():
        for number, (image, words) in enumerate(pictures):
            path = Path(out, f"{kind.split()[0].strip(',')}-{len(truth):03}-{number}.jpg")
            path.parent.mkdir(parents=True, exist_ok=True)
            image.save(path, quality=92)
            truth[path.name] = {"kind": kind, "words": words}
    Path(out, "words.json").write_text(json.dumps(truth))


if __name__ == "__main__":
    main(*sys.argv[1:])
