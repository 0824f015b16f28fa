"""Makes two runs' weights the shipped ones, with a class vector for each of MLT's scripts.

python scripts/ship_script_weights.py DETECTOR IDENTIFIER
"""

from dataclasses import replace
from sys import argv

from srsts_jax.config.files import load_config
from srsts_jax.multiscript.examples import from_fonts
from srsts_jax.multiscript.spotter import DETECTOR, IDENTIFIER, load_identifier
from srsts_jax.weights.file import load_weights, save_weights
from srsts_jax.writing import SCRIPTS


def main(detector_path: str, identifier_path: str) -> None:
    # The runs' configs are left out, since they hold one machine's paths.
    notes, config = {"recipe": "scripts/train_scripts.sh"}, load_config("scripts_detector_shipped")
    detector = replace(load_weights(detector_path), decoding=config.decoding, training=notes)
    save_weights(detector, DETECTOR, "int8")
    identifier, synth = replace(load_identifier(identifier_path), training=notes), config.data.synth
    for script in SCRIPTS:
        fonts = synth.fonts if script == "Latin" else synth.script_fonts
        identifier = from_fonts(identifier, script, fonts)
    save_weights(identifier, IDENTIFIER)


if __name__ == "__main__":
    main(*argv[1:])
