"""The functions that are compiled for spotting. Each takes a config, then the variables."""

import math
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from flax.errors import FlaxError
from jax.extend.mlir.passmanager import PassManager

from srsts_jax import geometry
from srsts_jax.config.identifier import IdentifierConfig
from srsts_jax.config.model import ModelConfig
from srsts_jax.errors import InputError
from srsts_jax.inference import devices
from srsts_jax.model.heads import Anchors, Courses, Encoded, MaskShapes, Reading, Texts, Variables
from srsts_jax.model.identifier import Identifier
from srsts_jax.model.layers import Array
from srsts_jax.model.pyramid import Pyramid
from srsts_jax.model.srsts import SRSTS
from srsts_jax.spelling.greedy import greedy
from srsts_jax.spelling.ngrams import Automaton
from srsts_jax.spelling.search import search


def prepare(config: ModelConfig, variables: Variables) -> Variables:
    """The collections that the other stages would otherwise work out each time."""
    images = jnp.zeros((1, 256, 256, 3), jnp.uint8)
    return dict(SRSTS(config).apply(variables, images, method=_sparsely, mutable="filters")[1])


def _sparsely(model: SRSTS, images: Array) -> None:
    encoded = model.encode(images, sparse=True)[1]
    anchors = Anchors(jnp.zeros((1, 1, 2)), jnp.zeros((1, 1), jnp.int32))
    ribbons = model.locate(encoded, anchors)[0].ribbons
    model.read(encoded, geometry.resampled(ribbons, model.config.points), anchors.levels)


def encode(config: ModelConfig, variables: Variables, images: Array) -> tuple[Any, Encoded]:
    """An accelerator does whole maps sooner than the many small steps of a sparse tower."""
    sparse = devices.current().platform == "cpu"
    logits, encoded = SRSTS(config).apply(variables, images, sparse=sparse, method="encode")
    return logits, jax.tree.map(_padded, encoded, is_leaf=lambda node: isinstance(node, Pyramid))


def _padded(pyramid: Pyramid) -> Pyramid:
    """To one of very few lengths, so that most photos share the later stages' programs."""
    cells = pyramid.cells.shape[1]
    room = int(6.5 * 2 ** math.ceil(math.log2(cells / 6.5)))  # canvases of 0.65 and 1.3 megapixels
    return Pyramid(
        jnp.pad(pyramid.cells, ((0, 0), (0, max(room - cells, 0)), (0, 0))), pyramid.layout
    )


def locate(config: ModelConfig, variables: Variables, encoded: Encoded, anchors: Anchors) -> Any:
    """Courses and shapes."""
    courses, shapes = SRSTS(config).apply(variables, encoded, anchors, method="locate")
    return Courses(courses.ribbons), shapes


def outline(
    config: ModelConfig, variables: Variables, encoded: Encoded, anchors: Anchors
) -> MaskShapes:
    """A mask needs no course, so the sampler does not run."""
    return locate(config, variables, encoded, anchors)[1]


def read(
    settings: tuple[ModelConfig, float],
    variables: Variables,
    encoded: Encoded,
    places: tuple[Array, Array],
) -> Texts:
    """At ribbons and their levels. The second of `settings` weighs the model of spelling."""
    config, weight = settings
    reading = SRSTS(config).apply(variables, encoded, *places, method="read")
    assert isinstance(reading, Reading)
    if not weight or reading.spelled:
        decode = partial(greedy, spelled=reading.spelled)
    else:
        automaton = Automaton(**variables["spelling"])
        weight *= config.points / reading.logits.shape[-2]  # a long text is seldom one plain word
        decode = partial(search, alphabet=config.alphabet, automaton=automaton, weight=weight)
    probabilities = jax.nn.softmax(reading.logits)
    classes, confidences = jax.vmap(jax.vmap(decode))(probabilities)
    if reading.turned_logits is None:
        return Texts(classes, probabilities, confidences, jnp.zeros_like(confidences))
    return Texts(classes, probabilities, confidences, jax.nn.sigmoid(reading.turned_logits))


def embed(config: IdentifierConfig, variables: Variables, crops: Array) -> Any:
    return jax.tree.map(lambda x: x[None], Identifier(config).apply(variables, crops[0]))


def compiled(stage: str, settings: Hashable, variables: Variables, *arguments: Any) -> Any:
    function: Any = {one.__name__: one for one in (prepare, encode, locate, outline, read, embed)}[
        stage
    ]
    with misfits_refused():
        lowered = jax.jit(function, static_argnums=0).lower(settings, variables, *arguments)
    # Without the names and source lines of its operations, a stored program loads a sixth sooner.
    module: Any = lowered.compiler_ir()
    PassManager.parse("builtin.module(strip-debuginfo)", module.context).run(module.operation)
    return lowered.compile()


@contextmanager
def misfits_refused() -> Iterator[None]:
    try:
        yield
    except FlaxError as error:
        reason = str(error).partition(" (http")[0]
        raise InputError(f"the weights are damaged, or do not fit their model: {reason}") from None
