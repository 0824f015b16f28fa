"""The anchor estimator (equation 1)."""

import flax.linen as nn

from srsts_jax.config.model import AnchorConfig
from srsts_jax.model.layers import Array, Tower

_PRIOR_LOGIT = -4.0


class AnchorEstimator(nn.Module):
    config: AnchorConfig

    @nn.compact
    def __call__(self, features: Array, train: bool) -> Array:
        """Logits [B, rows, columns], with `subdivision` cells each way for one of `features`."""
        parts = self.config.subdivision
        x = Tower((self.config.width,), parts**2, _PRIOR_LOGIT, name="tower")(features, train)
        batch, rows, columns, _ = x.shape
        x = x.reshape(batch, rows, columns, parts, parts).swapaxes(2, 3)
        return x.reshape(batch, rows * parts, columns * parts)
