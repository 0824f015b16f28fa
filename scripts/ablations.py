"""Runs the paper's Tables 1 to 3 at a size that suits one CPU core, and prints them.

    python scripts/ablations.py FOLDER FONTS [CONFIG...]

Each run is the named config with a narrow network, reading numbers on synthetic signs. Pre-training
sees four font families. Fine-tuning adds a small fixed set in all the others under FONTS, which
stands in for Total-Text; the test set is drawn like it. Rerun it to resume.
"""

import sys
import time
from pathlib import Path
from random import Random
from typing import Any

import msgspec

from srsts_jax.config.files import load_config
from srsts_jax.config.training import SynthConfig, TrainConfig
from srsts_jax.data.synth.folder import write_scenes
from srsts_jax.data.synth.fonts import font_files, likeness
from srsts_jax.data.synth.scenes import Synthesizer
from srsts_jax.evaluation.results import Benchmark
from srsts_jax.training.loop import train
from srsts_jax.weights.file import load_weights

PRETRAINING = {
    "paper_totaltext": "paper_pretrain",
    "table1_full": "paper_pretrain",
    "table3_base": "paper_pretrain",
    "table3_points": "paper_pretrain",
    "table1_unsupervised": "table1_unsupervised_pretrain",
    "table2_attention": "table2_attention_pretrain",
}
PRETRAINING_STEPS, FINE_TUNING_STEPS = 2400, 1000
TRAINING_PICTURES, TEST_PICTURES = 200, 500
SIZE, HEIGHTS = (128, 192), (13.0, 24.0)
SMALL: dict[str, Any] = {
    "model": {
        "alphabet": "0123456789",
        "points": 12,
        "backbone": {"blocks": [1, 1, 1, 1], "bottleneck": False, "width": 16},
        "neck": {"width": 32, "passes": 1, "branch": 16},
        "anchors": {"width": 16, "height_splits": [27]},
        "sampler": {"widths": [32]},
        "boundary": {"width": 16},
        "reader": {"widths": [32, 32]},
    },
    "decoding": {"size": [SIZE[0]] * 2, "pad_to": 64},
    "data": {
        "layout": {"scale": [0.9, 1.1], "degrees": 5},
        **{"size": SIZE, "batch_size": 6, "validation": 0, "feeder": "processes", "workers": 1},
    },
    "labels": {"anchors": 12, "read": 12},
    "optimizer": {"name": "muon", "warmup": 0.03, "weight_decay": 0.05, "clip": 20},
    "imagenet": None,
    "log_every": 100,
    "validate_every": 0,
}


def make_data(folder: Path, fonts: Path) -> None:
    rng = Random(0)
    numbers = ["".join(rng.choices("0123456789", k=rng.randint(2, 5))) for _ in range(50_000)]
    (folder / "numbers.txt").write_text("\n".join(numbers))
    families = {path.stem.split("-")[0]: path for path in font_files(fonts)}
    plain = sorted(families.values(), key=likeness)[-4:]
    for path in families.values():
        link = folder / ("plain_fonts" if path in plain else "other_fonts") / path.name
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(path.absolute())
    synthesizer = Synthesizer(synth(folder, "other_fonts"))
    write_scenes(folder / "train", synthesizer, SIZE, 1, range(TRAINING_PICTURES))
    write_scenes(folder / "test", synthesizer, SIZE, 2, range(TEST_PICTURES))


def synth(folder: Path, fonts: str) -> SynthConfig:
    return SynthConfig(str(folder / fonts), str(folder / "numbers.txt"), HEIGHTS, words_only=True)


def small(name: str, folder: Path) -> TrainConfig:
    tuning = name in PRETRAINING
    sources = [
        msgspec.structs.replace(source, path=str(folder / "train"))
        for source in load_config(name).data.sources
        if "totaltext" in source.path
    ]
    data = {"sources": sources, "synthetic": 0.3, "synth": synth(folder, "plain_fonts")}
    stage = {
        "data": msgspec.to_builtins(data),
        "optimizer": {"learning_rate": 3e-3 if tuning else 6e-3},
        "steps": FINE_TUNING_STEPS if tuning else PRETRAINING_STEPS,
        "init": str(folder / PRETRAINING[name] / "weights.safetensors") if tuning else None,
        "model": {"reader": {"width": 48}} if "attention" in name else {},
    }
    return load_config(name, [SMALL, stage])


def main(folder: Path, fonts: Path, *names: str) -> None:
    if not folder.exists():
        folder.mkdir(parents=True)
        make_data(folder, fonts)
    print("| config | detection F | end-to-end F | ms a picture |\n|---|---|---|---|")
    for name in names or PRETRAINING:
        for stage in (PRETRAINING[name], name) if name in PRETRAINING else (name,):
            finished = folder / stage / "weights.safetensors"
            if not finished.exists() and not train(small(stage, folder), folder / stage):
                return
        weights = load_weights(finished)
        found = Benchmark(folder / "test", "detection").evaluate(weights).score.f
        start = time.process_time()
        read = Benchmark(folder / "test").evaluate(weights).score.f
        each = 1000 * (time.process_time() - start) / TEST_PICTURES
        print(f"| `{name}` | {100 * found:.1f} | {100 * read:.1f} | {each:.0f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
