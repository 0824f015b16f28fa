"""Makes a run's weights the shipped ones: int8 kernels, and the decoding settings of `compact`.

python scripts/ship_weights.py runs/stage9/weights.safetensors
"""

import sys
from dataclasses import replace

from srsts_jax.config.files import load_config
from srsts_jax.weights.file import SHIPPED, load_weights, save_weights


def main(path: str) -> None:
    weights = load_weights(path)
    # The run's config is left out, since it holds one machine's paths.
    notes = {"recipe": "scripts/train_compact.sh", "last_stage_steps": weights.training["steps"]}
    decoding = load_config("compact").decoding
    save_weights(replace(weights, decoding=decoding, training=notes), SHIPPED, "int8")


if __name__ == "__main__":
    main(*sys.argv[1:])
