"""Small pieces that the modules share."""

from functools import partial
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from srsts_jax import geometry
from srsts_jax.model import batch_axis, sparse, winograd
from srsts_jax.model.heads import Trunk
from srsts_jax.model.pyramid import Pyramid

Array = jax.Array
KAIMING = nn.initializers.he_normal()


def conv(
    width: int,
    kernel: int = 3,
    stride: int | tuple[int, int] = 1,
    *,
    name: str,
    padded: bool = True,
    use_bias: bool = False,
    kernel_init: Any = KAIMING,
    **options: Any,
) -> nn.Conv:
    """Padded by kernel // 2 on each side, as in PyTorch; "SAME" differs at stride 2."""
    return nn.Conv(
        width,
        (kernel, kernel),
        stride,
        kernel // 2 * padded,
        use_bias=use_bias,
        kernel_init=kernel_init,
        conv_general_dilated_cls=winograd.Convolve,
        name=name,
        **options,
    )


class ConvNorm(nn.Module):
    """A convolution and BatchNorm, then by default ReLU."""

    width: int
    kernel: int = 3
    stride: int | tuple[int, int] = 1
    relu: bool = True

    @nn.compact
    def __call__(self, x: Array, train: bool, padded: bool = True) -> Array:
        x = conv(self.width, self.kernel, self.stride, padded=padded, dtype=x.dtype, name="conv")(x)
        x = nn.BatchNorm(
            not train,
            momentum=0.9,
            epsilon=1e-5,
            dtype=x.dtype,
            axis_name=batch_axis.name(),
            name="norm",
        )(x)
        return nn.relu(x) if self.relu else x


class Tower(nn.Module):
    """3 x 3 ConvNorms, then a 1 x 1 convolution with a float32 result."""

    widths: tuple[int, ...]
    outputs: int
    bias: float = 0.0

    def setup(self) -> None:
        for index, width in enumerate(self.widths):
            setattr(self, f"layer{index}", ConvNorm(width))
        self.output = conv(
            self.outputs,
            1,
            use_bias=True,
            kernel_init=nn.initializers.normal(0.01),
            bias_init=nn.initializers.constant(self.bias),
            name="output",
        )

    @nn.nowrap
    def _layers(self) -> list[ConvNorm]:
        return [getattr(self, f"layer{index}") for index in range(len(self.widths))]

    def __call__(self, x: Array, train: bool) -> Array:
        for layer in self._layers():
            x = layer(x, train)
        return self.output(x.astype(jnp.float32))

    def prepare(self, trunk: Trunk, train: bool) -> Pyramid | None:
        return None if trunk.sparse else trunk.on_anchor_levels(lambda x: self(x, train))

    def sample(
        self,
        features: Pyramid,
        prepared: Pyramid | None,
        points: Array,
        levels: Array,
        zero_outside: bool = False,
    ) -> Array:
        """Its outputs at these points, as `Pyramid.sample` gives them."""
        if prepared is not None:
            return prepared.sample(points, levels, zero_outside)
        corners = features.corners(points, levels, zero_outside)
        cells, weights = (jnp.stack(part, -1) for part in zip(*corners, strict=True))
        layers: list[Any] = [
            partial(layer.apply, variables, train=False, padded=False)
            for layer, variables in (one.unbind() for one in self._layers())
        ]
        x = sparse.after(features, layers, jnp.where(weights > 0, cells, sparse.NOWHERE))
        x = self.output(x.reshape(-1, 1, 1, x.shape[-1])).reshape(*cells.shape, -1)
        return (x * weights[..., None]).sum(-2)


def recomputed(module: Any, remat: bool) -> Any:
    """For a module class that is called with an input and `train`."""
    return nn.remat(module, static_argnums=(2,)) if remat else module


def head(outputs: int, name: str) -> nn.Dense:
    """A float32 output layer that starts near zero."""
    return nn.Dense(outputs, dtype=jnp.float32, kernel_init=nn.initializers.normal(1e-3), name=name)


def max_pool(x: Array, stride: int = 2) -> Array:
    """3 x 3. A lone image goes without its batch axis, since ONNX pools at most three axes."""
    y, batch = (x[0], ()) if len(x) == 1 else (x, (1,))
    window = (*batch, 3, 3, 1)
    padding = [(side // 2, side // 2) for side in window]
    y = jax.lax.reduce_window(y, -np.inf, jax.lax.max, window, (*batch, stride, stride, 1), padding)
    return y.reshape(len(x), *y.shape[-3:])


def doubled(x: Array) -> Array:
    """Nearest-neighbour enlargement."""
    return x.repeat(2, axis=1).repeat(2, axis=2)


def halved(x: Array) -> Array:
    """The mean of each 2 x 2 block. An odd row or column at the end is dropped."""
    batch, height, width, channels = x.shape
    blocks = x[:, : height // 2 * 2, : width // 2 * 2].reshape(
        batch, -1, 2, width // 2, 2, channels
    )
    return (
        blocks[:, :, 0, :, 0]
        + blocks[:, :, 0, :, 1]
        + blocks[:, :, 1, :, 0]
        + blocks[:, :, 1, :, 1]
    ) / 4


def enlarged(x: Array, height: int, width: int) -> Array:
    """Bilinear enlargement with aligned corners."""
    if x.shape[1:3] == (height, width):
        return x
    rows, columns = (
        geometry.interpolation(old, new)
        for old, new in zip(x.shape[1:3], (height, width), strict=True)
    )
    return jnp.einsum("yh,xw,bhwc->byxc", rows.astype(x.dtype), columns.astype(x.dtype), x)


def scale_gradient(x: Array, factor: float) -> Array:
    fixed = jax.lax.stop_gradient(x)
    return fixed + factor * (x - fixed)
