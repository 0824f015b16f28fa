"""Example n of a run, as a pure function of the config and n."""

from random import Random

from srsts_jax.config.training import MosaicConfig, TrainConfig
from srsts_jax.data import photometric
from srsts_jax.data.chance import example_rng
from srsts_jax.data.labels import Example, make_labels
from srsts_jax.data.mosaic import mosaic
from srsts_jax.data.photos import Photos
from srsts_jax.data.scene import Scene
from srsts_jax.data.script_crops import ScriptCrops
from srsts_jax.data.synth.scenes import Synthesizer
from srsts_jax.data.warp import paper_crop


class Examples:
    def __init__(self, config: TrainConfig, photos: Photos | None = None) -> None:
        self.config = config
        self.photos = Photos(config.data) if photos is None else photos
        self._synthesizer = Synthesizer(config.data.synth)
        self._crops = config.identifier and ScriptCrops(
            config.identifier, self.photos, self._synthesizer, config.data
        )

    def __call__(self, number: int) -> Example:
        rng = example_rng(self.config.seed, number)
        if self._crops:
            return self._crops(rng)
        return make_labels(self._scene(rng), self.config.model, self.config.labels, rng)

    def _scene(self, rng: Random) -> Scene:
        data, words = self.config.data, self.config.labels.read
        synthetic = data.synthetic if self.photos else 1.0
        if isinstance(data.layout, MosaicConfig):
            return mosaic(
                self.photos, self._synthesizer, data.layout, data.size, synthetic, words, rng
            )
        if rng.random() < synthetic:
            scene = self._synthesizer.scene(data.size, rng.randint(1, words), rng)
        else:
            scene = self.photos.draw(rng)
        scene = paper_crop(scene, data.layout, data.size, rng)
        if rng.random() < data.layout.blur:
            scene.image = photometric.blurred(scene.image, rng.uniform(0.5, 1.5), rng)
        if rng.random() < data.layout.jitter:
            scene.image = photometric.jittered(scene.image, rng)
        return scene
