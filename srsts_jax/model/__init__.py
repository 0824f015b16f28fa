"""Linen modules and losses: arrays in, arrays out.

Axes: B images, H x W pixels, C channels, N anchors an image, P points along a word, K sampled
points, T output frames, V classes. Points are (x, y) in input pixels, and cell i of a map at
stride s is centred on (i + 0.5) * s. Ribbons are described in `srsts_jax.geometry`.
"""
