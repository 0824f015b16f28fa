"""Makes a run's weights the shipped ones: int8 kernels, and the default decoding settings.

python scripts/ship_weights.py runs/stage4/weights.safetensors
"""

import sys
from dataclasses import replace

from srsts_jax.config.model import DecodingConfig
from srsts_jax.weights.file import SHIPPED, load_weights, save_weights


def main(path: str) -> None:
    weights = load_weights(path)
    # The run's config is left out, since it holds one machine's paths.
    notes = {"recipe": "scripts/train_compact.sh", "last_stage_steps": weights.training["steps"]}
    save_weights(replace(weights, decoding=DecodingConfig(), training=notes), SHIPPED, "int8")


if __name__ == "__main__":
    main(*sys.argv[1:])
