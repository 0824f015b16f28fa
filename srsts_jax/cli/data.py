"""`srsts check-data` and `srsts build-tfds`."""

import io
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import IntRange, argument, command, option

from srsts_jax.cli import options
from srsts_jax.cli.output import complain, drawing_paths, progress_bar
from srsts_jax.errors import InputError

if TYPE_CHECKING:
    from srsts_jax.data.audit import Audit, Findings

_SHOWN_ERRORS = 20


@command("check-data")
@argument("path")
@options.path("--draw", "DIR", "Draw the labels of the first photos here.")
@option("--drawings", metavar="N", type=IntRange(1), default=100, help="How many to draw.")
@option("--list", "listed", metavar="N", default=5, help="Words listed for a reason.")
@option(
    "--config",
    metavar="NAME|FILE",
    default="compact",
    help="The config whose model the labels are for.",
)
@options.JSON
def check_data(
    path: str, draw: Path | None, drawings: int, listed: int, config: str, as_json: bool
) -> None:
    """Count a data set, and list what is repaired or masked.

    PATH is whatever --data takes. Every image is decoded. Exits with 1 if any is missing or broken.
    """
    from srsts_jax.ahead import ahead
    from srsts_jax.config.files import load_config
    from srsts_jax.data.audit import Audit
    from srsts_jax.data.formats import read_records
    from srsts_jax.data.label_drawing import draw_labels
    from srsts_jax.data.records import Record
    from srsts_jax.images import LABELS, save_jpeg

    settings, records = load_config(config), read_records(path)
    audit, broken = Audit(settings, listed), 0
    first = [record.image for record in records[:drawings]]
    targets = drawing_paths(first, draw, LABELS) if draw else {}
    with progress_bar() as bar:
        loaded = ahead(Record.pixels, records)
        for record, pixels in bar.track(loaded, len(records), description="checking"):
            try:
                audit.add(record, pixels.result().shape)
            except InputError as error:
                audit.add(record, None)
                if (broken := broken + 1) <= _SHOWN_ERRORS:
                    complain(error)
                continue
            if target := targets.pop(record.image, None):
                target.parent.mkdir(parents=True, exist_ok=True)
                save_jpeg(draw_labels(record, pixels.result(), settings), target)
    summary = _summary(audit, broken)
    print(json.dumps(summary) if as_json else _table(summary))
    if draw and len(records) > drawings:
        print(f"drew the first {drawings} photos; --drawings asks for more", file=sys.stderr)
    if broken:
        sys.exit(1)


def _summary(audit: Audit, broken: int) -> dict[str, Any]:
    def listed(findings: Findings) -> list[dict[str, Any]]:
        return [
            {"reason": reason, "count": count, "first": findings.places[reason]}
            for reason, count in findings.counts.most_common()
        ]

    return audit.counts | {
        "unusable_images": broken,
        "characters": audit.characters.total(),
        "character_counts": dict(sorted(audit.characters.items())),
        "outside_alphabet": audit.unknown_characters,
        "repaired": listed(audit.repaired),
        "masked": listed(audit.masked),
    }


def _table(summary: dict[str, Any]) -> str:
    counts = {name: count for name, count in summary.items() if isinstance(count, int)}
    lines = [f"{count:8}  {name.replace('_', ' ')}" for name, count in counts.items()]
    lines.append(f"\ncharacters used: {''.join(summary['character_counts'])!r}")
    if unknown := summary["outside_alphabet"]:
        lines.append(f"outside the alphabet, until `finetune` adds them: {unknown!r}")
    for heading in ("repaired", "masked"):
        lines += [f"\n{heading}:" + " nothing" * (not summary[heading])]
        for finding in summary[heading]:
            lines.append(f"{finding['count']:8}  {finding['reason']}")
            lines += [f"            {place}" for place in finding["first"]]
    return "\n".join(lines)


@command()
@argument("name")
@argument("source", metavar="PATH")
def build_tfds(name: str, source: str) -> None:
    """Pack local files for TFDS, in $TFDS_DATA_DIR.

    NAME is total_text, icdar2015, mlt2019, or one of your own. It then serves as --data.
    """
    from srsts_jax.data.builders import build, tfds

    if not sys.stderr.isatty():
        tfds.disable_progress_bar()
    with redirect_stdout(io.StringIO()):  # TFDS would say that it is downloading
        folder = build(name, source)
    print(folder)
